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
	var results []*ir.Type
	for _, each := range append(slices.Clone(p.outs), o) {
		for _, slot := range each.slots {
			results = append(results, slot.Type)
		}
	}
	if own := p.fn.Type().Elem(); own.Kind() != ir.VoidType {
		results = append(results, own)
	}
	// A 64-bit ABI returns a small struct in two registers, and a 32-bit one in memory.
	if len(results) > u.Param(p.fn, o.index).Type().Bits()/32 {
		return errors.New("the results would not fit in registers")
	}
	if len(results) == 2 && max(results[0].Bits(), results[1].Bits()) < 64 {
		return errors.New("the results would be packed into one register, which costs more than a store")
	}
	return u.CheckNeverInlined(p.fn)
}
