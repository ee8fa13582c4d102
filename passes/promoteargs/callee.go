package promoteargs

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// A callee is a function, with what is worked out once for all of its parameters.
type callee struct {
	*signature.Unit
	fn         *ir.Func
	calls      []*ir.Instr
	late       map[*ir.Instr]bool      // what may run after a write to memory
	firstStops map[*ir.Block]*ir.Instr // the first instruction that may not go on to the next
}

func newCallee(u *signature.Unit, fn *ir.Func) *callee {
	c := &callee{Unit: u, fn: fn, calls: u.CallsOf(fn), firstStops: map[*ir.Block]*ir.Instr{}}
	c.late = signature.Following(fn, func(i *ir.Instr) bool { return u.EffectsOf(i)&signature.Writes != 0 })
	for i := range fn.Instrs() {
		if c.firstStops[i.Block()] == nil && u.EffectsOf(i)&signature.Stops != 0 {
			c.firstStops[i.Block()] = i
		}
	}
	return c
}

func (c *callee) isLate(i *ir.Instr) bool { return c.late[i] }

// surelyReads reports whether every way through the function loads a slot, before it can stop or go round a loop.
func (c *callee) surelyReads(slot *signature.Slot) bool {
	loads, _ := slot.Ends()
	known := map[*ir.Block]bool{}
	var from func(*ir.Block) bool
	from = func(b *ir.Block) bool {
		if sure, seen := known[b]; seen || len(known) > signature.SearchLimit {
			return sure
		}
		known[b] = false
		switch load, stop := loads[b], c.firstStops[b]; {
		case load != nil:
			known[b] = stop == nil || !stop.Dominates(load)
		case stop == nil:
			known[b] = len(b.Succs()) > 0 && !slices.ContainsFunc(b.Succs(), func(e *ir.Edge) bool { return !from(e.To()) })
		}
		return known[b]
	}
	return from(c.fn.Entry())
}
