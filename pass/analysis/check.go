package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A Subject is what a checker's marks are on.
type Subject int

// The subjects.
const (
	// Objects are marked whole, through any pointer into them, as when they are freed.
	Objects Subject = iota
	// Addresses are marked exactly, as are two locks in one struct.
	Addresses
	// Data is a number, or the contents of a field or an array. Its mark goes with each copy.
	Data
)

// A Checker says which steps of a program mark a value, and which must not be given a marked one.
// Its functions may be nil. They are called many times for one step, and must keep no state.
type Checker struct {
	Marks Subject
	// Enter is called at the start of each function. The step's arguments are the parameters.
	Enter func(s *Step)
	// Call is called for each call of a known function, once its model has had its effects on memory.
	// If it calls Mark, Clear or Forbid, the function's body is not followed.
	Call func(s *Step)
	// Use is called for a pointer that is read or written through, or given to code that the build lacks.
	Use func(s *Step, pointer Value)
	// Left, if set, is reported where a function returns with a mark on Addresses that it clears
	// on another path, unless a caller clears it.
	Left *Fault
}

// A Fault describes a finding. In its texts, {} stands for the name of what was
// marked, or for Data that of the function or parameter which it came from.
type Fault struct {
	Rule    string
	CWE     int
	Message string
	Note    string // for the last step of its path
}

// EmitBodies keeps what [Check] needs of a unit. Make it the pass's RunUnit.
func EmitBodies(c *pass.Context, m *ir.Module) error { return Emit(c, m, lower) }

type function = Func[*body]

// A run is the checkers' way through the build, one after another.
type run struct {
	Checker
	build      *pass.Build
	library    Library
	called     map[*function]bool
	addressed  map[string][]*function // those whose address is taken, by signature
	globals    map[globalKey]*declared
	literals   map[string]*declared
	targets    map[targetKey]*target
	notes      map[noteKey]*trace
	complained map[string]bool
}

// Check runs checkers over the whole build, each with marks of its own, and reports their findings.
// Call it from the Gather of a pass that has used [EmitBodies].
//
// It follows the paths of each function once, and applies the result at each call. Paths are kept
// apart while their marks differ. Where it meets a limit, a counter that starts with "cut short" says so.
func Check(b *pass.Build, library Library, checkers ...Checker) error {
	funcs, err := Funcs[*body](b)
	if err != nil {
		return err
	}
	b.Count("functions", len(funcs))
	for _, name := range library.unused(funcs) {
		b.Count("rules that match no function: "+name, 1)
	}
	r := &run{
		build: b, library: library, called: map[*function]bool{}, globals: map[globalKey]*declared{}, literals: map[string]*declared{},
		targets: map[targetKey]*target{}, notes: map[noteKey]*trace{}, complained: map[string]bool{}, addressed: map[string][]*function{},
	}
	for _, f := range funcs {
		for _, callee := range f.Callees() {
			r.called[callee] = r.called[callee] || callee != f
		}
		if f.Fact.Type != "" {
			r.addressed[f.Fact.Type] = append(r.addressed[f.Fact.Type], f)
		}
	}
	for _, r.Checker = range checkers {
		known := Summarize(funcs, r.callees, r.summarize, r.settled)
		if r.abandoned() {
			return context.Canceled
		}
		r.reportAll(funcs, known)
	}
	return nil
}

// maxRounds is how often a new summary in a cycle of calls may have its callers walked again.
const maxRounds = 5

// settled reports whether a summary in a cycle has no more marks than its last, or has had its rounds.
func (r *run) settled(old, latest *summary) bool {
	return !r.grew(old, latest) || latest.round >= maxRounds
}

func (r *run) grew(old, latest *summary) bool {
	if r.Marks == Data { // which a large cycle copies about without end
		made := func(st *state) bool { return st.made }
		return slices.ContainsFunc(latest.outcomes, made) && !slices.ContainsFunc(old.outcomes, made)
	}
	marks := func(s *summary) (most int) {
		for _, st := range s.outcomes {
			most = max(most, len(st.marks))
		}
		return most
	}
	return marks(latest) > marks(old)
}

// callees returns the functions whose summaries a walk of f may need.
func (r *run) callees(f *function) (callees []*function) {
	callsPointers := false // which may turn out to be any function that it names
	for _, b := range f.Fact.Blocks {
		for n := range b.Instrs {
			if i := &b.Instrs[n]; i.Type != "" {
				callsPointers, callees = true, append(callees, r.pointees(f, i)...)
			}
		}
	}
	for n := range f.Fact.Globals {
		if d := &f.Fact.Globals[n]; d.Name != "" {
			if t := r.target(f, d); !t.model.replacesBody() && (d.Called || callsPointers) {
				callees = append(callees, t.bodies...)
			}
		}
	}
	return callees
}

func (r *run) abandoned() bool {
	select {
	case <-r.build.Done():
		return true
	default:
		return false
	}
}

func (r *run) summarize(f *function, known map[*function]*summary) *summary {
	if r.abandoned() {
		return &summary{round: maxRounds}
	}
	s := r.newWalker(f, known).walk()
	s.round = cmp.Or(known[f], &summary{}).round + 1
	if s.round >= maxRounds && r.grew(known[f], s) {
		s.counts[manyRounds] = 1
	}
	return s
}

func (r *run) reportAll(funcs []*function, known map[*function]*summary) {
	excused, counts, seen := map[leftoverKey]bool{}, map[string]int{}, map[string]int{}
	var findings []finding
	report := func(in *function, f finding) {
		switch n, known := seen[f.key]; {
		case in.Excluded, in.Fact.System: // a library's own paths are not the user's to mend
		case !known:
			seen[f.key], findings = len(findings), append(findings, f)
		case len(f.Path) < len(findings[n].Path):
			findings[n] = f
		}
	}
	var entries []*function
	for _, f := range funcs {
		for _, key := range known[f].excused {
			excused[key] = true
		}
		for name, n := range known[f].counts {
			counts[name] += n
		}
		if !r.called[f] {
			entries = append(entries, f)
		}
	}
	for _, f := range funcs {
		for _, finding := range known[f].findings {
			report(f, finding)
		}
		for _, left := range known[f].leftovers {
			if !excused[left.leftoverKey] && (!left.intended || r.called[f]) {
				excused[left.leftoverKey] = true
				report(f, left.finding)
			}
		}
	}
	if r.Marks == Data {
		for n, s := range r.checkEntries(entries, known) {
			for _, finding := range s.findings {
				report(entries[n], finding)
			}
		}
	}
	for _, f := range findings {
		r.build.Report(f.Finding)
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		r.build.Count(name, counts[name])
	}
}
