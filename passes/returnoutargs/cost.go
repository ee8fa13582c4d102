package returnoutargs

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// checkPays returns why it would not pay to return o too. It pays if the values
// come back in registers, and stay there.
func (p *plan) checkPays(u *signature.Unit, o *out) error {
	if u.Eager(p.fn) {
		return nil
	}
	if slices.ContainsFunc(p.calls, func(call *ir.Instr) bool { return !u.LeavesMemory(call, o.index) }) {
		return errors.New("a caller would store it all the same")
	}
	results := len(o.slots)
	for _, other := range p.outs {
		results += len(other.slots)
	}
	if p.fn.Type().Elem().Kind() != ir.VoidType {
		results++
	}
	// A 64-bit ABI returns a small struct in two registers, and a 32-bit one in memory.
	if results > u.Param(p.fn, o.index).Type().Bits()/32 {
		return errors.New("the results would not fit in registers")
	}
	return nil
}
