package ir

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A variable such as `register long x asm("rdi")` is a place in the IR, but GCC
// keeps it in that register and never saves it. So from where it is set to where it
// is last read, it is lost to any code that needs the register. This file finds
// where such variables are live, and which code may need a register.

// IsRegisterVariable reports whether v is a local that is bound to a machine register.
func (v *Value) IsRegisterVariable() bool { return v.has(wire.Value_REGISTER) }

// HasRegisterVariables reports whether a register variable may be live somewhere in the
// function: one of its own, or a global one, or that of a caller which inlines it. A pass
// that moves much code around does best to leave such a function alone.
func (f *Func) HasRegisterVariables() bool {
	return f.registers.any || f.has(wire.Function_REGISTERS_HELD)
}

// CanCall reports whether no register variable is live here. If one is, the pass may add
// only plain code: no call, division, shift by a variable, floating-point arithmetic,
// access to a thread-local variable, or copy of a struct.
//
// The answer takes constant time until edges are next added or removed.
func (b *Builder) CanCall() bool { return !b.fn.holdsRegister(b.point()) }

// canTake reports whether an instruction of the function can come here. One
// that stands where a variable is live already is left to the verifier.
func (b *Builder) canTake(i *Instr) bool {
	return b.CanCall() || !b.fn.needsRegisters(i) || b.fn.holdsRegister(i.block, i.next)
}

// holdsRegister reports whether a register variable is live before an instruction,
// or at the end of the block if that is nil.
func (f *Func) holdsRegister(b *Block, before *Instr) bool {
	if !f.registers.any || f.has(wire.Function_REGISTERS_HELD) {
		return f.HasRegisterVariables()
	}
	if f.registers.live == nil {
		live := map[point]bool{}
		f.eachLivePoint(func(p point, _ liveVariable) { live[p] = true })
		f.registers.live = live
	}
	return f.registers.live[pointAt(b, before)]
}

// A point is just before an instruction, or else at the end of a block.
type point struct {
	before *Instr
	end    *Block
}

func pointAt(b *Block, before *Instr) point {
	if before != nil {
		return point{before: before}
	}
	return point{end: b}
}

// A liveVariable is a register variable. Those that nothing sets as a whole, unless by
// reading them, are all live from the entry. They count as one, with the key 0, or else
// the work would grow with their number times the function's size.
type liveVariable struct {
	*Value
	key uint32
}

type liveAt struct {
	point
	variable liveVariable
}

// registerUses returns the points just before the reads of register variables.
func (f *Func) registerUses() []liveAt {
	var uses []liveAt
	keys := map[*Value]uint32{}
	for _, b := range f.blocks {
		for i := b.first; i != nil; i = i.next {
			for _, v := range registerVariablesIn(i.args) {
				uses = append(uses, liveAt{point{before: i}, liveVariable{Value: v}})
			}
			for _, v := range i.results {
				if v.IsRegisterVariable() && !slices.Contains(i.args, v) {
					keys[v] = v.id
				}
			}
		}
	}
	for n, use := range uses {
		uses[n].variable.key = keys[use.variable.Value]
	}
	return uses
}

// eachLivePoint visits each register variable once at each point where it is live.
func (f *Func) eachLivePoint(visit func(point, liveVariable)) {
	type visited struct {
		point
		key uint32
	}
	seen, work := map[visited]bool{}, f.registerUses()
	for len(work) > 0 {
		at := work[len(work)-1]
		if work = work[:len(work)-1]; seen[visited{at.point, at.variable.key}] {
			continue
		}
		seen[visited{at.point, at.variable.key}] = true
		visit(at.point, at.variable)
		if b, previous := at.previous(); previous == nil {
			for _, e := range b.preds {
				work = append(work, liveAt{point{end: e.from}, at.variable})
			}
		} else if at.variable.key == 0 || !slices.Contains(previous.results, at.variable.Value) {
			work = append(work, liveAt{point{before: previous}, at.variable})
		}
	}
}

// previous returns the point's block, and the instruction there that it follows, if any.
func (p point) previous() (*Block, *Instr) {
	if p.before != nil {
		return p.before.block, p.before.prev
	}
	return p.end, p.end.last
}

func registerVariablesIn(values []*Value) []*Value {
	var found []*Value
	for _, v := range values {
		if v.IsRegisterVariable() {
			found = append(found, v)
		}
		found = append(found, registerVariablesIn(v.args)...)
	}
	return found
}

// needsRegisters reports whether an instruction may become a call, or machine code that
// works only in certain registers, as x86's division, shifts and string copies do.
func (f *Func) needsRegisters(i *Instr) bool {
	switch i.op {
	case Phi, Clobber, Return:
		return false
	case Call, Asm, Switch:
		return true
	case Opaque:
		return i.Name() != "predict" && i.Name() != "nop"
	}
	moves := i.op == Copy || i.op == Load || i.op == Store
	for _, v := range slices.Concat(i.results, i.args) {
		// A sanitizer makes a call of any access to memory.
		checked := f.Sanitized() && v.IsPlace() && !v.Base().IsRegisterVariable()
		if checked || !v.typ.IsScalar() || v.typ.kind == FloatType && !moves || v.isThreadLocal() {
			return true
		}
	}
	return len(registerVariablesIn(i.results)) > 0 || i.op.IsArithmetic() && f.isHardArithmetic(i)
}

func (f *Func) isHardArithmetic(i *Instr) bool {
	t := i.Type()
	wide, traps := t.bits > int(f.tables.info.PointerBits), f.SignedTraps() && !t.IsUnsigned()
	switch i.op {
	case Div, Rem:
		return true
	case Shl, Shr:
		return wide || !i.args[1].IsConst()
	case Mul:
		return wide || traps || t.bits < 16
	case Add, Sub, Neg, Abs:
		return traps
	}
	return false
}

func (v *Value) isThreadLocal() bool {
	return v.global != nil && v.global.Is(ThreadLocal) || slices.ContainsFunc(v.args, (*Value).isThreadLocal)
}

// registerState is what a function knows of its register variables as it is edited.
type registerState struct {
	any     bool
	live    map[point]bool    // nil until it is asked for, and after an edit that may change it
	callers map[*Instr]string // the line of the pass that built each instruction that needs registers
}

// changing is told of an instruction that is about to go, or whose operands change.
func (r *registerState) changing(i *Instr) {
	if r.live != nil && len(registerVariablesIn(slices.Concat(i.results, i.args))) > 0 {
		r.live = nil
	}
}

func (r *registerState) inserting(i, before *Instr) {
	if r.changing(i); r.live != nil {
		r.live[point{before: i}] = r.live[pointAt(i.block, before)]
	}
}

// splitting is told of the edge out of a new, empty block.
func (r *registerState) splitting(out *Edge) {
	if r.live != nil {
		r.live[point{end: out.from}] = r.live[pointAt(out.to, out.to.first)]
	}
}
