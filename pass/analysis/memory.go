package analysis

// This file reads and writes the memory of a state.

import (
	"cmp"
	"slices"
)

func compareCells(a, b cell) int {
	if a.at.sym != b.at.sym {
		return int(a.at.sym.id - b.at.sym.id)
	}
	return cmp.Or(cmp.Compare(a.at.off, b.at.off), cmp.Compare(a.size, b.size))
}

func (st *state) findCell(at value, size int64) (int, bool) {
	return slices.BinarySearchFunc(st.cells, cell{at: at, size: size}, compareCells)
}

// peek returns what memory holds. It changes no state.
func (w *walker) peek(st *state, at value, size int64, c content) value {
	if at.sym == nil || c == holdsVolatile {
		return w.fresh()
	}
	if n, found := st.findCell(at, size); found {
		return st.cells[n].holds
	}
	s, bytes := shape{kind: loaded, a: at.term(), n: size, content: c}, cell{at: at, size: size}.bytes()
	for _, other := range st.cells {
		if other.at.sym == at.sym && other.bytes().overlaps(bytes) && (size > 0 || other.size > 0) {
			return w.fresh()
		}
	}
	for _, b := range slices.Backward(st.blurs) {
		if b.hits(at.sym.object, bytes, c) {
			s.b.sym = b.epoch
			break
		}
	}
	if c >= holdsPointer {
		s.content = holdsPointer // it is one pointer, by whichever type it is read
	}
	v := w.intern(s)
	if c == holdsLink {
		v.sym.loadedAs = c
	}
	return v
}

func (w *walker) load(st *state, at value, size int64, c content) value {
	v := w.peek(st, at, size, c)
	switch {
	case at.sym == nil:
	case w.Marks == Data && c == holdsByte:
		if origins := w.origins(st, at); origins != nil {
			v = w.number(origins)
		}
	case v.sym != nil && v.sym.kind == literal && at.sym.kind != indexed:
		// A store at an unknown index was probably to another element, as in the arguments of exec.
	case w.Marks == Data && c >= holdsPointer:
		all := []value{v}
		for n, from := range append([]value{{sym: at.sym}}, at.sym.object.alternatives...) {
			from = from.within(at.off, at.part)
			for _, other := range st.cells {
				vague := other.at.sym.kind == indexed || at.sym.kind == indexed || from.sym.kind == indexed
				if vague && other.content >= holdsPointer && other.at.sym.object == from.sym.object && from.part.overlaps(other.at.part) && other.holds != v {
					all = append(all, other.holds)
				}
			}
			if n > 0 {
				all = append(all, w.peek(st, from, size, c))
			}
		}
		if len(all) > 1 {
			return w.either(st, all...)
		}
	case w.Marks == Objects && c == holdsLink && st.relinked && w.marked(st, v) != nil:
		return w.fresh() // the node was probably taken out of its list before it was marked
	}
	return v
}

func (w *walker) store(st *state, c cell) {
	if c.at.sym == nil {
		return
	}
	object := c.at.sym.object
	st.relinked = st.relinked || c.content == holdsLink && !object.isObject() && object.kind != parameter
	switch {
	case c.at.sym.kind != indexed:
	case c.content < holdsPointer:
		w.blur(st, c.at, false)
		return
	case w.Marks == Data:
		if n, found := st.findCell(c.at, c.size); found {
			c.holds = w.either(st, c.holds, st.cells[n].holds)
		}
	default:
		w.blur(st, c.at, true)
	}
	st.cells = slices.DeleteFunc(st.cells, func(old cell) bool {
		return old.at.sym == c.at.sym && old.bytes().overlaps(c.bytes()) && (old.size == c.size || old.size > 0 || c.size > 0)
	})
	n, _ := st.findCell(c.at, c.size)
	if st.cells = slices.Insert(st.cells, n, c); len(st.cells) > maxCells {
		w.prune(st)
		w.forgetCells(st, maxCells*3/4)
	}
}

// blur forgets what the part holds that v points into.
func (w *walker) blur(st *state, v value, pointers bool) {
	if v.sym != nil && v.sym.kind != literal {
		w.addBlur(st, blur{v.sym.object, v.part, pointers, w.fresh().sym})
	}
}

func (w *walker) addBlur(st *state, b blur) {
	st.cells = slices.DeleteFunc(st.cells, func(c cell) bool {
		if w.Marks != Objects && c.holds.sym == nil { // a null that stayed would hide paths
			c.content = holdsNumber
		}
		return b.hits(c.at.sym.object, c.bytes(), c.content)
	})
	st.blurs = append(slices.DeleteFunc(st.blurs, func(old blur) bool {
		return old.object == b.object && b.part.covers(old.part) && (b.pointers || !old.pointers)
	}), b)
	if len(st.blurs) > maxBlurs {
		w.forgetBlurs(st, maxBlurs*3/4)
	}
}

// importance is highest for the cells that a state should keep longest.
func (w *walker) importance(st *state, c cell) int32 {
	depth := c.at.sym.depth
	if c.at.sym.root().kind == global {
		depth++
	}
	switch {
	case c.content < holdsPointer && c.holds.sym != nil:
		return -depth
	case c.content >= holdsPointer && (w.marked(st, c.holds) != nil || st.replacesMarked(c)):
		return 4 * maxDepth
	case c.content != holdsPointer || c.holds.sym != nil && c.holds.sym.isBlank():
		return maxDepth - 2*depth
	}
	return 2*maxDepth - 2*depth
}

// replacesMarked reports whether a cell once held what is now marked.
func (st *state) replacesMarked(c cell) bool {
	return slices.ContainsFunc(st.marks, func(m mark) bool { return m.at.sym.kind == loaded && m.at.sym.a == c.at.term() })
}

// forgetCells makes blurs of the least important cells.
func (w *walker) forgetCells(st *state, keep int) {
	if len(st.cells) <= keep {
		return
	}
	importance := make([]int32, len(st.cells))
	for n, c := range st.cells {
		importance[n] = w.importance(st, c)
	}
	sorted := slices.Sorted(slices.Values(importance))
	least := sorted[len(sorted)-keep]
	ties := len(sorted) - keep - slices.Index(sorted, least) // how many of that importance go too
	var kept, dropped []cell
	for n, c := range st.cells {
		if importance[n] == least && ties > 0 {
			ties--
		} else if importance[n] >= least {
			kept = append(kept, c)
			continue
		}
		dropped = append(dropped, c)
	}
	st.cells = kept
	epoch := w.fresh().sym
	for _, c := range dropped {
		pointer := c.content >= holdsPointer
		st.blurs = append(st.blurs, blur{c.at.sym.object, c.bytes(), pointer && w.Marks == Objects, epoch})
		if pointer && (c.holds.sym == nil || !c.holds.sym.isBlank()) {
			w.giveUp(forgotValues)
		}
	}
	w.forgetBlurs(st, maxBlurs*3/4)
}

// forgetBlurs joins the blurs of each object, and those of all globals. If that is not enough, it drops the deepest.
func (w *walker) forgetBlurs(st *state, keep int) {
	if len(st.blurs) <= keep {
		return
	}
	var joined []blur
	for _, b := range st.blurs {
		if b.object != nil && b.object.kind == global {
			b.object, b.part = nil, part{}
		}
		if n := slices.IndexFunc(joined, func(j blur) bool { return j.object == b.object && j.pointers == b.pointers }); n >= 0 {
			if old := joined[n].part; old.whole() || b.part.whole() {
				b.part = part{}
			} else {
				b.part = part{min(old[0], b.part[0]), max(old[1], b.part[1])}
			}
			joined = slices.Delete(joined, n, n+1)
		}
		joined = append(joined, b)
	}
	for depth := int32(maxDepth); len(joined) > keep; depth-- {
		w.giveUp(forgotValues)
		for n := 0; n < len(joined) && len(joined) > keep; n++ {
			if o := joined[n].object; o != nil && o.depth >= depth {
				joined, n = slices.Delete(joined, n, n+1), n-1
			}
		}
	}
	st.blurs = joined
}
