package analysis

import "slices"

// prune drops what a state knows of values that nothing can reach any more.
func (w *walker) prune(st *state) {
	w.stamp++
	var keep func(s *symbol)
	keep = func(s *symbol) {
		if s == nil || s.stamp == w.stamp {
			return
		}
		s.stamp = w.stamp
		if s.kind != loaded {
			keep(s.a.sym)
			keep(s.b.sym)
		} else if w.Marks == Data {
			keep(s.a.sym)
		}
		keep(s.object)
		for _, other := range s.alternatives {
			keep(other.sym)
		}
	}
	var reachable func(s *symbol) bool
	reachable = func(s *symbol) bool {
		switch {
		case s == nil || s.entry || s.stamp == w.stamp || s.kind == local && !w.leaving:
			return true
		case s.kind == loaded:
			_, replaced := st.findCell(s.a.value(), s.n)
			return !replaced && reachable(s.a.sym) && reachable(s.b.sym)
		}
		return s.kind > loaded && reachable(s.a.sym) && reachable(s.b.sym)
	}
	keep(st.result.sym)
	for _, v := range w.pinned {
		keep(v.sym)
	}
	for _, r := range st.regs {
		keep(r.sym)
	}
	for _, b := range st.blurs {
		keep(b.epoch)
	}
	for again := true; again; {
		again = false
		for _, c := range st.cells {
			if c.holds.sym != nil && c.holds.sym.stamp != w.stamp && reachable(c.at.sym.object) {
				keep(c.holds.sym)
				again = true
			}
		}
	}
	st.facts = slices.DeleteFunc(st.facts, func(f fact) bool { return !reachable(f.sym) })
	st.blurs = slices.DeleteFunc(st.blurs, func(b blur) bool { return !reachable(b.object) })
	st.marks = slices.DeleteFunc(st.marks, func(m mark) bool { return !reachable(m.at.sym) && w.Marks != Addresses })
	gone := func(c cell) bool { return !reachable(c.at.sym.object) }
	if slices.ContainsFunc(st.cells, gone) {
		st.cells = slices.DeleteFunc(slices.Clone(st.cells), gone) // reachable reads the old ones
	}
}
