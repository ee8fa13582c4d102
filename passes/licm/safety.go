package licm

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A certainty says when an instruction is sure to run, before anything can be seen to happen.
type certainty int

const (
	maybe       certainty = iota
	onceEntered           // if the test at the loop's top lets the body run
	always                // if the loop is reached
)

// certainties follows an iteration for as long as it can neither leave, go
// round, nor have an effect. A block is sure to run if all ways so far lead to it.
func certainties(l *ir.Loop, top *ir.Edge) map[*ir.Instr]certainty {
	sure, level := map[*ir.Instr]certainty{}, always
	ahead, passed := map[*ir.Block]bool{}, map[*ir.Block]bool{}
	for _, b := range l.Blocks() {
		delete(ahead, b)
		passed[b] = true
		for _, i := range b.Instrs() {
			if mayNotComplete(i) {
				return sure
			}
			if len(ahead) == 0 {
				sure[i] = level
			}
		}
		for _, edge := range b.Succs() {
			switch {
			case edge == top:
				level = onceEntered
			case !l.Contains(edge.To()) || passed[edge.To()]:
				return sure
			default:
				ahead[edge.To()] = true
			}
		}
	}
	return sure
}

func mayNotComplete(i *ir.Instr) bool {
	return i.Op() == ir.Call || i.Op() == ir.Asm || i.HasSideEffects() || i.MayThrow()
}

// topExit returns the edge by which the header leaves the loop, if the header
// can run once more without anyone noticing.
func topExit(l *ir.Loop) *ir.Edge {
	header := l.Header()
	if test := header.Terminator(); test == nil || test.Op() != ir.If || !header.CanClone() ||
		slices.ContainsFunc(header.Instrs(), func(i *ir.Instr) bool { return i.Writes() || mayNotComplete(i) }) {
		return nil
	}
	for _, edge := range header.Succs() {
		if !l.Contains(edge.To()) {
			return edge
		}
	}
	return nil
}

func usesFloatEnvironment(i *ir.Instr) bool {
	return i.Op() != ir.Load && i.Op() != ir.Copy && (i.Type().Kind() == ir.FloatType || i.Arg(0).Type().Kind() == ir.FloatType)
}

// checkSpeculation returns the reason, if any, why i must not run where the source would not run it.
func (p *planner) checkSpeculation(i *ir.Instr) error {
	isDivision := i.Op() == ir.Div || i.Op() == ir.Rem
	switch {
	case !isHarmless(i) || slices.ContainsFunc(slices.Collect(i.Regs()), p.undefined.Has):
		return errors.New("it is not sure to run")
	case i.Op() == ir.Load && i.Block().Func().Sanitized():
		return errors.New("it is not sure to run, and a sanitizer would see it")
	case i.Op() == ir.Load && i.Arg(0).Base().Global().Is(ir.ThreadLocal), isDivision && i.Type().Bits() > p.wordBits:
		return errors.New("it is not sure to run, and may need a call")
	case p.needsConstants || p.tested.ReadBy(i) || p.inlined && p.decided:
		// What GCC knows behind a branch may fold the value, bound it, or show that it is initialised.
		return errors.New("it is not sure to run, and GCC may know more of it where it is")
	}
	return nil
}

// isHarmless reports whether i is defined whatever its operands are, once
// [loopkit.MakeWrap] has seen to its overflow.
func isHarmless(i *ir.Instr) bool {
	if i.MayTrap() || usesFloatEnvironment(i) {
		return false
	}
	switch i.Op() {
	case ir.Load:
		// GCC's word that a load cannot trap may hold only where the load is.
		return i.Arg(0).Base().Kind() == ir.GlobalRef && !hasRegs(i.Arg(0))
	case ir.Copy:
		return i.Arg(0).Kind() == ir.Reg || i.Arg(0).IsConst()
	case ir.Add, ir.Sub, ir.Mul:
		return !loopkit.MayOverflow(i) || loopkit.HasUnsigned(i.Type())
	case ir.Neg:
		return i.Type().IsUnsigned()
	case ir.Shl, ir.Shr:
		by, constant := ir.Uint(i.Arg(1))
		return constant && by < uint64(i.Type().Bits())
	case ir.Div, ir.Rem:
		by, constant := ir.Uint(i.Arg(1))
		return constant && by > 0
	case ir.Convert, ir.Not, ir.And, ir.Or, ir.Xor, ir.Min, ir.Max, ir.Select:
		return true
	}
	return i.Op().IsComparison()
}

func hasRegs(v *ir.Value) bool { return len(slices.Collect(v.Regs())) > 0 }
