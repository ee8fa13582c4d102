package analysis

import "cmp"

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

func (v Value) label() string { return cmp.Or(v.name, "a pointer") }
