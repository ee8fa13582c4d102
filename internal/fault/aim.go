package fault

import (
	"path"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/wildcard"
)

// WholeBuild stands for the function in an attempt at a whole-build step.
const WholeBuild = "whole-build"

// An Attempt identifies one try of one pass on one function, by nothing that
// depends on timing.
type Attempt struct {
	Unit     string // its source, from gimbal's directory; empty in an LTO link and for the whole build
	Absolute string // that source from the root, with no link among its directories
	Function string
	Instance string // tells apart requests that agree in all else
	// Names are what function= is matched against: a symbol first, then the
	// name. For a unit pass, those of every function follow.
	Names  []string
	Pass   string
	Step   int
	Number int    // from 1
	Round  uint64 // how often a capture has been played to this engine before
}

// An Aim narrows the attempts that a fault can hit. Its zero value takes all.
type Aim struct {
	Function, Unit string // globs
	Pass           string
	Attempt        int
}

// Aimed reports whether the fault is for some attempts only.
func (s Spec) Aimed() bool { return s.Aim != Aim{} }

func (a Aim) takes(attempt *Attempt) bool {
	return (a.Attempt == 0 || a.Attempt == attempt.Number) && (a.Pass == "" || a.Pass == attempt.Pass) && a.takesUnit(attempt) &&
		(a.Function == "" || slices.ContainsFunc(attempt.Names, func(name string) bool { return wildcard.Match(a.Function, name) }))
}

func (a Aim) takesUnit(attempt *Attempt) bool {
	switch {
	case a.Unit == "" || attempt.Unit == "":
		return a.Unit == ""
	case path.IsAbs(a.Unit):
		return wildcard.Match(a.Unit, attempt.Absolute)
	case !strings.Contains(a.Unit, "/") && wildcard.Match(a.Unit, path.Base(attempt.Unit)):
		return true
	}
	return wildcard.Match(strings.TrimPrefix(a.Unit, "./"), attempt.Unit)
}

// withoutLinks resolves the directories of an absolute glob, as far as it has no wildcard.
func withoutLinks(glob string) string {
	if !path.IsAbs(glob) {
		return glob
	}
	end := strings.LastIndex(glob[:strings.IndexAny(glob+"*", `*?[\`)], "/")
	if end == 0 {
		return glob
	}
	return wildcard.Quote(facts.Resolve(glob[:end])) + glob[end:]
}

// aimAt returns the narrowest aim that takes the attempt.
func aimAt(attempt *Attempt) Aim {
	aim := Aim{Unit: wildcard.Quote(attempt.Unit), Pass: attempt.Pass, Attempt: attempt.Number}
	if aim.Unit != "" && !strings.Contains(aim.Unit, "/") {
		aim.Unit = "./" + aim.Unit
	}
	if len(attempt.Names) > 0 {
		aim.Function = wildcard.Quote(attempt.Names[0])
	}
	return aim
}
