package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/seeded"
)

// A toolScore is how one tool did on the seeded faults.
type toolScore struct {
	Tool        string        `json:"tool"`
	CPU         time.Duration `json:"cpu_ns"`                 // on the faulty program
	TaintCPU    time.Duration `json:"taint_cpu_ns,omitempty"` // of that, for a GCC whose taint checker runs apart
	OverLimit   []string      `json:"over_limit,omitempty"`   // files of which no finding counts
	Faults      []faultScore  `json:"faults"`
	FalseAlarms []finding     `json:"false_alarms,omitempty"`
	Unmodified  []finding     `json:"unmodified,omitempty"`
	Unmatched   []finding     `json:"unmatched,omitempty"` // only in the faulty program, but in no fault's code
}

type faultScore struct {
	Name        string      `json:"name"`
	Kind        seeded.Kind `json:"kind"`
	Across      bool        `json:"across_files"`
	FoundBy     []finding   `json:"found_by,omitempty"`
	FalseAlarms int         `json:"false_alarms"`
}

func byPlace(a, b finding) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Class, b.Class))
}

// score applies one rule to every tool; docs/performance.md states it.
func score(tool string, faults []seeded.Fault, faultsAt func(seeded.Class, string, int) []int, analyses map[seeded.Variant]analysis) toolScore {
	s := toolScore{Tool: tool, CPU: analyses[seeded.Faulty].cpu, TaintCPU: analyses[seeded.Faulty].taintCPU}
	for _, f := range faults {
		s.Faults = append(s.Faults, faultScore{Name: f.Name, Kind: f.Kind, Across: f.Across})
	}
	for _, a := range analyses {
		s.OverLimit = append(s.OverLimit, a.overLimit...)
	}
	slices.Sort(s.OverLimit)
	s.OverLimit = slices.Compact(s.OverLimit)

	// fresh returns a variant's findings at the places that no earlier call has returned.
	var seen []finding
	fresh := func(v seeded.Variant) (findings []finding) {
		for _, f := range analyses[v].findings {
			if !slices.Contains(s.OverLimit, f.File) && !slices.ContainsFunc(seen, func(old finding) bool { return byPlace(old, f) == 0 }) {
				seen, findings = append(seen, f), append(findings, f)
			}
		}
		slices.SortFunc(findings, byPlace)
		return findings
	}
	s.Unmodified = fresh(seeded.Unmodified)
	for _, f := range fresh(seeded.Corrected) {
		for _, n := range faultsAt(f.Class, f.File, f.Line) {
			f.Fault = faults[n].Name
			s.Faults[n].FalseAlarms++
		}
		s.FalseAlarms = append(s.FalseAlarms, f)
	}
	for _, f := range fresh(seeded.Faulty) {
		at := faultsAt(f.Class, f.File, f.Line)
		for _, n := range at {
			s.Faults[n].FoundBy = append(s.Faults[n].FoundBy, f)
		}
		if len(at) == 0 {
			s.Unmatched = append(s.Unmatched, f)
		}
	}
	return s
}

// count sums the faults that match.
func (s toolScore) count(match func(faultScore) bool) (faults, found, alarms int) {
	for _, f := range s.Faults {
		if match(f) {
			faults, found, alarms = faults+1, found+min(1, len(f.FoundBy)), alarms+f.FalseAlarms
		}
	}
	return faults, found, alarms
}

func (f faultScore) reach() string {
	if f.Across {
		return "across files"
	}
	return "in one file"
}

func findingsSections(scores []toolScore) []section {
	sections := []section{totalsSection(scores), kindsSection(scores), missesSection(scores), otherFindingsSection(scores)}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.Rows) == 0 })
}

func totalsSection(scores []toolScore) section {
	t := section{
		Title:  "Seeded faults in stb",
		Note:   "The faults and their corrected twins are model-labelled. CPU time is that of one run on the faulty program.",
		Header: []string{"", "found", "in one file", "across files", "false alarms", "on unmodified code", "CPU", "of it, a run for taint", "over the limit"},
	}
	for _, s := range scores {
		share := func(match func(faultScore) bool) string {
			faults, found, _ := s.count(match)
			return fmt.Sprintf("%d of %d", found, faults)
		}
		t.add(s.Tool, share(func(faultScore) bool { return true }), share(func(f faultScore) bool { return !f.Across }),
			share(func(f faultScore) bool { return f.Across }), len(s.FalseAlarms), len(s.Unmodified), s.CPU, s.TaintCPU,
			cmp.Or(strings.Join(s.OverLimit, " "), "-"))
	}
	return t
}

func kindsSection(scores []toolScore) section {
	t := section{Title: "By kind", Note: "The faults that each tool found, and its false alarms on their twins.", Header: []string{"", "", "faults"}}
	for _, s := range scores {
		t.Header = append(t.Header, s.Tool, "alarms")
	}
	for _, kind := range seeded.Kinds() {
		for _, across := range []bool{false, true} {
			match := func(f faultScore) bool { return f.Kind == kind && f.Across == across }
			faults, _, _ := scores[0].count(match)
			row := []any{kind, faultScore{Across: across}.reach(), faults}
			for _, s := range scores {
				_, found, alarms := s.count(match)
				row = append(row, found, alarms)
			}
			if faults > 0 {
				t.add(row...)
			}
		}
	}
	return t
}

func missesSection(scores []toolScore) section {
	t := section{Title: "Misses", Note: "The faults that some tool missed.", Header: []string{"", "", ""}}
	for _, s := range scores {
		t.Header = append(t.Header, s.Tool)
	}
	for n, f := range scores[0].Faults {
		row := []any{f.Name, f.Kind, f.reach()}
		for _, s := range scores {
			if len(s.Faults[n].FoundBy) > 0 {
				row = append(row, "found")
			} else {
				row = append(row, "missed")
			}
		}
		if slices.Contains(row, "missed") {
			t.add(row...)
		}
	}
	return t
}

func otherFindingsSection(scores []toolScore) section {
	t := section{Title: "Other findings", Note: "Lines are those of the sources that --keep DIR leaves."}
	for _, s := range scores {
		list := func(what string, findings []finding) {
			for _, f := range findings {
				t.add(s.Tool, what, cmp.Or(f.Fault, "-"), fmt.Sprintf("%s:%d", f.File, f.Line), f.Message)
			}
		}
		list("false alarm", s.FalseAlarms)
		list("on unmodified code", s.Unmodified)
		list("faulty, in no fault's code", s.Unmatched)
	}
	return t
}
