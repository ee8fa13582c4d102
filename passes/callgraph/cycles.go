package callgraph

import "slices"

// findCycles finds the strongly connected components, by Tarjan's algorithm.
func (g *graph) findCycles() {
	low := make([]int, len(g.Functions)) // 0 if unvisited; a depth from 1 while on the stack; afterwards more than any depth
	var stack []ref
	var visit func(f *function)
	visit = func(f *function) {
		stack = append(stack, ref{f})
		depth := len(stack)
		low[f.number] = depth
		for _, c := range f.calls {
			if low[c.Callee.number] == 0 {
				visit(c.Callee.function)
			}
			low[f.number] = min(low[f.number], low[c.Callee.number])
		}
		if low[f.number] < depth {
			return
		}
		members := stack[depth-1:]
		stack = stack[:depth-1]
		for _, member := range members {
			low[member.number] = len(low) + 1
		}
		if len(members) > 1 || slices.ContainsFunc(f.calls, func(c call) bool { return c.Callee.function == f }) {
			g.Cycles = append(g.Cycles, newCycle(slices.Clone(members)))
		}
	}
	for _, f := range g.Functions {
		if low[f.number] == 0 {
			visit(f)
		}
	}
	slices.SortFunc(g.Cycles, func(a, b *cycle) int { return a.Functions[0].number - b.Functions[0].number })
}

func newCycle(members []ref) *cycle {
	slices.SortFunc(members, func(a, b ref) int { return a.number - b.number })
	c := &cycle{Functions: members, AcrossFiles: true}
	bodies := map[*unit]int{}
	for _, f := range members {
		f.cycle = c
		for _, u := range f.units {
			if bodies[u]++; bodies[u] == len(members) {
				c.AcrossFiles = false
			}
		}
	}
	return c
}

// example returns a shortest way round a cycle across files, from a call that leaves a unit.
func (c *cycle) example() []call {
	first := c.crossing()
	reachedBy := map[ref]call{first.Callee: first}
	for queue := []ref{first.Callee}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].calls {
			if _, reached := reachedBy[next.Callee]; !reached && next.Callee.cycle == c {
				reachedBy[next.Callee], queue = next, append(queue, next.Callee)
			}
		}
	}
	var path []call
	for at := first.Caller; at != first.Callee; at = reachedBy[at].Caller {
		path = append(path, reachedBy[at])
	}
	path = append(path, first)
	slices.Reverse(path)
	return path
}

func (c *cycle) crossing() call {
	for _, f := range c.Functions {
		for _, out := range f.calls {
			if out.Callee.cycle == c && slices.ContainsFunc(f.units, func(u *unit) bool { return !slices.Contains(out.Callee.units, u) }) {
				return out
			}
		}
	}
	panic("a cycle across files stays in one unit")
}
