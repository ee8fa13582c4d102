package burstloads

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A prefetch pays only for data that is in no cache, which a compiler cannot know.
// Anywhere else it costs code and instructions. So by default requests go only where
// that is likeliest, and where they weigh least against the loop's own work.
const (
	// leastBytes is the shortest range that is worth a request. The processor's own
	// look-ahead covers a few cache lines.
	leastBytes = 256
	// leastStep keeps out loops over text, which is mostly short, and slow enough
	// for the processor to keep up.
	leastStep = 4
)

// isEager reports whether every read is to be announced. A user's hook may need them all.
func isEager(e *pass.Editor) bool { return loopkit.All.Get(e) || hook.IsUsers(e) }

// whyNotWorthwhile returns why a loop is to get no requests, or "". The function has so many loops.
func whyNotWorthwhile(fn *ir.Func, l *ir.Loop, loops int) string {
	switch {
	case fn.OptimizedForSize():
		return "the function is optimised for size"
	case l.Parent() != nil:
		return "the loop is inside another"
	case fn.HasAttribute("hot"):
		return ""
	case loops > 1:
		return "the function has other loops, and is not marked hot"
	case !fn.Is(ir.Public) || fn.Is(ir.Inline):
		return "the function is likely to be inlined, and is not marked hot"
	}
	return ""
}

// leastTrips returns how often a loop must go round for a request to be made.
func (l *loop) leastTrips(r request) uint64 {
	switch {
	case !l.eager:
		return uint64((leastBytes-1)/r.step() + 1)
	case r.afterTest:
		return 1
	}
	return 0
}
