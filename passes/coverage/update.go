package coverage

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// update adds the code for one edge, whose counter or guard is cell.
//
// On x86-64 that is an asm which does not tell GCC of the memory that it changes, since no code of the
// program reads that. GCC's time for loads and stores grows with the square of their number.
func update(e *pass.Editor, fn *ir.Func, b *ir.Builder, cell *ir.Value) {
	u8, inline := e.UintType(8), fn.Unit().Machine() == "x86_64" && b.CanCall()
	address := ir.AsmOperand{Constraint: "p", Value: e.AddrOf(cell)}
	switch mode := mode.Get(e); {
	case mode == "guard":
		pointer := e.PointerTo(e.FuncType(e.VoidType(), e.PointerTo(e.VoidType())))
		b.Call(b.Load(e.Mark(e.Runtime("__gimbal_cov_guard_hook", pointer), ir.Hidden)), address.Value)
	case mode == "counters" && inline:
		b.Asm("{incb %a0|inc BYTE PTR %a0}", nil, []ir.AsmOperand{address})
	case mode == "counters":
		b.Store(cell, b.Add(b.Load(cell), e.Int(u8, 1)))
	case inline && e.SizeType().Bits() == 64:
		scratch := ir.AsmOperand{Constraint: "=&r", Value: e.NewReg(e.SizeType())}
		b.Asm("{movl %a1, %k0|mov %k0, %a1}\n\t{addq %2, %0|add %0, %2}\n\t"+
			"{addb $1, (%0)|add BYTE PTR [%0], 1}\n\t{adcb $0, (%0)|adc BYTE PTR [%0], 0}",
			[]ir.AsmOperand{scratch}, []ir.AsmOperand{address, {Constraint: "m", Value: aflMap(e)}})
	default:
		counter := b.Deref(b.PtrAdd(b.Load(aflMap(e)), b.Load(cell)), u8, 0)
		next := b.Add(b.Load(counter), e.Int(u8, 1))
		b.Store(counter, b.Add(next, b.Convert(b.Op(ir.Eq, next, e.Zero(u8)), u8)))
	}
}

// aflMap points to AFL++'s counters, where a guard gives the index. It takes zero for an edge that
// was not taken, so a count goes from 255 to 1.
func aflMap(e *pass.Editor) *ir.Value { return e.Extern("__afl_area_ptr", e.PointerTo(e.UintType(8))) }
