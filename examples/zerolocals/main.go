// Command zerolocals is a pass that sets each local to zero whenever its life starts, as the kernel's
// structleak does. Unlike -ftrivial-auto-var-init, it also covers one whose declaration a switch jumps past.
package main

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

// ZeroLocals is the pass.
var ZeroLocals = &pass.Pass{
	Name: "zero-locals", Doc: "set each local to zero whenever its life starts",
	Asks: true, Attributes: []string{"uninitialized"}, Rewrite: rewrite,
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	lives, err := e.Lives(fn)
	if err != nil || instrument.Skip(e, fn) {
		return err
	}
	for _, life := range lives {
		if slices.Contains(life.Attributes, "uninitialized") {
			instrument.Decline(e, "uninitialized")
		} else if err := zero(e, life); err != nil {
			instrument.Decline(e, "a jump that no code can be put on")
		} else if life.Partial {
			instrument.Decline(e, "later lives in OpenMP code")
		}
	}
	// A C++ constructor starts by telling GCC that its object holds nothing, which would undo the zeroing.
	for clobber := range fn.InstrsOf(ir.Clobber) {
		if !clobber.EndsLife() {
			e.Delete(clobber)
		}
	}
	for call := range fn.InstrsOf(ir.Call) {
		if call.IsVariableArray() {
			if b, err := e.After(call); err == nil && instrument.CanCall(e, b) {
				b.Builtin("memset", call.Result(), e.Zero(e.CIntType()), call.Arg(0))
			}
		}
	}
	return nil
}

func zero(e *pass.Editor, life pass.Life) error {
	var zeros []*ir.Value
	for _, start := range life.Starts {
		b, err := e.AtLifeStart(start)
		switch size, _ := life.Type.Size(); {
		case err != nil:
			return err
		case life.Place == nil && life.Type.IsScalar():
			zeros = append(zeros, b.Copy(e.Zero(life.Type)))
		case life.Place == nil || !life.Place.HasAddress():
			instrument.Decline(e, "a complex number or vector in registers")
		case instrument.CanCall(e, b):
			b.Builtin("memset", e.AddrOf(life.Place), e.Zero(e.CIntType()), e.Int(e.SizeType(), size))
		}
	}
	// Each zero is one more assignment to the variable, which the reads that follow it must see.
	for _, reg := range life.Regs {
		if err := e.RepairSSA(reg, zeros...); err != nil {
			return err
		}
	}
	return nil
}

func main() { pass.Serve(ZeroLocals) }
