package callgraph

// This file reports recursion across files.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func reportCycles(b *pass.Build, g *graph) {
	report := map[string]func(ir.Pos, string, ...any){"warning": b.Warnf, "error": b.Errorf}[recursion.Get(b)]
	for _, c := range g.cycles {
		if c.AcrossFiles && report != nil {
			path := c.example()
			report(ir.Pos(path[0].place), "recursion across files: %s", c.describe(path))
		}
	}
}

// describe is the text of one finding: notes would each count as another.
func (c *cycle) describe(path []*call) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s reaches itself in %d calls", path[0].Caller.Name, len(path))
	if len(path) < len(c.Functions) {
		fmt.Fprintf(&text, ", among %d functions that reach each other", len(c.Functions))
	}
	for _, step := range path {
		fmt.Fprintf(&text, "\n  %v: %s calls %s", ir.Pos(step.place), step.Caller.Name, step.Callee.Name)
	}
	return text.String()
}

// example returns a shortest way round a cycle across files, from a call that leaves a unit.
func (c *cycle) example() []*call {
	first := c.crossing()
	reachedBy := map[ref]*call{first.Callee: first}
	for queue := []ref{first.Callee}; len(queue) > 0; queue = queue[1:] {
		for _, next := range c.calls[queue[0].function] {
			if reachedBy[next.Callee] == nil {
				reachedBy[next.Callee], queue = next, append(queue, next.Callee)
			}
		}
	}
	var path []*call
	for at := first.Caller; at != first.Callee; at = reachedBy[at].Caller {
		path = append(path, reachedBy[at])
	}
	path = append(path, first)
	slices.Reverse(path)
	return path
}

// crossing prefers a call that leaves its unit from each copy of the caller,
// since the way round from another may stay in one unit.
func (c *cycle) crossing() (found *call) {
	for _, f := range c.Functions {
		for _, out := range c.calls[f.function] {
			stays := func(unit int) bool { return has(out.Callee.units, unit) }
			if !slices.ContainsFunc(f.units, stays) {
				return out
			}
			if found == nil && slices.ContainsFunc(f.units, func(unit int) bool { return !stays(unit) }) {
				found = out
			}
		}
	}
	return found
}
