package dropreturns

import "github.com/gimbal-gcc/gimbal/ir"

// isPure reports whether an instruction does nothing but set a register. Arithmetic
// that may trap does more: under -ftrapv it aborts, and on floats it raises flags.
func isPure(i *ir.Instr) bool {
	return i.Result() != nil && i.Result().Kind() == ir.Reg && i.Op() != ir.Asm &&
		!i.HasSideEffects() && !i.Writes() && !i.MayThrow() && !i.EndsBlock() && !i.IsUnique() && !i.MustTail() &&
		(!i.MayTrap() || i.Op() == ir.Load)
}

// liveRegs returns the registers that a function's effects depend on, and its result if it returns one.
func liveRegs(fn *ir.Func, returns bool) map[*ir.Value]bool {
	var work []*ir.Instr
	for i := range fn.Instrs() {
		if !isPure(i) && (returns || i.Op() != ir.Return) {
			work = append(work, i)
		}
	}
	live := map[*ir.Value]bool{}
	for n := 0; n < len(work); n++ {
		for reg := range work[n].Regs() {
			if !live[reg] && reg.Def() != nil {
				live[reg], work = true, append(work, reg.Def())
			}
		}
	}
	return live
}

func inputs(i *ir.Instr) []*ir.Instr {
	var defs []*ir.Instr
	for reg := range i.Regs() {
		if reg.Def() != nil {
			defs = append(defs, reg.Def())
		}
	}
	return defs
}

// sweep deletes the dead instructions in work, and the dead code that feeds or uses
// them. Other dead code stays, since at -O0 a debugger shows it.
func sweep(e *ir.Editor, fn *ir.Func, work []*ir.Instr) {
	live := liveRegs(fn, true)
	for n := 0; n < len(work); n++ {
		if i := work[n]; i.Block() != nil && isPure(i) && !live[i.Result()] {
			work = append(append(work, inputs(i)...), i.Result().Uses()...)
			e.Delete(i)
		}
	}
}
