package analysis

// This file has what is known on a path: of registers, of memory, and of numbers.

import (
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// The most that a state holds. They keep the cost of a step constant.
const (
	maxRegisters = 256
	maxCells     = 64
	maxBlurs     = 24
	maxFacts     = 24
	maxMarks     = 64
)

// A state stands for some of the paths to one point of a function.
type state struct {
	regs     []binding // by register
	cells    []cell    // by symbol and offset
	blurs    []blur    // oldest first
	facts    []fact    // by symbol
	marks    []mark
	tests    []test   // for Addresses: the last branches on some of its paths. Immutable.
	made     bool     // a checker has marked something, here or in a callee
	counted  bool     // it has branched on what may be a count of references
	relinked bool     // a list or a tree has been changed through pointers that may equal any others
	last     position // of the last statement on the way out
	result   value    // at an exit
}

type binding struct {
	reg int32
	value
}

// A cell is what the path has stored somewhere.
type cell struct {
	at      value
	size    int64
	content content
	holds   value
}

func (c cell) bytes() part { return part{c.at.off, c.at.off + max(c.size, 1)} }

// A blur says that something unknown has been written to a part of an object.
type blur struct {
	object   *symbol // nil for all globals
	part     part
	pointers bool // and not only numbers
	epoch    *symbol
}

func (b blur) hits(object *symbol, p part, c content) bool {
	return (b.object == object || b.object == nil && object.kind == global) && b.part.overlaps(p) && (b.pointers || c < holdsPointer)
}

// A fact says which numbers a symbol may be.
type fact struct {
	sym *symbol
	may numbers
}

func (st *state) clone() *state {
	c := *st
	c.regs, c.cells, c.blurs = slices.Clone(st.regs), slices.Clone(st.cells), slices.Clone(st.blurs)
	c.facts, c.marks = slices.Clone(st.facts), slices.Clone(st.marks)
	return &c
}

func (st *state) findRegister(reg int32) (int, bool) {
	return slices.BinarySearchFunc(st.regs, reg, func(b binding, reg int32) int { return int(b.reg - reg) })
}

func (w *walker) bind(st *state, reg int32, v value) {
	switch n, found := st.findRegister(reg); {
	case reg == 0:
	case found:
		st.regs[n].value = v
	case len(st.regs) < maxRegisters:
		st.regs = slices.Insert(st.regs, n, binding{reg, v})
	default:
		w.giveUp(forgotValues)
	}
}

func (st *state) findFact(sym *symbol) (int, bool) {
	return slices.BinarySearchFunc(st.facts, sym, func(f fact, sym *symbol) int { return int(f.sym.id - sym.id) })
}

// numbers returns those that v may be.
func (st *state) numbers(v value) numbers {
	if v.sym == nil {
		return only(v.off)
	}
	if n, found := st.findFact(v.sym); found {
		return st.facts[n].may.shifted(v.off)
	}
	switch {
	case v.sym.isObject() && v.sym.kind != allocated:
		return numbers{{4096, most}}
	case v.sym.isTruth():
		return numbers{{v.off, v.off + 1}}
	}
	return nil
}

func (st *state) simplify(v value) value {
	if v.sym != nil {
		if n, known := st.numbers(v).single(); known {
			return value{off: n}
		}
	}
	return v
}

// Linux returns numbers down to -maxErrno in the place of pointers.
const maxErrno = 4095

// isNull reports whether v points into no object.
func (st *state) isNull(v value) bool {
	if v.sym == nil {
		return true
	}
	n, found := st.findFact(v.sym.object)
	return found && !st.facts[n].may.overlaps(numbers{{least, -maxErrno - 1}, {1, most}})
}

// assume notes that v is one of some numbers, and reports whether it can be.
func (st *state) assume(v value, may numbers) bool {
	if may == nil {
		return true
	}
	if may = may.intersect(st.numbers(v)); may.empty() || v.sym == nil {
		return !may.empty()
	}
	s := v.sym
	if may = may.shifted(-v.off); may == nil || s.isObject() && s.kind != allocated {
		return true
	}
	isFalse, isTrue := may.is(0), !may.overlaps(only(0))
	switch {
	case s.kind != computed:
	case s.op.IsComparison() && s.b.sym == nil && isTrue:
		return st.assume(s.a.value(), satisfying(s.op, s.b.off, s.unsigned))
	case s.op.IsComparison() && s.b.sym == nil && isFalse:
		return st.assume(s.a.value(), satisfying(s.op.Negated(), s.b.off, s.unsigned))
	case s.op == ir.And && isTrue && !(st.assume(s.a.value(), nonZero()) && st.assume(s.b.value(), nonZero())),
		s.op == ir.Or && isFalse && !(st.assume(s.a.value(), may) && st.assume(s.b.value(), may)):
		return false
	}
	n, found := st.findFact(s)
	if found {
		st.facts[n].may = may
		return true
	}
	if st.facts = slices.Insert(st.facts, n, fact{s, may}); len(st.facts) > maxFacts {
		// The oldest are of the parameters, and the newest are about to be tested.
		st.facts = slices.Delete(st.facts, maxFacts/2, maxFacts/2+1)
	}
	return true
}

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
