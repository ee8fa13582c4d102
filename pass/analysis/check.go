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

// A Step is one instruction on one path. It is valid only during the call that is given it.
type Step struct {
	Name  string // of the function that is called or entered; empty for a load or a store
	Model Model  // of that function: the library's, with its annotations

	w        *walker
	st       *state
	instr    *instr
	args     []Value
	result   Value
	variadic bool
	fixed    int // the number of the callee's parameters
	acted    bool
}

// A Value is a number or a pointer on a [Step]'s path.
type Value struct {
	v    value
	name string
}

// Text returns the string constant that the value points to, if that has a % or at most 8 bytes; or else "".
func (v Value) Text() string {
	if v.v.sym == nil || v.v.sym.kind != literal || v.v.off != 0 {
		return ""
	}
	return v.v.sym.decl.Name
}

// Values returns those of the arguments that the step has.
func (s *Step) Values(args ...Arg) (values []Value) {
	for _, a := range args {
		var these []Value
		switch {
		case a.N == 0:
			these = []Value{s.result}
		case a.N < 0 || a.N > len(s.args):
		case a.Rest:
			these = s.args[a.N-1:]
		default:
			these = s.args[a.N-1 : a.N]
		}
		for _, v := range these {
			if a.Indirect {
				v.v = s.w.load(s.st, v.v, s.w.body.Word, holdsPointer)
			}
			values = append(values, v)
		}
	}
	return values
}

// Elements returns the pointers that the path has stored in an array, in their order.
func (s *Step) Elements(array Value) (values []Value) {
	for _, c := range s.st.cells {
		if v := array.v; v.sym != nil && c.content >= holdsPointer && c.at.sym.object == v.sym.object && c.at.off >= v.off && v.part.overlaps(c.bytes()) {
			values = append(values, Value{v: c.holds})
		}
	}
	return values
}

// Mark marks a value, unless it is null. The note becomes the first step of a finding's path.
func (s *Step) Mark(v Value, note string) {
	s.acted = true
	o := origin{label: v.label(), site: s.instr, trace: s.w.note(s.instr, note)}
	o.source = o.trace
	if s.w.Marks == Data && s.instr.Op == opCall {
		o.label = s.Name
	}
	s.w.mark(s.st, v.v, o)
}

// Clear takes a value's mark away.
func (s *Step) Clear(v Value) {
	s.acted = true
	s.w.clear(s.st, v.v, v.name)
}

// Forbid reports a fault if the value is marked: here, or by the time that any caller gets here.
func (s *Step) Forbid(v Value, fault Fault) {
	s.acted = true
	if s.w.forbid(s.st, v.v, fault, nil, func() *trace { return s.w.note(s.instr, fault.Note) }) {
		s.w.spend(s.st, v.v)
	}
}

// Count adds 1 to a counter, once for the instruction however many paths reach it.
func (s *Step) Count(name string) {
	if key := (countKey{s.instr, name}); !s.w.counted[key] {
		s.w.counted[key] = true
		s.w.summary.counts[name]++
	}
}

type countKey struct {
	instr *instr
	name  string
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
		case in.Excluded:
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
