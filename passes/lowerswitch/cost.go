package lowerswitch

import "github.com/gimbal-gcc/gimbal/ir"

// tableIsFaster reports whether the program would lose by the lowering.
//
// A jump table takes about as many instructions as three levels of comparisons, so a
// small switch loses nothing by itself. But in a loop GCC also threads jumps through a
// switch and hoists its test, and a function that is inlined may end up in a loop.
func (l *lowering) tableIsFaster() bool {
	const fewArms = 8
	b := l.sw.Block()
	if !b.Func().Optimized() || !hasDenseRun(l.arms) {
		return false
	}
	mayBeInlined := !b.Func().Is(ir.Public) || b.Func().Is(ir.Inline)
	return len(l.arms) > fewArms || mayBeInlined || b.Loop() != nil
}

// hasDenseRun reports whether some arms lie so close together that GCC could choose
// among them in one step, by a jump table, a table of results or a bit test.
func hasDenseRun(arms []arm) bool {
	const run, width = 4, 64
	for n := run - 1; n < len(arms); n++ {
		if arms[n].low.Cmp(plus(arms[n-run+1].high, width)) < 0 {
			return true
		}
	}
	return false
}
