package analysis

import (
	"cmp"
	"slices"
)

// An instance turns a callee's values into those of one call.
type instance struct {
	w      *walker
	step   *Step
	before *state
	values map[*symbol]value
	call   *trace
	system bool // the callee is in a system header
}

func (in *instance) value(v value) value {
	if v.sym == nil {
		return v
	}
	base, known := in.values[v.sym]
	if !known {
		base = in.symbol(v.sym)
		in.values[v.sym] = base
		in.w.pinned = append(in.w.pinned, base)
	}
	return base.within(v.off, v.part)
}

func (in *instance) symbol(s *symbol) value {
	w, args := in.w, in.step.args
	switch {
	case s.kind == parameter && s.n == resultParam:
		return in.step.result.v
	case s.kind == parameter && s.n == restParam:
		var rest []value
		for n, arg := range args {
			if n >= in.step.fixed && in.step.instr.Args[n+1].Pointer {
				rest = append(rest, arg.v)
			}
		}
		return w.either(in.before, rest...)
	case s.kind == parameter && int(s.n) < len(args):
		return args[s.n].v
	case s.kind == global || s.kind == literal || s.kind == anything:
		return w.intern(s.shape)
	case s.kind == loaded && s.b.sym == nil:
		return w.load(in.before, in.value(s.a.value()), s.n, cmp.Or(s.loadedAs, s.content))
	case s.kind == loaded || s.kind == computed && s.decl != nil:
		shape := s.shape
		if shape.a, shape.b = in.value(s.a.value()).term(), in.value(s.b.value()).term(); shape.a.sym != nil || s.kind == computed {
			return w.intern(shape)
		}
	case s.kind == indexed:
		return w.index(in.before, in.value(s.a.value()), in.value(s.b.value()), s.n)
	case s.kind == computed:
		return w.compute(in.before, s.op, s.unsigned, in.value(s.a.value()), in.value(s.b.value()))
	case s.kind == allocated:
		v := value{sym: w.newSymbol(s.shape)}
		in.addAlternatives(v.sym, s)
		return v
	case s.object != s:
		return w.index(in.before, in.value(value{sym: s.object}), w.fresh(), 1)
	}
	v := w.fresh()
	v.sym.atomic, v.sym.number, v.sym.origins = s.atomic, s.number, in.origins(s.origins)
	in.addAlternatives(v.sym, s)
	return v
}

func (in *instance) addAlternatives(to, from *symbol) {
	var given []value
	for _, other := range from.alternatives {
		if s := other.sym.root(); s.entry || s.described {
			given = append(given, in.value(other))
		}
	}
	all := alternatives(given)
	to.alternatives = all[:min(len(all), maxAlternatives)]
}

// trace puts the call before steps in the callee.
func (in *instance) trace(inner *trace) *trace {
	switch i := in.step.instr; {
	case i.Op != opCall: // see checkEntries
		return inner
	case in.call == nil && i.Type != "":
		in.call = in.w.note(i, "may call "+in.step.Name)
	case in.call == nil:
		in.call = in.w.note(i, "calls "+in.step.Name)
	}
	return in.call.then(inner)
}

func (in *instance) origins(callee []origin) (origins []origin) {
	for _, o := range callee {
		if o.isMade() {
			o.site, o.trace = in.step.instr, in.trace(o.trace)
			return []origin{o}
		}
		given := in.w.origins(in.before, in.value(o.from))
		if o.trace != nil && given != nil {
			given = extended(given, in.trace(o.trace))
		}
		origins = addOrigins(origins, given)
	}
	return origins
}

// made returns the origin of a callee's mark.
func (in *instance) made(m mark) origin {
	o := in.origins(m.origins)[0]
	o.label = in.name(m.at, o.label)
	return o
}

// name returns the caller's name for a callee's value if it has one, or else the callee's.
func (in *instance) name(v value, inner string) string {
	root := v.sym.root()
	if root.kind != parameter || root.n < 0 || int(root.n) >= len(in.step.args) || in.step.args[root.n].name == "" {
		return inner
	}
	switch name := in.step.args[root.n].name; {
	case v.same(value{sym: root}), in.system && in.w.Marks == Addresses:
		return name
	case in.system: // its own names would mean nothing to the user
		return "what " + name + " owns"
	}
	return inner
}

// assume returns a copy of the state in which the callee's facts hold, or nil if they cannot.
func (in *instance) assume(facts []fact) *state {
	st := *in.before
	st.facts = slices.Clone(st.facts)
	for _, f := range facts {
		if !st.assume(in.value(value{sym: f.sym}), f.may) {
			return nil
		}
	}
	return &st
}
