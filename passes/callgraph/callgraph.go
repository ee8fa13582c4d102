// Package callgraph has a pass that writes the call graph of a whole build.
package callgraph

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var (
	jsonFile  = pass.Output("json", "callgraph.json", "where to write the graph as JSON; empty for nowhere")
	dotFile   = pass.Output("dot", "callgraph.dot", "where to write it for Graphviz; empty for nowhere")
	recursion = pass.Choice("recursion", []string{"warning", "error", "ignore"}, "what to make of recursion across files")
)

// Pass is callgraph.
var Pass = &pass.Pass{
	Name: "callgraph",
	Doc: `write the whole build's call graph as JSON and DOT, and report recursion across files

Static functions of different units stay apart, the copies of an inline function
are one, and aliases are followed. Calls through pointers are listed, and the
functions whose address is taken are marked, but no edge joins the two.`,
	Options: []pass.Option{jsonFile, dotFile, recursion},
	RunUnit: func(c *pass.Context, m *ir.Module) error {
		fact, err := pack(summarize(m))
		c.Emit(fact)
		return err
	},
	Gather: gather,
}

func gather(b *pass.Build) error {
	var units []*unit
	for origin, fact := range pass.Facts[packed](b) {
		s, err := fact.unpack()
		if err != nil {
			return err
		}
		units = append(units, newUnit(origin, s))
	}
	g := link(units)
	g.Complete = !b.Incomplete()
	g.findCycles()
	for _, c := range g.Cycles {
		if c.AcrossFiles {
			reportCycle(b, c)
		}
	}
	b.Count("functions", len(g.Functions))
	b.Count("calls", len(g.Calls))
	b.Count("indirect calls", len(g.IndirectCalls))
	b.Count("cycles", len(g.Cycles))

	if dotFile.Get(b) != "" {
		b.WriteFile(dotFile, g.dot())
	}
	if jsonFile.Get(b) == "" {
		return nil
	}
	data, err := json.MarshalIndent(g, "", " ")
	b.WriteFile(jsonFile, append(data, '\n'))
	return err
}

func reportCycle(b *pass.Build, c *cycle) {
	path := c.example()
	var text strings.Builder
	for _, call := range path {
		fmt.Fprintf(&text, "%s (%s) -> ", call.Caller.Name, call.Caller.File)
	}
	text.WriteString(path[0].Caller.Name)
	if len(path) < len(c.Functions) {
		fmt.Fprintf(&text, ", among %d functions that reach each other", len(c.Functions))
	}
	switch at := ir.Pos(path[0].place); recursion.Get(b) {
	case "warning":
		b.Warnf(at, "recursion across files: %s", &text)
	case "error":
		b.Errorf(at, "recursion across files: %s", &text)
	}
}
