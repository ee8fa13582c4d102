package analysis

// This file makes a function's summary of the states at its exits.

import (
	"cmp"
	"slices"
)

// The most that a summary holds. They keep the cost of a call constant.
const (
	maxOutcomes     = 3 // unless their marks differ
	maxOutcomeCells = 16
	maxOutcomeBlurs = 8
	maxOutcomeFacts = 8
	maxOutcomeMarks = 40
	maxDemands      = 48
)

// A summary is what a call of a function does, in terms of the values on entry.
type summary struct {
	outcomes []*state
	demands  []*demand
	tested   []*symbol // some numbers on entry that it branches on
	round    int       // in a cycle of calls

	findings  []finding
	leftovers []*leftover
	excused   []leftoverKey // of its callees
	counts    map[string]int
}

// A demand is a Forbid that only a caller can decide.
type demand struct {
	on    value
	fault Fault
	trace *trace
	blame *trace // see forbid
	when  []fact // hold on all the paths that make it
	after []mark // of other values on entry, which may be the same object
}

type demandKey struct {
	on           value
	fault        Fault
	blame, place *trace // of Data only, for which each place that it reaches is a finding
}

// forbid reports a fault if v is marked, and leaves it to the callers if it may be on entry.
// It returns whether v is marked. blame is the step at fault if that is in a callee. Otherwise it
// is this one: the forbidden step itself, or a call of a function that only hands its argument on to that.
func (w *walker) forbid(st *state, v value, fault Fault, blame *trace, steps func() *trace) bool {
	for _, o := range w.origins(st, v) {
		if o.isMade() {
			w.report(o, fault, blame, steps())
			return true
		}
		if w.Marks == Objects && o.from.sym.kind == global {
			continue
		}
		key := demandKey{on: o.from, fault: fault}
		if w.Marks == Data {
			key.blame, key.place = cmp.Or(blame, steps().start()), steps().end()
		}
		d := w.demanded[key]
		if d != nil {
			d.weaken(st)
			continue
		}
		d = &demand{on: o.from, fault: fault, blame: key.blame, trace: o.trace.then(steps())}
		d.when = slices.DeleteFunc(slices.Clone(st.facts), func(f fact) bool { return !f.sym.entry })
		for _, m := range st.marks {
			if w.Marks == Objects && m.status == isMarked && m.at.sym.entry && len(d.after) < maxAlternatives {
				d.after = append(d.after, m)
			}
		}
		w.demanded[key], w.summary.demands = d, append(w.summary.demands, d)
	}
	return false
}

func (d *demand) weaken(st *state) {
	kept := d.when[:0]
	for _, f := range d.when {
		if f.may = f.may.union(st.numbers(value{sym: f.sym})); f.may != nil {
			kept = append(kept, f)
		}
	}
	d.when = kept
}

func (w *walker) noteTested(s *symbol) {
	switch {
	case s == nil || len(w.summary.tested) >= maxOutcomeFacts:
	case s.kind == computed:
		w.noteTested(s.a.sym)
	case s.kind == loaded && s.entry && s.content < holdsPointer && !slices.Contains(w.summary.tested, s):
		w.summary.tested = append(w.summary.tested, s)
	}
}

func (w *walker) exit(st *state, b *block) {
	st.result = w.operands(st, b.On)[0]
	if w.body.Pointer && !w.called[w.fn] && w.marked(st, st.result) != nil {
		w.use(st, &instr{At: st.last}, "", st.result) // whoever gets it will
	}
	st.regs, w.pinned, w.leaving = nil, nil, true
	if b.On.Kind == isUnknown {
		st.result = value{}
	}
	w.prune(st)
	w.summary.outcomes = w.add(w.summary.outcomes, st, func(a, b *state) bool {
		held := w.Marks == Addresses && slices.ContainsFunc(a.marks, func(m mark) bool { return m.status == isMarked })
		if held && a.last != b.last || a.sign() != b.sign() && (held || len(w.summary.outcomes) < maxOutcomes) {
			return false
		}
		apart := func(v value) bool { return v.sym != nil && v.sym.entry && w.body.Pointer }
		if !a.result.same(b.result) && (apart(a.result) || apart(b.result)) && len(w.summary.outcomes) < maxOutcomes {
			return false
		}
		return w.agree(a, b) && (len(w.summary.outcomes) >= maxOutcomes || w.sameFlows(a, b))
	})
	w.leaving = false
}

// sign says whether the result may be negative, zero and positive.
func (st *state) sign() [3]bool {
	may := st.numbers(st.result)
	return [3]bool{may.overlaps(numbers{{least, -1}}), may.overlaps(only(0)), may.overlaps(numbers{{1, most}})}
}

func (w *walker) finish() {
	s := w.summary
	w.findLeftovers()
	w.leaving = true
	for _, st := range s.outcomes {
		w.prune(st)
		st.marks = slices.DeleteFunc(st.marks, func(m mark) bool { return w.Marks == Objects && m.status == isUnsure })
		for n, m := range st.marks {
			if root := m.at.sym.root(); w.Marks == Addresses && m.status == isMarked && !root.entry && root.stamp != w.stamp {
				st.marks[n].status = isUnsure // no caller can name it
			}
			if at := w.nameable(m.at); w.Marks == Addresses && st.marks[n].status == isUnsure && m.origins != nil && m.origins[0].left != nil && st.findMark(at) == nil {
				st.marks[n].at = at
			}
		}
		if st.made && w.Marks == Objects { // what else it has stored may be how its callers know
			w.forgetCells(st, 2*maxOutcomeCells)
		} else {
			w.forgetCells(st, maxOutcomeCells)
		}
		w.forgetBlurs(st, maxOutcomeBlurs)
		st.marks = slices.DeleteFunc(st.marks, func(m mark) bool {
			return m.status == isUnsure && !m.at.sym.entry
		})
		w.forgetMarks(st, maxOutcomeMarks)
		w.prune(st)
		w.forgetFacts(st)
		for _, m := range st.marks {
			m.at.sym.described = true
		}
		for _, c := range st.cells {
			c.at.sym.object.described = c.at.sym.object.described || c.content >= holdsPointer
		}
		st.made = w.marked(st, st.result) != nil || slices.ContainsFunc(st.cells, func(c cell) bool { return w.marked(st, c.holds) != nil }) ||
			slices.ContainsFunc(st.marks, func(m mark) bool { return slices.ContainsFunc(m.origins, origin.isMade) })
	}
	for _, st := range s.outcomes {
		for n, m := range st.marks {
			switch {
			case w.Marks != Objects || m.status != isMarked:
			case w.reported[reportKey{site: m.origins[0].site.At}]: // the callers would only say it again
				st.marks[n].status = isUnsure
			default:
				st.marks[n].weak = st.countsDown() || st.counted && slices.ContainsFunc(s.outcomes, func(other *state) bool { return w.passesFor(other, st, m.at) })
			}
		}
	}
	// What only the last reference's holder does to the parts of an object is not asked of every caller.
	s.demands = slices.DeleteFunc(s.demands, func(d *demand) bool {
		return d.on.sym.kind == loaded && slices.ContainsFunc(s.outcomes, func(st *state) bool {
			m := st.findMark(value{sym: d.on.sym.root()})
			return m != nil && m.weak
		})
	})
	if len(s.demands) > maxDemands {
		w.giveUp(forgotValues)
		slices.SortStableFunc(s.demands, func(a, b *demand) int { return cmp.Compare(a.on.sym.depth, b.on.sym.depth) })
		s.demands = slices.Clone(s.demands[:maxDemands])
	}
}

// forgetFacts keeps those of an outcome that tell it from the others, or that are about what it gives back.
func (w *walker) forgetFacts(st *state) {
	st.facts = slices.DeleteFunc(st.facts, func(f fact) bool { return !f.sym.entry && f.sym.stamp != w.stamp })
	for depth := int32(maxDepth); len(st.facts) > maxOutcomeFacts && depth > 0; depth-- {
		st.facts = slices.DeleteFunc(st.facts, func(f fact) bool { return f.sym.depth == depth && f.sym.stamp != w.stamp })
	}
}

// isCount reports whether a test is of an atomic operation's result, or of a number in memory that the path has made smaller.
func (st *state) isCount(s *symbol) bool {
	for ; s != nil && s.kind == computed && !s.atomic; s = s.a.sym {
	}
	if s == nil || s.kind != loaded {
		return s != nil && s.atomic
	}
	n, found := st.findCell(s.a.value(), s.n)
	return found && st.cells[n].holds.sym == s && st.cells[n].holds.off < 0
}

// countsDown reports whether the path has tested a number in memory and made it smaller, as with a count of references.
func (st *state) countsDown() bool {
	return slices.ContainsFunc(st.cells, func(c cell) bool {
		if c.holds.sym == nil || c.holds.sym.kind != loaded || c.holds.off >= 0 || c.content >= holdsPointer {
			return false
		}
		_, tested := st.findFact(c.holds.sym)
		return tested
	})
}

// passesFor reports whether an outcome lacks a mark that another has, though a caller cannot tell them apart.
func (w *walker) passesFor(other, st *state, subject value) bool {
	if m := other.findMark(subject); m != nil && m.status == isMarked || other.isNull(subject) {
		return false
	}
	if s := subject.sym; s.kind == loaded && !w.peek(st, s.a.value(), s.n, s.content).same(w.peek(other, s.a.value(), s.n, s.content)) {
		return false // it has put something else in the place of what it has marked
	}
	if st.result.sym != nil && st.result.sym.kind == allocated && other.result.same(subject) {
		return false
	}
	for _, f := range st.facts {
		if f.sym.entry && !f.may.overlaps(other.numbers(value{sym: f.sym})) {
			return false
		}
	}
	return st.numbers(st.result).overlaps(other.numbers(other.result))
}
