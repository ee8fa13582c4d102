package ir

import (
	"iter"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// An Instr is an instruction: one GIMPLE statement or phi.
type Instr struct {
	id      uint32 // in the snapshot; 0 if a pass made it, by copying too
	origin  uint32 // the snapshot's statement that it is or copies
	near    uint32 // the snapshot's statement whose source position it has
	op      Op
	compare Op
	flags   wire.Stmt_Flag
	results []*Value
	args    []*Value // of a phi: args[i] arrives by block.preds[i]
	callee  *Value
	chain   *Value
	pos     position
	cases   []Case // of a switch: the default comes first
	built   *built // of a new asm, or a new call that may throw

	block      *Block // nil once deleted
	prev, next *Instr
	rank       int64 // orders a block's instructions while block.ranked
}

// built is what only some of the instructions that a pass makes have. It is immutable.
type built struct {
	throws  bool
	handler uint32 // the snapshot's statement whose way an exception goes

	template              string
	constraints, clobbers []string
}

// A Case is an arm of a switch, taken for values from Low to High inclusive. In a
// switch on a _BitInt those are opaque, so read them with [Case.Bounds].
type Case struct {
	Low, High *Value
	Edge      *Edge // cases with one target share it
}

// ID returns the instruction's number in the snapshot, or 0 if the pass made it.
func (i *Instr) ID() int { return int(i.id) }

// Op returns what the instruction does.
func (i *Instr) Op() Op { return i.op }

// Block returns the block that holds the instruction, or nil if it was deleted.
func (i *Instr) Block() *Block { return i.block }

// Pos returns the instruction's place in the source.
func (i *Instr) Pos() Pos { return i.pos.pos() }

// Args returns the operands. Those of a phi match its block's Preds.
func (i *Instr) Args() []*Value { return slices.Clone(i.args) }

// Arg returns operand n, or nil if there is none.
func (i *Instr) Arg(n int) *Value { return at(i.args, n) }

// Result returns the register or place that the instruction sets, or nil.
func (i *Instr) Result() *Value { return at(i.results, 0) }

// Results returns all that the instruction sets. Only an asm has several.
func (i *Instr) Results() []*Value { return slices.Clone(i.results) }

// Type returns the type of Result, or nil.
func (i *Instr) Type() *Type {
	if len(i.results) == 0 {
		return nil
	}
	return i.results[0].typ
}

// Compare returns the comparison of an If: Opaque for a test of unordered floats.
func (i *Instr) Compare() Op { return i.compare }

// Callee returns the function that a direct call calls, and otherwise nil.
func (i *Instr) Callee() *Global {
	if i.callee == nil {
		return nil
	}
	return i.callee.global
}

// CalleeValue returns the function or pointer that a call goes to. It is nil
// for GCC's internal functions, which have only a Name.
func (i *Instr) CalleeValue() *Value { return i.callee }

// Signature returns the function type that a call goes through, or nil.
func (i *Instr) Signature() *Type {
	if w := i.source(); w != nil && !i.isRedirected() {
		return at(i.block.fn.tables.types, int(w.signature)-1)
	}
	if i.callee != nil {
		return i.callee.calledType()
	}
	return nil
}

// Name returns GCC's word for an opaque instruction or an internal function,
// or the template of an asm.
func (i *Instr) Name() string {
	if i.built != nil {
		return i.built.template
	}
	if s := i.source(); s != nil {
		return s.name
	}
	return ""
}

// Cases returns the arms of a switch in ascending order, without the default.
func (i *Instr) Cases() []Case { return slices.Clone(i.cases[min(1, len(i.cases)):]) }

// Default returns the edge that a switch takes when no case matches, or nil.
func (i *Instr) Default() *Edge {
	if len(i.cases) == 0 {
		return nil
	}
	return i.cases[0].Edge
}

// Incoming returns what a phi yields when control arrives by edge, or nil if
// the edge does not lead to it.
func (i *Instr) Incoming(edge *Edge) *Value {
	if i.op != Phi || edge.to != i.block {
		return nil
	}
	return i.args[edge.index]
}

// Reads reports whether the instruction may read memory.
func (i *Instr) Reads() bool { return i.has(wire.Stmt_READS) }

// Writes reports whether the instruction may write memory.
func (i *Instr) Writes() bool { return i.has(wire.Stmt_WRITES) }

// HasSideEffects reports whether the instruction is volatile, or is a call that
// does more than compute its result. A plain store is not counted: see Writes.
func (i *Instr) HasSideEffects() bool { return i.has(wire.Stmt_SIDE_EFFECTS) }

// MayTrap reports whether the instruction may fault, as a load or a division can.
func (i *Instr) MayTrap() bool { return i.has(wire.Stmt_MAY_TRAP) }

// MayThrow reports whether the instruction may throw, to a handler here or outside.
func (i *Instr) MayThrow() bool { return i.has(wire.Stmt_MAY_THROW) }

// NeverReturns reports whether the instruction is a call that does not come back.
func (i *Instr) NeverReturns() bool { return i.has(wire.Stmt_NO_RETURN) }

// EndsLife reports whether the instruction is a Clobber where a local's scope is left. Other clobbers
// come from C++ constructors and destructors.
func (i *Instr) EndsLife() bool { return i.has(wire.Stmt_ENDS_LIFE) }

// EndsBlock reports whether the instruction decides how its block is left, and so must be last.
func (i *Instr) EndsBlock() bool {
	return i.has(wire.Stmt_ENDS_BLOCK) || i.op == If || i.op == Switch || i.op == Return
}

// StartsBlock reports whether the instruction must be first after the phis, as setjmp must.
func (i *Instr) StartsBlock() bool { return i.has(wire.Stmt_STARTS_BLOCK) }

// IsUnique reports whether the instruction must not be duplicated.
func (i *Instr) IsUnique() bool { return i.has(wire.Stmt_UNIQUE | wire.Stmt_STARTS_BLOCK) }

// MustTail reports whether the instruction is a call that only a return may follow.
func (i *Instr) MustTail() bool { return i.has(wire.Stmt_MUST_TAIL) }

// Regs ranges over the registers that the instruction reads, those in the
// address of a place that it sets too. A register may come more than once.
func (i *Instr) Regs() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, arg := range i.args {
			if !arg.eachReg(yield) {
				return
			}
		}
		for _, result := range i.results {
			if result.kind != Reg && !result.eachReg(yield) {
				return
			}
		}
		_ = i.callee.eachReg(yield) && i.chain.eachReg(yield)
	}
}

// Dominates reports whether every way from the entry to other passes i first.
// An instruction does not dominate itself, nor a phi another of its block.
func (i *Instr) Dominates(other *Instr) bool {
	if i.block != other.block {
		return i.block.fn.Dominators().Dominates(i.block, other.block)
	}
	return i.precedes(other)
}

// precedes orders two instructions of one block.
func (i *Instr) precedes(other *Instr) bool {
	if i.op == Phi || other.op == Phi {
		return other.op != Phi
	}
	if b := i.block; !b.ranked {
		var rank int64
		for instr := b.first; instr != nil; instr = instr.next {
			instr.rank = rank
			rank += rankGap
		}
		b.ranked = true
	}
	return i.rank < other.rank
}

func (i *Instr) has(flag wire.Stmt_Flag) bool { return i.flags&flag != 0 }

// source returns the snapshot's statement that i is or copies, or nil.
func (i *Instr) source() *sourceStmt {
	if i.origin == 0 || i.block == nil {
		return nil
	}
	return i.block.fn.snapshot.stmt(i.origin)
}

// deriveFlags works out the effects of an instruction that a pass made.
func (i *Instr) deriveFlags(f *Func) {
	switch i.op {
	case Call:
		i.flags = wire.Stmt_READS | wire.Stmt_WRITES | wire.Stmt_SIDE_EFFECTS | f.callFlags(i)
	case Asm:
		i.flags = wire.Stmt_READS | wire.Stmt_WRITES | wire.Stmt_SIDE_EFFECTS
	case Load:
		i.flags = wire.Stmt_READS | wire.Stmt_MAY_TRAP
	case Store:
		i.flags = wire.Stmt_READS | wire.Stmt_WRITES | wire.Stmt_MAY_TRAP
	case Div, Rem:
		i.flags = wire.Stmt_MAY_TRAP
	}
	for _, v := range slices.Concat(i.results, i.args) {
		if v != nil && v.IsVolatile() && v.IsPlace() {
			i.flags |= wire.Stmt_SIDE_EFFECTS
		}
		if v != nil && v.typ.kind == FloatType && i.op.IsArithmetic() && i.op != Copy {
			i.flags |= wire.Stmt_MAY_TRAP
		}
	}
}
