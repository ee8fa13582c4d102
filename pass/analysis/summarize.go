package analysis

import (
	"math"
	"slices"
)

// Components returns the strongly connected components of the graph that the nodes reach,
// each after all that it leads to. It is Tarjan's algorithm.
func Components[N comparable](nodes []N, next func(N) []N) (components [][]N) {
	type frame struct {
		node  N
		depth int
		left  []N
	}
	low := make(map[N]int, len(nodes)) // a depth from 1 while on the stack
	var stack []N
	var frames []frame
	enter := func(n N) {
		stack = append(stack, n)
		low[n], frames = len(stack), append(frames, frame{n, len(stack), next(n)})
	}
	for _, start := range nodes {
		if low[start] == 0 {
			enter(start)
		}
		for len(frames) > 0 {
			f := &frames[len(frames)-1]
			switch {
			case len(f.left) > 0 && low[f.left[0]] == 0:
				enter(f.left[0])
			case len(f.left) > 0:
				low[f.node], f.left = min(low[f.node], low[f.left[0]]), f.left[1:]
			default:
				if low[f.node] == f.depth {
					members := slices.Clone(stack[f.depth-1:])
					slices.Reverse(members) // callees first, as far as a cycle allows
					for _, n := range members {
						low[n] = math.MaxInt
					}
					stack, components = stack[:f.depth-1], append(components, members)
				}
				frames = frames[:len(frames)-1]
			}
		}
	}
	return components
}

// Summarize computes a summary of each function, callees first. N is usually a [*Func], and
// callees its method of that name.
//
// summarize finds the callees' summaries in known, which it must not change. Within a cycle of
// calls some are missing at first, and it is called again whenever one is new or has changed. So
// it should report nothing itself, and summaries must not go on changing for ever.
func Summarize[N comparable, S any](funcs []N, callees func(N) []N, summarize func(f N, known map[N]S) S, equal func(a, b S) bool) map[N]S {
	known := make(map[N]S, len(funcs))
	for _, queue := range Components(funcs, callees) {
		queued, callers := map[N]bool{}, map[N][]N{}
		for _, f := range queue {
			queued[f] = true
		}
		for _, f := range queue {
			for _, callee := range callees(f) {
				if queued[callee] {
					callers[callee] = append(callers[callee], f)
				}
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			queued[f] = false
			old, had := known[f]
			known[f] = summarize(f, known)
			if had && equal(old, known[f]) {
				continue
			}
			for _, caller := range callers[f] {
				if !queued[caller] {
					queued[caller], queue = true, append(queue, caller)
				}
			}
		}
	}
	return known
}
