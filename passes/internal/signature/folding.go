package signature

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// asksForConstants reports whether what a function means, or whether it compiles at all, depends on
// what GCC knows to be constant there. Unlike [ir.Func.MustFold], it also holds where to know
// more would do harm, as a clone for a constant may.
func (u *Unit) asksForConstants(fn *ir.Func) bool { return u.hasCall(fn, isQuestion, u.asking) }

func isQuestion(call *ir.Instr) bool {
	g := call.Callee()
	return g != nil && (g.HasAttribute("error") || g.HasAttribute("warning") ||
		slices.Contains([]string{"__builtin_constant_p", "__builtin_object_size", "__builtin_dynamic_object_size"}, g.Name()))
}

// MayLoseMember reports whether a caller may ask for the size of what a function returns, as
// _FORTIFY_SOURCE does. GCC folds a constant address in the function to a base and an offset before
// it inlines that, and then no longer knows which member it was.
func (u *Unit) MayLoseMember(fn *ir.Func) bool {
	return fn.Optimized() && fn.Type().Elem().Kind() == ir.PointerType && !fn.HasAttribute("noinline") &&
		slices.ContainsFunc(u.CallsOf(fn), func(call *ir.Instr) bool { return u.asksForConstants(call.Block().Func()) })
}

// MustStaySingle reports whether two copies of a function could break the link. They could if it
// has the only call to another, which GCC inlines for that reason, and an assertion there then folds.
func (u *Unit) MustStaySingle(fn *ir.Func) bool {
	for call := range fn.InstrsOf(ir.Call) {
		if callee := u.Body(call.Callee()); fn.Optimized() && u.IsInlined(callee) && u.IsCalledOnce(callee) && u.hasCall(callee, mayBeAssertion, u.asserting) {
			return true
		}
	}
	return false
}

// mayBeAssertion reports whether a call looks like one to a function that is left undefined on purpose.
func mayBeAssertion(call *ir.Instr) bool {
	g := call.Callee()
	return g != nil && !g.Is(ir.Defined|ir.System|ir.Builtin) && call.Result() == nil &&
		!slices.ContainsFunc(call.Args(), func(arg *ir.Value) bool { return !arg.IsConst() }) && call.Block() != call.Block().Func().Entry()
}

// hasCall reports whether a function, or what GCC is likely to inline into it, has a call that is picked.
func (u *Unit) hasCall(fn *ir.Func, picked func(*ir.Instr) bool, known map[*ir.Func]bool) bool {
	if has, seen := known[fn]; seen {
		return has
	}
	known[fn] = false // the answer for functions that call each other
	for call := range fn.InstrsOf(ir.Call) {
		if callee := u.Body(call.Callee()); picked(call) || u.IsInlined(callee) && u.hasCall(callee, picked, known) {
			known[fn] = true
			break
		}
	}
	return known[fn]
}
