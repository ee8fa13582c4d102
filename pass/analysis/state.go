package analysis

// This file has what is known on a path: of registers, of memory, and of numbers.

import (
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
	case s.op == ir.And && isTrue && (!st.assume(s.a.value(), nonZero()) || !st.assume(s.b.value(), nonZero())),
		s.op == ir.Or && isFalse && (!st.assume(s.a.value(), may) || !st.assume(s.b.value(), may)):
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
