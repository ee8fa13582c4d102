package licm

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// maxGuard is the most instructions in a test that is worth copying.
const maxGuard = 100

// worthwhile drops the moves that save nothing, unless one that does needs their result.
func worthwhile(e *pass.Editor, p plan) []move {
	needed := map[*ir.Value]bool{}
	var kept []move
	for _, m := range slices.Backward(p.moves) {
		i := m.instr
		switch {
		case needed[i.Result()]:
		case i.Op() == ir.Copy && (i.Arg(0).Kind() != ir.Addr || i.Arg(0).IsConst()):
			continue
		case !loopkit.All.Get(e) && !p.pays(m):
			if i.ID() != 0 && i.Op() != ir.Copy {
				loopkit.Notef(e, i, "%v not hoisted: it would not pay", i.Op())
			}
			continue
		}
		kept = append(kept, m)
		for reg := range i.Regs() {
			needed[reg] = true
		}
	}
	slices.Reverse(kept)
	return kept
}

// pays judges one move. When GCC optimises, it moves cheap instructions itself, and
// later, when it can tell whether a register is free for the result. Only a division
// is slow enough to pay even if its result has to be kept on the stack.
func (p plan) pays(m move) bool {
	i := m.instr
	fn := i.Block().Func()
	if m.when == onceEntered && (fn.OptimizedForSize() || p.guardSize > maxGuard) {
		return false
	}
	if !fn.Optimized() {
		return true
	}
	return (i.Op() == ir.Div || i.Op() == ir.Rem) && loopkit.SkipCopies(i.Arg(1)).Kind() == ir.Reg
}
