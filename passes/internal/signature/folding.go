package signature

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// needsFolding reports whether what a function means, or whether it compiles at all, depends
// on what GCC knows to be constant there. A clone changes that, and so does a second call to
// a callee that GCC had inlined for having one.
func (u *Unit) needsFolding(fn *ir.Func) bool {
	needs, known := u.folding[fn]
	if known {
		return needs
	}
	u.folding[fn] = false // the answer for functions that call each other
	for i := range fn.InstrsOf(ir.Asm, ir.Call) {
		callee := u.Body(i.Callee())
		if asksForConstants(i) || u.IsInlined(callee) && u.needsFolding(callee) {
			u.folding[fn] = true
			return true
		}
	}
	return false
}

func asksForConstants(i *ir.Instr) bool {
	if i.Op() == ir.Asm {
		// Its constraints are not known, and "i" takes only a constant.
		return slices.ContainsFunc(i.Args(), func(arg *ir.Value) bool { return arg.Kind() == ir.Reg })
	}
	g := i.Callee()
	return g != nil && (g.HasAttribute("error") || g.HasAttribute("warning") ||
		slices.Contains([]string{"__builtin_constant_p", "__builtin_object_size", "__builtin_dynamic_object_size"}, g.Name()))
}
