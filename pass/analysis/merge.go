package analysis

// This file joins the states that meet at a block. As in Das, Lerner and Seigle, "ESP: path-sensitive
// program verification in polynomial time" (2002), they stay apart only if their marks differ.

import (
	"math"
	"slices"
)

// maxStates returns how many may be at one point of a function. Merging loses no mark on Data, so it needs few.
func (w *walker) maxStates() int {
	if w.Marks == Data {
		return 3
	}
	return 8
}

// add puts a state among those at one point. Unless they are too many, only alike ones are merged.
func (w *walker) add(states []*state, st *state, alike func(a, b *state) bool) []*state {
	n := slices.IndexFunc(states, func(other *state) bool { return alike(other, st) })
	if n < 0 && len(states) < w.maxStates() {
		return append(states, st)
	}
	if n < 0 {
		n = slices.IndexFunc(states, func(other *state) bool { return w.agree(other, st) })
	}
	if n < 0 && w.Marks == Data {
		n = len(states) - 1
	}
	if n >= 0 {
		states[n] = w.merge(states[n], st, false)
		return states
	}
	w.giveUp(mergedPaths)
	states = append(states, st)
	best, x, y := int64(math.MaxInt64), 0, 1
	for j, b := range states {
		for i, a := range states[:j] {
			if loss := a.loss(b); loss < best {
				best, x, y = loss, i, j
			}
		}
	}
	states[x] = w.merge(states[x], states[y], false)
	return slices.Delete(states, y, y+1)
}

// loss says how much a merge of two states would cost. It is least for those that have a mark in
// common. After that, older marks are given up first, since most faults follow soon after their mark.
func (st *state) loss(other *state) int64 {
	var common, line int64
	for _, pair := range [][2]*state{{st, other}, {other, st}} {
		for _, m := range pair[0].marks {
			if theirs := pair[1].findMark(m.at); m.status == isMarked && theirs != nil && theirs.status == isMarked {
				common++
			} else if m.status == isMarked {
				line = max(line, int64(m.origins[0].site.At[1]))
			}
		}
	}
	return line - min(common, 1)<<32
}

func never(_, _ *state) bool { return false }

// agree reports whether two states have the same marks, in the same registers and cells.
func (w *walker) agree(a, b *state) bool {
	if !a.made && !b.made && (w.Marks == Data || len(a.marks) == 0 && len(b.marks) == 0) {
		return true
	}
	if !w.marksFit(a, b) || !w.marksFit(b, a) {
		return false
	}
	fit := func(x, y value) bool {
		if x.same(y) {
			return true
		}
		inA, inB := w.marked(a, x) != nil, w.marked(b, y) != nil
		return !inA && !inB || inA && inB && (w.Marks == Data || w.subject(x) == w.subject(y))
	}
	for _, r := range a.regs {
		if n, found := b.findRegister(r.reg); found && !fit(r.value, b.regs[n].value) {
			return false
		}
	}
	for _, c := range a.cells {
		if c.content >= holdsPointer && !fit(c.holds, w.peek(b, c.at, c.size, c.content)) {
			return false
		}
	}
	for _, c := range b.cells {
		if _, found := a.findCell(c.at, c.size); !found && c.content >= holdsPointer && !fit(w.peek(a, c.at, c.size, c.content), c.holds) {
			return false
		}
	}
	return fit(a.result, b.result)
}

func (w *walker) marksFit(a, b *state) bool {
	for _, m := range a.marks {
		switch other := b.findMark(m.at); {
		case b.isNull(m.at) && w.Marks != Addresses: // as after "if (p) free(p)"
		case w.Marks == Data:
			if slices.ContainsFunc(m.origins, origin.isMade) != (w.marked(b, m.at) != nil) {
				return false
			}
		case other == nil && m.status != isUnsure, other != nil && other.status != m.status:
			return false
		}
	}
	return true
}

// sameFlows reports whether two states have copied the same data from their caller.
func (w *walker) sameFlows(a, b *state) bool {
	return w.Marks != Data || slices.EqualFunc(a.marks, b.marks, func(x, y mark) bool {
		return x.at == y.at && slices.EqualFunc(x.origins, y.origins, func(p, q origin) bool { return p.from == q.from })
	})
}

// merge returns a state that stands for the paths of both. To widen is to keep no range for a number that differs.
func (w *walker) merge(a, b *state, widen bool) *state {
	m := &state{made: a.made || b.made, counted: a.counted || b.counted, relinked: a.relinked || b.relinked, last: a.last}
	for _, f := range a.facts {
		if may := f.may.union(b.numbers(value{sym: f.sym})); may != nil {
			m.facts = append(m.facts, fact{f.sym, may})
		}
	}
	merged := map[[2]term]value{} // so that what is equal on both sides stays so
	join := func(x, y value) value {
		if x.same(y) {
			return x
		}
		pair := [2]term{x.term(), y.term()}
		v, known := merged[pair]
		if !known {
			v = w.mergeValues(m, a, b, x, y, widen)
			merged[pair] = v
		}
		return v
	}
	m.result = join(a.result, b.result)
	for _, r := range a.regs {
		if n, found := b.findRegister(r.reg); found {
			m.regs = append(m.regs, binding{r.reg, join(r.value, b.regs[n].value)})
		}
	}
	for _, c := range a.cells {
		c.holds = join(c.holds, w.peek(b, c.at, c.size, c.content))
		m.cells = append(m.cells, c)
	}
	for _, c := range b.cells {
		if _, found := a.findCell(c.at, c.size); !found {
			c.holds = join(w.peek(a, c.at, c.size, c.content), c.holds)
			m.cells = append(m.cells, c)
		}
	}
	slices.SortFunc(m.cells, compareCells)
	m.blurs = slices.Clone(a.blurs)
	for _, each := range b.blurs {
		n := slices.IndexFunc(m.blurs, func(old blur) bool {
			return old.object == each.object && old.part == each.part && old.pointers == each.pointers
		})
		if n < 0 {
			m.blurs = append(m.blurs, each)
		} else if m.blurs[n].epoch != each.epoch {
			m.blurs[n].epoch = w.fresh().sym
		}
	}
	w.mergeMarks(m, a, b)
	m.tests = a.tests
	for _, t := range b.tests {
		m.remember(t)
	}
	if len(m.cells) > maxCells {
		w.forgetCells(m, maxCells*3/4)
	}
	w.forgetBlurs(m, maxBlurs)
	w.forgetMarks(m, maxMarks)
	return m
}

func (w *walker) mergeValues(m, a, b *state, x, y value, widen bool) value {
	may := a.numbers(x).union(b.numbers(y))
	if n, known := may.single(); known {
		return value{off: n}
	}
	var v value
	switch {
	case w.Marks == Data && (x.sym != nil && x.sym.number || y.sym != nil && y.sym.number):
		v = w.number(addOrigins(w.origins(a, x), w.origins(b, y)))
	case widen && x.sym != nil && !x.sym.isObject() && isCounter(a.numbers(x)):
		v = w.fresh()
	case x.sym != nil && y.sym != nil && x.sym.object == y.sym.object && x.sym.kind != literal:
		v = w.index(m, value{x.sym.object, x.off, x.part}, w.fresh(), 1)
	case w.Marks == Data:
		all := alternatives([]value{x, y})
		if len(all) == 1 && (!all[0].sym.isObject() || all[0].sym.kind == allocated) { // the other is null, or a constant
			if n, found := m.findFact(all[0].sym); found {
				m.facts = slices.Delete(m.facts, n, n+1)
			}
			return all[0]
		}
		v = w.fresh()
		v.sym.alternatives = w.fewest(all, a, b)
	default:
		v = w.fresh()
		v.sym.atomic = x.sym != nil && x.sym.atomic || y.sym != nil && y.sym.atomic
	}
	if widen {
		if may = nil; isCounter(a.numbers(x)) && !b.numbers(y).overlaps(numbers{{least, 0}}) {
			may = numbers{{1, most}}
		}
	}
	if w.Marks != Data || v.sym.kind != indexed {
		m.assume(v, may)
	}
	return v
}

// isCounter reports whether the numbers are those of a loop's counter after its first turn.
func isCounter(may numbers) bool {
	return len(may) == 1 && may[0][0] > 0 && may[0][0] < maxErrno && may[0][1] == most
}

func (w *walker) mergeMarks(m, a, b *state) {
	for _, each := range slices.Concat(a.marks, b.marks) {
		if m.findMark(each.at) != nil {
			continue
		}
		inA, inB := a.findMark(each.at), b.findMark(each.at)
		switch {
		case w.Marks == Data:
			each.origins = addOrigins(w.origins(a, each.at), w.origins(b, each.at))
		case inA == nil && a.isNull(each.at), inB == nil && b.isNull(each.at):
		case inA == nil || inB == nil || inA.status != inB.status:
			if inA != nil && inA.status == isMarked || inB != nil && inB.status == isMarked {
				w.doubt(w.nameable(each.at))
			}
			each.status = isUnsure
		}
		m.marks = append(m.marks, each)
	}
	if w.Marks == Data { // a part's mark must come after that of what it lies in, which it hides
		width := func(k mark) uint64 { return uint64(k.at.part[1]-k.at.part[0]) - 1 }
		slices.SortStableFunc(m.marks, func(x, y mark) int {
			if width(x) > width(y) {
				return -1
			} else if width(x) < width(y) {
				return 1
			}
			return 0
		})
	}
}
