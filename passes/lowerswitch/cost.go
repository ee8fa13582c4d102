package lowerswitch

// tableIsFaster reports whether the program would lose by the lowering.
// Even a small table wins, since GCC also threads jumps through a switch, and hoists its
// test out of a loop.
func (l *lowering) tableIsFaster() bool {
	return l.sw.Block().Func().Optimized() && hasDenseRun(l.arms)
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
