package promoteargs

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// mayBeUnset reports whether a call may come before its caller has set a scalar of type t,
// offset bytes into argument n. To load that would do no harm, but GCC would warn of it.
func mayBeUnset(u *signature.Unit, call *ir.Instr, n int, offset int64, t *ir.Type) bool {
	at := ir.Trace(call.Arg(n))
	if at.Base.Kind() != ir.Local || at.Base.IsParam() {
		return false
	}
	start, setters := at.Offset+offset, map[*ir.Instr]bool{}
	size, _ := t.Size()
	for _, use := range u.Uses(call.Block().Func(), at.Base) {
		written, _ := use.Value.Type().Size()
		covers := !signature.IsExact(at) || !use.Exact || use.Offset <= start && start+size <= use.Offset+written
		if use.Kind == signature.Pass && use.Instr.Callee() != call.Callee() || use.Kind == signature.Write && use.Instr.Op() != ir.Clobber && covers {
			setters[use.Instr] = true
		}
	}
	seen := map[*ir.Block]bool{}
	var reachesEntry func(*ir.Block, []*ir.Instr) bool
	reachesEntry = func(b *ir.Block, instrs []*ir.Instr) bool {
		if slices.ContainsFunc(instrs, func(i *ir.Instr) bool { return setters[i] }) {
			return false
		}
		return len(b.Preds()) == 0 || slices.ContainsFunc(b.Preds(), func(e *ir.Edge) bool {
			first := !seen[e.From()]
			seen[e.From()] = true
			return first && reachesEntry(e.From(), e.From().Instrs())
		})
	}
	instrs := call.Block().Instrs()
	return reachesEntry(call.Block(), instrs[:slices.Index(instrs, call)])
}
