package finding

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A List is the judged findings of a run, for a file that has them all.
type List struct {
	Passes      []*wire.PassInfo
	Findings    []*Finding // in order
	Files       *Files
	Complete    bool // every pass saw every function
	HasBaseline bool
}

// IsListed reports whether a judged finding belongs in such a file.
func (f *Finding) IsListed() bool { return f.State <= Baselined }

// A Rule is a pass, or one of its rules.
type Rule struct {
	ID, Doc string
	CWEs    []uint32 // of its findings, ascending
	Level   Level    // of its first finding
}

// Summary returns the first line of the rule's doc.
func (r *Rule) Summary() string {
	summary, _, _ := strings.Cut(r.Doc, "\n")
	return summary
}

// Rules returns each pass and each of its rules, and then the rules that only findings name.
func (l *List) Rules() (rules []*Rule, index map[string]int) {
	index = map[string]int{}
	add := func(id, doc string) {
		if _, listed := index[id]; !listed {
			index[id], rules = len(rules), append(rules, &Rule{ID: id, Doc: cmp.Or(strings.TrimSpace(doc), id)})
		}
	}
	for _, info := range l.Passes {
		add(info.Name, info.Doc)
		for _, rule := range info.Rules {
			add(info.Name+"/"+rule.Id, cmp.Or(rule.Doc, info.Doc))
		}
	}
	cwes := map[string]map[uint32]bool{}
	for _, f := range l.Findings {
		if !f.IsListed() {
			continue
		}
		id := f.RuleID()
		if add(id, rules[index[f.Pass]].Doc); cwes[id] == nil {
			cwes[id], rules[index[id]].Level = map[uint32]bool{}, f.Level
		}
		if cwe := f.Details.GetCwe(); cwe != 0 {
			cwes[id][cwe] = true
		}
	}
	for _, rule := range rules {
		rule.CWEs = slices.Sorted(maps.Keys(cwes[rule.ID]))
	}
	return rules, index
}
