package promoteargs

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// mayBeUnset reports whether a call may come before its caller has set a scalar of type t,
// offset bytes into argument n. To load that would do no harm, but a checker would report it.
func mayBeUnset(u *signature.Unit, call *ir.Instr, n int, offset int64, t *ir.Type) bool {
	at := u.Trace(call.Arg(n))
	if at.Base.Kind() != ir.Local || at.Base.IsParam() {
		return false
	}
	start, sets := at.Offset+offset, map[*ir.Block]bool{}
	size, _ := t.Size()
	uses := u.Uses(call.Block().Func(), at.Base)
	for _, use := range uses[:min(len(uses), signature.SearchLimit)] {
		written, _ := use.Value.Type().Size()
		covers := !at.Exact || !use.Exact || use.Offset <= start && start+size <= use.Offset+written
		if use.Kind == signature.Pass && use.Instr.Callee() != call.Callee() || use.Kind == signature.Write && use.Instr.Op() != ir.Clobber && covers {
			if use.Instr.Dominates(call) {
				return false
			}
			sets[use.Instr.Block()] = true
		}
	}
	seen := map[*ir.Block]bool{}
	var reachesEntry func(*ir.Block) bool
	reachesEntry = func(b *ir.Block) bool {
		return len(b.Preds()) == 0 || len(seen) > signature.SearchLimit || slices.ContainsFunc(b.Preds(), func(e *ir.Edge) bool {
			first := !seen[e.From()]
			seen[e.From()] = true
			return first && !sets[e.From()] && reachesEntry(e.From())
		})
	}
	return reachesEntry(call.Block())
}
