package analysis

// This file decides when a walk goes round a loop again.

import "slices"

// maxTurns is how often a walk goes back to the head of one loop. What a turn changes becomes
// unknown, so only new marks and constants that have changed are worth going back for.
const maxTurns = 4

// maxVisits is how often the average block may be walked. Only deep nests of loops come near it.
const maxVisits = 24

// A loop has the states at its head.
type loop struct {
	entered []*state // as they came from outside
	widened []*state
	again   []*state // for the next turn
	settled int      // how many of widened have had a turn
	turns   int
}

func (w *walker) findAgreeing(states []*state, st *state) *state {
	if n := slices.IndexFunc(states, func(other *state) bool { return w.agree(other, st) }); n >= 0 {
		return states[n]
	}
	return nil
}

// enterLoop returns a state that can get out of the loop again, even if it has no turns left.
func (w *walker) enterLoop(l *loop, st *state, e edge) *state {
	if old := w.findAgreeing(l.widened, st); old != nil {
		return w.merge(old, st, true)
	}
	for _, m := range e.Phis {
		if n, found := st.findRegister(m.Dst); found && w.isLastTurn(l) && st.regs[n].sym == nil {
			st.regs[n].value = w.fresh()
		}
	}
	l.entered = w.add(l.entered, st.clone(), w.agree)
	return st
}

func (w *walker) isLastTurn(l *loop) bool {
	return l.turns >= maxTurns || w.visits > maxVisits*len(w.body.Blocks)
}

func (w *walker) goBack(l *loop, st *state) {
	n := slices.IndexFunc(l.widened, func(old *state) bool { return w.agree(old, st) })
	switch old := w.findAgreeing(l.entered, st); {
	case n >= 0 && n < l.settled && w.covers(l.widened[n], st):
		return
	case w.isLastTurn(l):
		w.giveUp(manyTurns)
		return
	case n >= 0:
		st = w.merge(l.widened[n], st, true)
		l.widened[n] = st.clone()
	case old != nil:
		st = w.merge(old, st, true)
		l.widened = w.add(l.widened, st.clone(), w.agree)
	default:
		l.entered = w.add(l.entered, st.clone(), w.agree)
	}
	l.again = w.add(l.again, st, w.agree)
}

// covers reports whether a state has no constant that another contradicts. If it has, there may be code that it has not reached.
func (w *walker) covers(wide, st *state) bool {
	for _, r := range wide.regs {
		if n, found := st.findRegister(r.reg); found && r.sym == nil && !r.same(st.regs[n].value) {
			return false
		}
	}
	return !slices.ContainsFunc(wide.cells, func(c cell) bool {
		return c.holds.sym == nil && !c.holds.same(w.peek(st, c.at, c.size, c.content))
	})
}
