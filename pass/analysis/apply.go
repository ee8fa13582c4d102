package analysis

// This file takes a state through a call by the callee's summary.

import "slices"

// maxMaybe is how many calls deep a mark is believed, if each may also return without it.
const maxMaybe = 4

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
	// To ignore the result of a function that takes a lock if it returns 0 is to count on that.
	countsOnZero := w.Marks == Addresses && step.instr.Dst == 0 && slices.ContainsFunc(s.outcomes, func(st *state) bool {
		return st.made && st.result.sym != nil && st.numbers(st.result).is(0)
	})
	var possible []*state
	for _, outcome := range s.outcomes {
		if countsOnZero && !outcome.numbers(outcome.result).overlaps(only(0)) {
			continue
		}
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
				w.excuse(st, at, "")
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
