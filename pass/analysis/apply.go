package analysis

// This file takes a state through a call by the callee's summary.

import (
	"cmp"
	"slices"
)

// maxMaybe is how many calls deep a mark is believed, if each may also return without it.
const maxMaybe = 4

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

// check decides the callee's demands, or passes them on.
func (in *instance) check(demands []*demand) {
	w := in.w
	var spent []value
	for _, d := range demands {
		v := in.value(d.on)
		if v.sym == nil {
			continue
		}
		same := slices.IndexFunc(d.after, func(m mark) bool {
			other := in.value(m.at)
			return other.sym != nil && other.sym.object == v.sym.object
		})
		if same < 0 && w.origins(in.before, v) == nil {
			continue
		}
		blame := d.blame
		if d.on.sym.kind == parameter && d.on.part.whole() {
			blame = nil
		}
		switch st := in.assume(d.when); {
		case st == nil || st.isNull(v) && w.Marks != Data:
		case same >= 0 && w.marked(st, v) == nil:
			w.report(in.made(d.after[same]), d.fault, nil, in.trace(d.trace))
		case w.forbid(st, v, d.fault, blame, func() *trace { return in.trace(d.trace) }):
			spent = append(spent, v)
		}
	}
	for _, v := range spent {
		w.spend(in.before, v)
	}
}

func (w *walker) apply(step *Step, callee *function, s *summary) (after []*state) {
	in := &instance{w: w, step: step, before: step.st, values: map[*symbol]value{}, system: callee.Fact.System}
	step.fixed = len(callee.Fact.Params)
	if in.before.made && w.Marks != Data {
		for _, tested := range s.tested {
			in.before.testedAfterCall(in.value(value{sym: tested}).sym)
		}
	}
	in.check(s.demands)
	var possible []*state
	for _, outcome := range s.outcomes {
		if st := in.assume(outcome.facts); st != nil {
			possible, after = append(possible, outcome), append(after, st.clone())
		}
	}
	for n, outcome := range possible {
		in.perform(after[n], outcome, possible)
	}
	return after
}

func (in *instance) perform(st, outcome *state, possible []*state) {
	w := in.w
	result := in.value(outcome.result)
	st.counted = st.counted || outcome.counted
	st.relinked, st.made = st.relinked || outcome.relinked, st.made || outcome.made
	for _, b := range outcome.blurs {
		if b.object != nil {
			at := in.value(value{sym: b.object, part: b.part})
			if at.sym == nil || at.sym.kind == literal {
				continue
			}
			b.object, b.part = at.sym.object, at.part
		}
		b.epoch = in.value(value{sym: b.epoch}).sym
		in.stored(b.epoch)
		w.addBlur(st, b)
	}
	for _, c := range outcome.cells {
		holds := in.value(c.holds)
		if c.holds.sym != nil && !c.holds.sym.entry && c.content < holdsPointer {
			in.stored(holds.sym)
		}
		w.store(st, cell{in.value(c.at), c.size, c.content, holds})
	}
	// If one mark hangs on a count of references, so do those on what the object owns.
	weak := slices.ContainsFunc(outcome.marks, func(m mark) bool { return m.weak && someLack(possible, m) })
	for _, m := range outcome.marks {
		switch at := in.value(m.at); {
		case at.sym == nil:
		case w.Marks == Data:
			w.fill(st, at, in.origins(m.origins), true)
		case m.status == isCleared:
			w.clear(st, at, in.name(m.at, m.name))
		case m.status == isUnsure || weak && someLack(possible, m):
			if w.Marks == Addresses && m.origins != nil && m.origins[0].left != nil {
				w.spend(st, at)
				w.setMark(st, mark{at: w.subject(at), status: isUnsure, origins: []origin{in.made(m)}}) // so that clearing it excuses the callee
			} else if w.Marks == Addresses {
				w.excuse(st, at)
			}
			w.spend(st, at)
		default:
			o := in.made(m)
			if someLack(possible, m) {
				o.maybe++
			}
			if w.mark(st, at, o); o.maybe > maxMaybe {
				w.giveUp(manyConditions)
				w.spend(st, at)
			}
		}
	}
	// What a callee may or may not have done to an address counts only if its result tells.
	for _, other := range possible {
		if w.Marks == Addresses && outcome.numbers(outcome.result).overlaps(other.numbers(other.result)) {
			for _, m := range slices.Concat(outcome.marks, other.marks) {
				if (!outcome.hasLike(m) || !other.hasLike(m)) && (m.status != isCleared || outcome.counted || other.counted || tellApart(outcome, other)) {
					w.spend(st, in.value(m.at))
				}
			}
		}
	}
	w.bind(st, in.step.instr.Dst, result)
}

func (in *instance) stored(s *symbol) {
	if s != nil && s.kind == fresh {
		s.storedBy = in.step.instr
	}
}

// testedAfterCall gives up the marks that a call only may have made, at a branch on an unknown
// number which that call has stored: an error code, say, that tells whether it has.
func (st *state) testedAfterCall(on *symbol) {
	if on == nil {
		return
	}
	for n, m := range st.marks {
		if m.status == isMarked && m.origins[0].maybe > 0 && m.origins[0].site == on.storedBy {
			st.marks[n].status = isUnsure
		}
	}
	if on.kind == computed {
		st.testedAfterCall(on.a.sym)
	}
	st.testedAfterCall(on.b.sym)
}

// tellApart reports whether two outcomes are for different values on entry.
func tellApart(a, b *state) bool {
	return slices.ContainsFunc(a.facts, func(f fact) bool { return f.sym.entry && !f.may.overlaps(b.numbers(value{sym: f.sym})) })
}

func someLack(outcomes []*state, m mark) bool {
	return slices.ContainsFunc(outcomes, func(st *state) bool {
		theirs := st.findMark(m.at)
		return (theirs == nil || theirs.status != isMarked) && !st.isNull(m.at)
	})
}

// spend makes a value one of which nothing more is reported.
func (w *walker) spend(st *state, v value) {
	if w.Marks == Data || st.isNull(v) {
		return
	}
	unsure := mark{at: w.subject(v), status: isUnsure}
	if w.Marks == Addresses {
		w.doubt(w.nameable(unsure.at))
		for n, m := range st.marks {
			if mayEqual(m.at, v) {
				st.marks[n].status = isUnsure
			}
		}
		if st.findMark(unsure.at) != nil || st.findMark(w.nameable(unsure.at)) != nil {
			return
		}
		unsure.at = w.nameable(unsure.at)
	}
	w.setMark(st, unsure)
}

// checkEntries takes the data that one entry point leaves in global variables to the others,
// since nothing in the build says in which order they run.
func (r *run) checkEntries(entries []*function, known map[*function]*summary) (found []*summary) {
	writers := map[*declared][]*function{}
	for _, f := range entries {
		w := r.newWalker(f, known)
		for _, st := range known[f].outcomes {
			for _, s := range w.markedGlobals(st) {
				if list := writers[s.decl]; len(list) < maxTargets && !slices.Contains(list, f) {
					writers[s.decl] = append(list, f)
				}
			}
		}
	}
	for _, f := range entries {
		w := r.newWalker(f, known)
		for _, d := range known[f].demands {
			for _, writer := range writers[d.on.sym.root().decl] {
				if writer == f || !f.unit.scope.meets(writer.unit.scope) {
					continue
				}
				for _, st := range w.apply(&Step{w: w, st: &state{}, instr: &instr{}}, writer, &summary{outcomes: known[writer].outcomes}) {
					step := &Step{w: w, st: st, instr: &instr{}}
					(&instance{w: w, step: step, before: st, values: map[*symbol]value{}}).check([]*demand{d})
				}
			}
		}
		found = append(found, w.summary)
	}
	return found
}

// root returns the symbol that a chain of loads starts from.
func (s *symbol) root() *symbol {
	for s = s.object; s.kind == loaded; s = s.a.sym.object {
	}
	return s
}

func (w *walker) markedGlobals(st *state) (globals []*symbol) {
	for _, m := range st.marks {
		if w.marked(st, m.at) != nil {
			globals = append(globals, m.at.sym.root())
		}
	}
	for _, c := range st.cells {
		if w.marked(st, c.holds) != nil {
			globals = append(globals, c.at.sym.root())
		}
	}
	return slices.DeleteFunc(globals, func(s *symbol) bool { return s.kind != global })
}
