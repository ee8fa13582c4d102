package signature

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// asksForConstants reports whether what a function means, or whether it compiles at all, depends on
// what GCC knows to be constant there. Unlike [ir.Func.MustFold], it also holds where to know
// more would do harm, as a clone for a constant may.
func (u *Unit) asksForConstants(fn *ir.Func) bool {
	asks, known := u.folding[fn]
	if known {
		return asks
	}
	u.folding[fn] = false // the answer for functions that call each other
	for i := range fn.InstrsOf(ir.Call) {
		callee := u.Body(i.Callee())
		if isQuestion(i.Callee()) || u.IsInlined(callee) && u.asksForConstants(callee) {
			u.folding[fn] = true
			return true
		}
	}
	return false
}

func isQuestion(g *ir.Global) bool {
	return g != nil && (g.HasAttribute("error") || g.HasAttribute("warning") ||
		slices.Contains([]string{"__builtin_constant_p", "__builtin_object_size", "__builtin_dynamic_object_size"}, g.Name()))
}
