// Package callgraph has a pass that writes the call graph of a whole build.
package callgraph

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var (
	jsonFile  = pass.Output("json", "callgraph.json", "where to write the graph as JSON; empty for nowhere").GatherOnly()
	dotFile   = pass.Output("dot", "callgraph.dot", "where to write it for Graphviz; empty for nowhere").GatherOnly()
	recursion = pass.Choice("recursion", []string{"warning", "error", "ignore"}, "what to make of recursion across files").GatherOnly()
	root      = pass.List("root", nil, "write only what these functions reach, as in main+sys_*").GatherOnly()
	depth     = pass.Int("depth", -1, "write only what is at most so many calls from a root; negative for no limit").GatherOnly()
	system    = pass.Bool("system", true, "include the functions of system headers").GatherOnly()
)

// Pass is callgraph.
var Pass = &pass.Pass{
	Name: "callgraph",
	Doc: `write the whole build's call graph as JSON and DOT, and report recursion across files

A call is resolved within the programs that its unit is linked into. The copies of
a function are one if they call the same functions, and aliases are followed. Calls
through pointers are listed, and the functions whose address is taken are marked,
but no edge joins the two.`,
	Options: []pass.Option{jsonFile, dotFile, recursion, root, depth, system},
	RunUnit: func(c *pass.Context, m *ir.Module) error {
		fact, err := pack(summarize(m))
		c.Emit(fact)
		return err
	},
	Gather: gather,
}

func gather(b *pass.Build) error {
	programs := newLayout(b.Programs())
	units, err := readUnits(b, programs)
	if err != nil {
		return err
	}
	g := assemble(link(units, programs), programs)
	g.complete = !b.Incomplete()
	g.findCycles()
	reportCycles(b, g)
	if !narrow(b, g) {
		return nil
	}
	count(b, g)
	if dotFile.Get(b) != "" {
		b.WriteFile(dotFile, g.dot())
	}
	if jsonFile.Get(b) == "" {
		return nil
	}
	data, err := g.json()
	b.WriteFile(jsonFile, data)
	return err
}

// narrow leaves the part of the graph that the options ask for. It reports false if no root matches.
func narrow(b *pass.Build, g *graph) bool {
	if !system.Get(b) {
		g.hideSystem()
	}
	var roots []*function
	for _, glob := range root.Get(b) {
		found, err := g.matching(glob)
		if err != nil {
			b.Errorf(ir.Pos{}, "%v", err)
		}
		roots = append(roots, found...)
	}
	switch {
	case roots != nil:
		g.keepReached(roots, depth.Get(b))
	case len(root.Get(b)) > 0:
		return false
	case depth.Get(b) >= 0:
		g.keepReached(g.uncalled(), depth.Get(b))
	}
	g.trimCycles()
	return true
}

func count(b *pass.Build, g *graph) {
	calls, indirect := 0, 0
	for _, f := range g.functions {
		calls, indirect = calls+len(f.calls), indirect+len(f.indirect)
	}
	b.Count("functions", len(g.functions))
	b.Count("calls", calls)
	b.Count("indirect calls", indirect)
	b.Count("cycles", len(g.cycles))
}
