package dump

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// writeDOT prints one graph with a cluster for each function, since most of
// Graphviz's output formats hold only one.
func writeDOT(w io.Writer, functions []*function) error {
	out := bufio.NewWriter(w)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }
	printf("digraph gimbal {\n  fontname=monospace\n  node [shape=box fontname=monospace]\n  edge [fontname=monospace]\n")
	for n, f := range functions {
		printf("  subgraph cluster_%d {\n    label=%s\n", n, dotLine(f.name+"  "+f.pos.String()))
		for _, b := range f.stages[0].body.Blocks {
			printf("    f%d_%s [label=%s", n, b.Name, dotLine(b.Name+":"))
			for _, i := range b.Instrs {
				printf("\n      + %s", dotLine(i.Text)) // Graphviz limits the length of one string
			}
			printf("]\n")
			for _, e := range b.Succs {
				printf("    f%d_%s -> f%[1]d_%[3]s [label=%[4]q]\n", n, b.Name, e.To, e.label())
			}
		}
		printf("  }\n")
	}
	printf("}\n")
	return out.Flush()
}

// dotLine quotes a left-aligned line of a label, in which Graphviz reads both
// backslash escapes and HTML entities.
func dotLine(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(printable(text, 200)) + `\l"`
}

// printable makes text fit for one line of a drawing.
func printable(text string, width int) string {
	runes := []rune(text)
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	return string(runes)
}
