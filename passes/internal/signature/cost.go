package signature

import (
	"errors"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// All is the option that turns a pass's cost model off.
var All = pass.Bool("all", false, "make every change that is safe, whether or not it pays")

// The sizes up to which GCC is taken to inline a function. Its own limits at -O2 are 15
// and 70, but it measures after optimising, and allows more where it expects a gain.
const (
	inlinedSize         = 40
	inlinedDeclaredSize = 100
)

// Eager reports whether fn is to be changed wherever that is safe: with [All], or at
// -O0, where GCC does none of this itself.
func (u *Unit) Eager(fn *ir.Func) bool { return All.Get(u.Context) || !fn.Optimized() }

// checkCallsCost returns why no change to the way that fn is called could pay.
func (u *Unit) checkCallsCost(fn *ir.Func) error {
	switch {
	case u.Eager(fn):
	case fn.OptimizedForSize():
		return errors.New("it is optimised for size")
	case u.IsInlined(fn):
		return errors.New("GCC is likely to inline it")
	}
	return nil
}

// IsInlined reports whether GCC is likely to inline a function at its calls.
func (u *Unit) IsInlined(fn *ir.Func) bool { return u.isInlinedWithin(fn, 100) }

// CheckNeverInlined returns an error if fn is near enough to GCC's limits that it may be inlined
// in part, or at some calls. To lose that would cost more than a load or a store saves.
func (u *Unit) CheckNeverInlined(fn *ir.Func) error {
	if u.isInlinedWithin(fn, 150) {
		return errors.New("GCC may inline the function")
	}
	return nil
}

// isInlinedWithin is IsInlined, for some percentage of the limits.
func (u *Unit) isInlinedWithin(fn *ir.Func, percent int) bool {
	switch {
	case fn == nil || fn.HasAttribute("noinline") || fn.IsInterposable() || fn.Type().IsVariadic():
		return false
	case fn.HasAttribute("always_inline") || u.IsCalledOnce(fn):
		return true
	case fn.Is(ir.Inline):
		return u.Size(fn) <= inlinedDeclaredSize*percent/100
	}
	return u.Size(fn) <= inlinedSize*percent/100
}

// IsCalledOnce reports whether a function had just one call when the pass began.
func (u *Unit) IsCalledOnce(fn *ir.Func) bool { return fn.AllCallsKnown() && u.callCounts[fn] == 1 }

// maxSize keeps the sizes of functions that are inlined into each other from overflow.
const maxSize = 1 << 24

// Size estimates how many machine instructions a function takes, with what is inlined into it.
func (u *Unit) Size(fn *ir.Func) int {
	size, known := u.sizes[fn]
	if !known {
		u.sizes[fn] = inlinedDeclaredSize + 1 // the answer for functions that call each other
		for i := range fn.Instrs() {
			size = min(size+u.SizeOf(i), maxSize)
		}
		u.sizes[fn] = size
	}
	return size
}

// SizeOf is like Size, for one instruction.
func (u *Unit) SizeOf(i *ir.Instr) int {
	switch i.Op() {
	case ir.Phi, ir.Copy, ir.Convert, ir.Clobber:
		return 0
	case ir.If:
		return 2
	case ir.Switch:
		return 2 + 2*len(i.Cases())
	case ir.Call:
		if callee := u.Body(i.Callee()); callee != i.Block().Func() && u.IsInlined(callee) {
			return u.Size(callee)
		}
		return 1 + len(i.Args())
	}
	return 1
}

// LeavesMemory reports whether the local that a call passes as argument n could live
// in registers, were it not for the calls to this function.
func (u *Unit) LeavesMemory(call *ir.Instr, n int) bool {
	root := u.Trace(call.Arg(n)).Base
	if root.Kind() != ir.Local {
		return false
	}
	callee, known := u.onlyCallees[root]
	if !known {
		callee = onlyCallee(u.Uses(call.Block().Func(), root))
		u.onlyCallees[root] = callee
	}
	return callee == call.Callee()
}

// onlyCallee returns the one function that gets an object's address, if all else
// accesses it at fixed offsets.
func onlyCallee(uses []Use) (callee *ir.Global) {
	for _, use := range uses {
		switch {
		case !use.Exact || use.Kind == Compare || use.Kind == Escape:
			return nil
		case use.Kind != Pass:
		case use.Instr.Callee() == nil || callee != nil && callee != use.Instr.Callee():
			return nil
		default:
			callee = use.Instr.Callee()
		}
	}
	return callee
}
