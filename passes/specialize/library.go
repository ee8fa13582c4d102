package specialize

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// changesLibraryCall reports whether a constant for v could have GCC call another function
// of the C library, as puts in the place of printf. A small library may lack that one.
func (s specializer) changesLibraryCall(fn *ir.Func, v *ir.Value) bool {
	if s.library[fn] == nil {
		s.library[fn] = map[*ir.Value]bool{} // the answer for functions that call each other
		s.library[fn] = s.libraryArgs(fn)
	}
	return s.library[fn][v]
}

func (s specializer) libraryArgs(fn *ir.Func) map[*ir.Value]bool {
	found := map[*ir.Value]bool{}
	for call := range fn.InstrsOf(ir.Call) {
		g, callee := call.Callee(), s.Body(call.Callee())
		var params []*ir.Value
		if callee != nil {
			params = callee.Params()
		}
		for n, arg := range call.Args() {
			if isReplaceable(g) && (arg.Type().Kind() == ir.PointerType || !g.Type().IsVariadic()) ||
				n < len(params) && s.changesLibraryCall(callee, params[n]) {
				for ; arg != nil && !found[arg]; arg = convertedFrom(arg) {
					found[arg] = true
				}
			}
		}
	}
	return found
}

func isReplaceable(g *ir.Global) bool {
	return g != nil && g.Is(ir.Builtin) && slices.ContainsFunc(
		[]string{"printf", "fputs", "fwrite", "strcpy", "stpcpy", "strncpy", "strcat", "strncat", "strstr", "strpbrk", "strcspn", "strrchr", "strndup", "realloc", "pow"},
		func(part string) bool { return strings.Contains(g.Name(), part) })
}

func convertedFrom(v *ir.Value) *ir.Value {
	if def := v.Def(); def != nil && (def.Op() == ir.Copy || def.Op() == ir.Convert) {
		return def.Arg(0)
	}
	return nil
}
