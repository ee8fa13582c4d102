package callgraph

import (
	"fmt"
	"strings"
	"unicode"
)

// dot draws the graph. Nodes are numbered, so that names stand only in labels.
func (g *graph) dot() []byte {
	out := []byte("digraph callgraph {\n  rankdir=LR\n  node [shape=box]\n")
	printf := func(format string, args ...any) { out = fmt.Appendf(out, format, args...) }
	if !g.complete {
		printf("  label=\"incomplete\"\n")
	}
	for _, f := range g.functions {
		printf(`  f%d [label="%s`, f.number, escape(f.Name))
		if f.Copies > 0 {
			printf(`\n%s`, escape(f.File))
		} else if f.Unit != "" {
			printf(`\n%s`, escape(f.Unit))
		}
		if f.Programs != nil {
			printf(`\nin %s`, escape(strings.Join(f.Programs, ", ")))
		}
		if f.Truncated {
			printf(`\n...`)
		}
		printf(`"%s]`+"\n", styleOf(f))
	}
	for _, f := range g.functions {
		drawn := map[ref]bool{}
		for _, c := range f.calls {
			if drawn[c.Callee] {
				continue
			}
			drawn[c.Callee] = true
			printf("  f%d -> f%d", f.number, c.Callee.number)
			if c.inCycle {
				printf(" [color=red]")
			}
			if c.Ambiguous {
				printf(" [style=dashed]")
			}
			if c.Via != "" {
				printf(` [label="%s"]`, escape(c.Via))
			}
			printf("\n")
		}
	}
	declared := false
	for _, f := range g.functions {
		if len(f.indirect) == 0 {
			continue
		}
		if !declared {
			declared = true
			printf("  indirect [label=\"through a pointer\" shape=ellipse peripheries=2]\n")
		}
		printf("  f%d -> indirect [style=dotted]\n", f.number)
	}
	return append(out, "}\n"...)
}

func styleOf(f *function) string {
	style := map[linkage]string{static: " style=rounded", external: " style=dashed"}[f.Linkage]
	if f.AddressTaken {
		style += " peripheries=2"
	}
	return style
}

// escape keeps text from being read as Graphviz's escapes or entities, and within its limit on a string.
func escape(text string) string {
	shown := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, fmt.Sprintf("%.200s", text))
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(shown)
}
