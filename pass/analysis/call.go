package analysis

// This file takes a state through a call, by a model or as an unknown one.

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

const maxTargets = 4 // the definitions that one call may go to

// A target is what is known of a function that is called.
type target struct {
	model     Model
	modelled  bool
	bodies    []*function
	ambiguous bool // no link says which of them is meant
}

// callee returns the model of a function, by the library and by the annotations of its declaration and its bodies.
func (r *run) callee(caller *function, effects []string, name string, bodies []*function) (m Model, found bool) {
	m, found = r.library.Find(name)
	if m.Standard && len(bodies) > 0 && !bodies[0].Fact.System {
		m, found = Model{}, false
	}
	annotate := func(at *function, effects []string, param int) {
		for _, text := range effects {
			if found, m.Standard = true, false; at != nil {
				if err := m.parse(text, param); err != nil {
					r.badAnnotation(at, name, err)
				}
			}
		}
	}
	if len(bodies) == 0 || !slices.Equal(effects, bodies[0].Fact.Effects) {
		annotate(caller, effects, 0)
	}
	for _, f := range bodies[:min(1, len(bodies))] {
		annotate(f, f.Fact.Effects, 0)
		for n, p := range f.Fact.Params {
			annotate(f, p.Effects, n+1)
		}
	}
	return m, found
}

// target returns what a function means in the caller. The declaration may be another function's, of the same key.
func (r *run) target(caller *function, d *declared) *target {
	key := targetKey{caller.unit, r.unique(d)}
	if r.targets[key] == nil {
		t := &target{bodies: caller.Resolve(d.Key)}
		if len(t.bodies) > 1 && len(caller.unit.scope.programs) == 0 {
			t.bodies = nearest(caller, t.bodies)
			t.ambiguous = len(t.bodies) > 1
		}
		t.model, t.modelled = r.callee(caller, d.Effects, d.Name, t.bodies)
		r.targets[key] = t
	}
	return r.targets[key]
}

// nearest returns the functions whose sources share the most directories with the caller's.
func nearest(caller *function, funcs []*function) (found []*function) {
	longest := -1
	for _, f := range funcs {
		dir := filepath.Dir(f.Origin.Source())
		for dir != filepath.Dir(dir) && !strings.HasPrefix(caller.Origin.Source(), dir+"/") {
			dir = filepath.Dir(dir)
		}
		if length := len(strings.TrimSuffix(dir, ".")); length > longest {
			longest, found = length, []*function{f}
		} else if length == longest {
			found = append(found, f)
		}
	}
	return found
}

type targetKey struct {
	unit *unit[*body]
	decl *declared
}

// replacesBody reports whether a model says so much that no checker needs the function's body.
func (m *Model) replacesBody() bool {
	return m.Standard || m.If != Always || len(m.Allocates)+len(m.Frees)+len(m.Locks)+len(m.Unlocks)+len(m.To)+len(m.Returns)+len(m.Format) > 0
}

// call returns the states after a call: none if it does not return.
func (w *walker) call(st *state, i *instr) (after []*state) {
	defer func() { w.pinned = nil }()
	values := w.operands(st, append(slices.Clip(i.Args), i.Result)...)
	s := &Step{w: w, st: st, instr: i, result: Value{v: values[len(i.Args)]}}
	for n, o := range i.Args[1:] {
		s.args = append(s.args, Value{v: values[n+1], name: o.Text})
	}
	callee := values[0].sym
	if callee == nil || callee.kind != global || callee.decl.Name == "" {
		return w.callPointer(s, callee)
	}
	t := w.target(w.fn, callee.decl)
	s.Name, s.Model, s.variadic = plainName(callee.decl.Name), t.model, callee.decl.Variadic
	if i.Result.Kind == isUnknown && slices.Contains(t.model.Allocates, Arg{}) {
		s.result.v = value{sym: w.newSymbol(shape{kind: allocated})}
	}
	if i.Result.Kind == isUnknown {
		s.result.v.sym.number = i.Content < holdsPointer
	}
	if i.Result.Kind == isUnknown && (strings.HasPrefix(s.Name, "__atomic_") || strings.HasPrefix(s.Name, "__sync_")) {
		s.result.v.sym.atomic = true
	}
	if t.model.If != Always && (i.Dst != 0 || len(t.model.Locks) == 0) { // to ignore the result is to count on the lock
		failed, success := st.clone(), only(0)
		if t.model.If == NonZero {
			success = nonZero()
		}
		failed.assume(s.result.v, success.complement())
		st.assume(s.result.v, success)
		w.bind(failed, i.Dst, s.result.v)
		after = append(after, failed)
	}
	if t.modelled {
		w.applyModel(s)
	}
	if w.Call != nil {
		w.Call(s)
	}
	m := &t.model
	switch {
	case m.Standard:
	case s.acted || m.replacesBody():
		w.blurArgs(s, slices.Concat(m.Source, m.Allocates, m.To, m.Frees))
	case len(t.bodies) > maxTargets || t.ambiguous:
		w.giveUp(manyTargets)
		fallthrough
	case len(t.bodies) == 0 || slices.ContainsFunc(t.bodies, func(f *function) bool { return w.known[f] == nil }):
		if callee.decl.Pure && len(s.args) <= 2 && i.Content < holdsPointer && !slices.ContainsFunc(i.Args, func(o operand) bool { return o.Pointer }) {
			args := append(values[1:len(i.Args):len(i.Args)], value{}, value{})
			s.result.v = w.intern(shape{kind: computed, op: ir.Call, decl: callee.decl, a: args[0].term(), b: args[1].term()})
		}
		// GCC's own builtins, such as that for an object's size, often do not touch what they are given.
		if name := callee.decl.Name; len(t.bodies) > 0 || !strings.HasPrefix(name, "__builtin_") {
			w.unknownCall(s, !callee.decl.Pure)
			return []*state{st}
		}
		w.blurArgs(s, nil)
	default:
		for n, f := range t.bodies {
			if s.st = st; n < len(t.bodies)-1 {
				s.st = st.clone()
			}
			after = append(after, w.apply(s, f, w.known[f])...)
		}
		return after
	}
	w.bind(st, i.Dst, s.result.v)
	return append([]*state{st}, after...)
}

// callPointer follows a call through an unknown pointer. For Data it goes to the few functions of its type
// whose address is taken, to see what they give back. They are asked for faults only if there is just one.
func (w *walker) callPointer(s *Step, pointer *symbol) (after []*state) {
	st, candidates := s.st, w.pointees(w.fn, s.instr)
	for _, f := range candidates {
		if known := w.known[f]; known != nil && (pointer == nil || pointer.kind != parameter || len(candidates) == 1) {
			if len(candidates) > 1 {
				known = &summary{outcomes: known.outcomes}
			}
			s.Name, s.st = f.Name, st.clone()
			after = append(after, w.apply(s, f, known)...)
		}
	}
	s.Name, s.st = "", st
	w.unknownCall(s, true)
	w.addBlur(st, blur{pointers: w.Marks == Objects, epoch: w.fresh().sym})
	return append(after, st)
}

func (r *run) pointees(caller *function, call *instr) []*function {
	if list := r.addressed[call.Type]; len(list) <= maxTargets && r.Marks == Data {
		return slices.DeleteFunc(slices.Clone(list), func(f *function) bool { return !caller.unit.scope.meets(f.unit.scope) })
	}
	return nil
}

func (w *walker) unknownCall(s *Step, writes bool) {
	for n, arg := range s.args {
		if s.instr.Args[n+1].Pointer && !s.variadic {
			w.use(s.st, s.instr, s.Name, arg.v)
		}
	}
	if writes {
		w.blurArgs(s, nil)
		s.st.relinked = s.st.relinked || slices.ContainsFunc(s.instr.Args, func(o operand) bool { return o.Link && !o.ReadOnly })
		for _, m := range s.st.marks { // it may set a public variable anew
			if root := m.at.sym.root(); w.Marks == Objects && root.kind == global && root.decl.Key.Unit == "" {
				w.blur(s.st, value{sym: root}, true)
			}
		}
	}
	w.bind(s.st, s.instr.Dst, s.result.v)
}

// blurArgs forgets what a call may write through its arguments. It keeps the pointers that a mark
// may be found by again, except where a stale one would raise a false alarm.
func (w *walker) blurArgs(s *Step, except []Arg) {
	for n, arg := range s.args {
		o := s.instr.Args[n+1]
		if o.Pointer && !o.ReadOnly && arg.v.sym != nil && !slices.ContainsFunc(except, func(a Arg) bool { return a.N == n+1 && a.Indirect }) {
			w.blur(s.st, arg.v, w.Marks == Objects || w.Marks == Addresses && arg.v.sym.object.kind == local)
		}
	}
	if s.instr.Result.Kind != isUnknown {
		w.blur(s.st, s.result.v, true)
	}
}
