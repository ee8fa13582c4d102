// Package finding decides what becomes of the findings of passes: which are the same, which
// the user has silenced, and how severe the others are. docs/findings.md has the rules.
package finding

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Finding is one diagnostic of a pass. A run may hold a million, so it is kept small.
type Finding struct {
	Pass, Message, Function string
	Details                 *wire.Details // nil for a plain one
	Dir                     string        // where relative files start: File, and those in Details
	File                    string        // as the compiler named it
	Name                    string        // of that file in the whole run; see Files.Name

	Line, Column, EndLine, EndColumn int32
	Step                             int32
	Severity                         wire.Finding_Severity // as the pass gave it

	// These are as the source was when it was compiled.
	LineSum, ContextSum uint64  // of the code on its line, and on the two beside that
	FixSum              uint64  // of the files that its fix edits; 0 if they were changing
	Ignored             *string // the reason in a comment that suppresses it

	System  bool // it is in a system header, where its compiler shows no warning
	Werror  bool // its compiler makes warnings errors
	Quiet   bool // its compiler shows no warning at all
	Earlier bool // a unit that was not compiled in this run has it
	Reused  bool // only units of earlier runs have it

	// Policy.Judge sets these.
	Known bool // the baseline has it
	State State
	Level Level

	FixesDiffer bool // between the units or template instances that have it
}

// State is whether a finding counts, and else why not.
type State uint8

// The states.
const (
	Active State = iota
	Suppressed
	Baselined
	InSystemHeader
	TurnedOff
)

// Place sets the finding's file, lines and columns.
func (f *Finding) Place(at ir.Range) {
	f.File, f.Line, f.Column = at.Start.File, int32(at.Start.Line), int32(at.Start.Column)
	f.EndLine, f.EndColumn = int32(at.End.Line), int32(at.End.Column)
}

// At returns the finding's place in the form that its notes have theirs.
func (f *Finding) At() *wire.Range {
	return &wire.Range{File: []byte(f.File), Line: uint32(f.Line), Column: uint32(f.Column), EndLine: uint32(f.EndLine), EndColumn: uint32(f.EndColumn)}
}

// RuleID is PASS, or PASS/RULE.
func (f *Finding) RuleID() string { return f.Details.RuleID(f.Pass) }

// IsNamed reports whether a name that the user has written stands for the finding.
func (f *Finding) IsNamed(name string) bool {
	return name == "*" || name == f.Pass || name != "" && name == f.Details.GetRule() || name == f.RuleID()
}

// Fix returns the finding's fix, if it is sure to fit every use of the code.
func (f *Finding) Fix() *wire.Fix {
	if f.FixesDiffer {
		return nil
	}
	return f.Details.GetFix()
}

// Fails reports whether a judged finding is an error, to its compiler or to gimbal.
func (f *Finding) Fails() bool {
	return f.State == Active && (f.Level == Error || f.Level == Warning && f.Werror)
}

// ShownLevel is a judged finding's level, after -Werror.
func (f *Finding) ShownLevel() Level {
	if f.Fails() {
		return Error
	}
	return f.Level
}

// IsShown reports whether a judged finding belongs on the terminal.
func (f *Finding) IsShown() bool { return f.State == Active && (!f.Quiet || f.Fails()) }

// A Key is equal for the copies of one finding, as from a header or a template.
type Key [16]byte

// Key returns the finding's identity.
func (f *Finding) Key() Key {
	function := f.Function
	if f.Line > 0 {
		function = ""
	}
	line, column := f.Line, f.Column
	if f.EndLine > 0 && f.Details.GetAt() == nil { // C and C++ point at different parts of a call
		line, column = -f.EndLine, f.EndColumn
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %d %s %q %s", f.Name, line, column, f.Severity, f.RuleID(), function, f.Message))
	return Key(sum[:])
}

func compare(a, b *Finding) int {
	if order := cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.RuleID(), b.RuleID()), strings.Compare(a.Message, b.Message), cmp.Compare(a.Severity, b.Severity), strings.Compare(a.Function, b.Function))
}

// CompareCopies orders findings that may be copies of one, so that the same is always kept.
func CompareCopies(a, b *Finding) int {
	if order := cmp.Or(compare(a, b), cmp.Compare(a.Step, b.Step), cmp.Compare(a.EndLine, b.EndLine), cmp.Compare(a.EndColumn, b.EndColumn)); order != 0 {
		return order
	}
	first, _ := a.Details.MarshalVT()
	second, _ := b.Details.MarshalVT()
	return cmp.Or(cmp.Compare(len(first), len(second)), bytes.Compare(first, second), strings.Compare(a.Dir, b.Dir))
}

// A Set has each finding once. What it holds does not depend on the order in which they came.
type Set map[Key]*Finding

// Add adds a finding, or merges it with the copy that is there.
func (s Set) Add(f *Finding) {
	key := f.Key()
	other := s[key]
	if other == nil {
		s[key] = f
		return
	}
	if CompareCopies(other, f) <= 0 {
		f, other = other, f
	}
	f.System, f.Quiet, f.Reused, f.Werror = f.System && other.System, f.Quiet && other.Quiet, f.Reused && other.Reused, f.Werror || other.Werror
	f.Earlier = f.Earlier || other.Earlier
	f.FixesDiffer = f.FixesDiffer || other.FixesDiffer || f.FixSum != other.FixSum || !slices.EqualFunc(f.Fix().GetEdits(), other.Fix().GetEdits(), sameEdit)
	s[key] = f
}

// sameEdit leaves the files to FixSum, since units spell them differently.
func sameEdit(a, b *wire.Edit) bool {
	x, y := a.At, b.At
	return x.Line == y.Line && x.Column == y.Column && x.EndLine == y.EndLine && x.EndColumn == y.EndColumn && bytes.Equal(a.New, b.New)
}

// Sorted returns the findings by their places.
func (s Set) Sorted() []*Finding { return slices.SortedFunc(maps.Values(s), compare) }
