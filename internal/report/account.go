package report

import (
	"fmt"
	"strings"
)

// The states of a unit. Failed is one too.
const (
	Compiled = "compiled"
	Reused   = "reused"
	Unseen   = "unseen"
)

// The scopes of a report.
const (
	ScopeRun  = "run"
	ScopeTree = "tree"
	// These are for gimbal check: all of a compilation database, or the files that were named.
	ScopeDatabase = "database"
	ScopeFiles    = "files"
)

// An Account is the part of a Report that says which units its sums are over.
type Account struct {
	Complete bool     `json:"complete"`
	Scope    string   `json:"scope"`
	UnitList []Listed `json:"unit_list"`
	Probes   []Listed `json:"probes"`
}

// Listed is a unit or a probe. Its paths are relative to gimbal's directory if they lie under that.
type Listed struct {
	Source string `json:"source"`
	Output string `json:"output"`
	State  string `json:"state"`
	Cause  string `json:"cause,omitempty"` // of an unseen one
	Owed   bool   `json:"owed,omitempty"`  // an LTO link has yet to run a pass on it
}

// Count returns the number of units in a state.
func (a *Account) Count(state string) (n int) {
	for _, unit := range a.UnitList {
		if unit.State == state {
			n++
		}
	}
	return n
}

// Summary is the line that ends a run.
func (r *Report) Summary() string {
	var states []string
	for _, state := range []string{Compiled, Reused, Unseen, Failed} {
		if n := r.Count(state); n > 0 || state == Compiled || state == Reused {
			states = append(states, fmt.Sprint(n, " ", state))
		}
	}
	var all Pass
	for _, pass := range r.Passes {
		all.add(&pass)
	}
	var others []string
	for i, n := range []int{all.Baselined, all.Suppressed, all.InSystemHeaders} {
		if n > 0 {
			others = append(others, fmt.Sprint(n, []string{" in the baseline", " suppressed", " in system headers"}[i]))
		}
	}
	findings := Plural(all.Findings, "finding")
	if len(others) > 0 {
		findings += " (besides " + strings.Join(others, ", ") + ")"
	}
	line := fmt.Sprintf("%s (%s), %s, %s changed", Plural(len(r.UnitList), "unit"), strings.Join(states, ", "), findings, Plural(all.Changed, "function"))
	if !r.Complete {
		line += "; incomplete"
	}
	return line
}

// Shown is how many files a message names.
const Shown = 10

// List puts the first names on lines of their own.
func List(names []string) (text string) {
	for _, name := range names[:min(len(names), Shown)] {
		text += "\n    " + name
	}
	if len(names) > Shown {
		text += fmt.Sprintf("\n    and %d more", len(names)-Shown)
	}
	return text
}
