// Package instrument has what every pass needs that adds code to a program: which functions to
// leave alone, where a call may stand, and how to say what was declined.
//
//	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
//		if instrument.Skip(e, fn, "no_instrument_function") {
//			return nil
//		}
//		for store := range fn.InstrsOf(ir.Store) {
//			if b := e.Before(store); instrument.CanCall(e, b) {
//				b.Call(hook, instrument.Where(e, fn, instrument.PosOf(store)))
//			}
//		}
//		return nil
//	}
package instrument

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Decline counts something that a pass leaves as it is. gimbal prints the sum for each reason after the build.
func Decline(e *pass.Editor, why string) { e.Count("declined: "+why, 1) }

// Untouchable reports whether no pass should change fn, and declines it if so. A naked function has
// no frame, and an ifunc resolver runs before the program is ready for any new code.
func Untouchable(e *pass.Editor, fn *ir.Func) bool {
	switch {
	case fn.Is(ir.Naked):
		Decline(e, "naked function")
	case fn.Is(ir.IfuncResolver):
		Decline(e, "ifunc resolver")
	default:
		return false
	}
	return true
}

// Skip reports whether a pass should add no calls to fn, and declines it if so: it is [Untouchable],
// has one of the attributes with which the source opts out, or [ir.Func.MustFold].
func Skip(e *pass.Editor, fn *ir.Func, optOuts ...string) bool {
	switch n := slices.IndexFunc(optOuts, fn.HasAttribute); {
	case Untouchable(e, fn):
	case n >= 0:
		Decline(e, optOuts[n])
	case fn.MustFold():
		Decline(e, "function that must fold to a constant")
	default:
		return false
	}
	return true
}

// CanCall is [ir.Builder.CanCall], but also declines the place if the answer is no.
func CanCall(e *pass.Editor, b *ir.Builder) bool {
	if !b.CanCall() {
		Decline(e, LiveRegister)
		return false
	}
	return true
}

// LiveRegister is why a pass leaves alone a place where [ir.Builder.CanCall] is false.
const LiveRegister = "a register variable is live"

// Where returns a C string such as "list.c:12:5 in append".
func Where(e *pass.Editor, fn *ir.Func, pos ir.Pos) *ir.Value {
	pos.File = fn.Unit().MappedName(pos.File)
	return e.CString(fmt.Sprintf("%v in %s", pos, fn.Name()))
}

// PosOf returns an instruction's place in the source. For one that has none,
// such as a phi, it is the first in its block, or else the function's.
func PosOf(i *ir.Instr) ir.Pos {
	if i.Pos().Line != 0 {
		return i.Pos()
	}
	for _, other := range i.Block().Instrs() {
		if other.Pos().Line != 0 {
			return other.Pos()
		}
	}
	return i.Block().Func().Pos()
}

// TailPaths returns the musttail calls and all that runs between them and the
// return. No code can follow any of these.
func TailPaths(fn *ir.Func) map[*ir.Instr]bool {
	path := map[*ir.Instr]bool{}
	for call := range fn.InstrsOf(ir.Call) {
		if call.MustTail() {
			for _, i := range call.Block().Instrs() {
				path[i] = path[i] || i == call || call.Dominates(i)
			}
		}
	}
	for b := range TailBlocks(fn) {
		for _, i := range append(b.Phis(), b.Instrs()...) {
			path[i] = true
		}
	}
	return path
}

// TailBlocks returns the blocks between a musttail call's own and the return. They can take no code at all.
func TailBlocks(fn *ir.Func) map[*ir.Block]bool {
	blocks := map[*ir.Block]bool{}
	for call := range fn.InstrsOf(ir.Call) {
		for next := call.Block().Succ(ir.Next); call.MustTail() && next != nil && !blocks[next.To()]; next = next.To().Succ(ir.Next) {
			blocks[next.To()] = true
		}
	}
	return blocks
}

// IsDispatcher reports whether b is the block through which GCC draws the edges
// from calls to setjmp and to non-local labels. It never runs.
func IsDispatcher(b *ir.Block) bool {
	last := b.Terminator()
	return last != nil && last.Op() == ir.Call && last.Name() == "ABNORMAL_DISPATCHER"
}
