package dump

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

const jsonVersion = 1

// A body is a function's graph, as every format but text starts from it. Its
// keys, and those of its parts, are a stable interface.
type body struct {
	Params      []value  `json:"params"`
	Result      string   `json:"result"`
	Annotations []string `json:"annotations,omitempty"`
	Blocks      []block  `json:"blocks"` // in reverse postorder
}

type block struct {
	Name   string  `json:"name"`
	Instrs []instr `json:"instrs"`
	Succs  []edge  `json:"succs"`
}

type edge struct {
	To   string `json:"to"`
	Kind string `json:"kind"`
}

// label leaves the most common kind of edge unnamed.
func (e edge) label() string {
	if e.Kind == ir.Next.String() {
		return ""
	}
	return e.Kind
}

type instr struct {
	Op      string  `json:"op"`
	Text    string  `json:"text"`
	Callee  string  `json:"callee,omitempty"`
	Results []value `json:"results"`
	Args    []value `json:"args"`
	position
}

type value struct {
	Text string `json:"text"`
	Type string `json:"type"`
}

type position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func bodyOf(fn *ir.Func) body {
	out := body{Params: valuesOf(fn.Params()), Result: fn.Type().Elem().String(), Annotations: fn.Annotations()}
	for _, b := range fn.Blocks() {
		node := block{Name: b.String(), Instrs: []instr{}, Succs: []edge{}}
		for _, i := range slices.Concat(b.Phis(), b.Instrs()) {
			line := instr{Op: i.Op().String(), Text: i.String(), Results: valuesOf(i.Results()), Args: valuesOf(i.Args()), position: position(i.Pos())}
			if callee := i.Callee(); callee != nil {
				line.Callee = callee.Name()
			}
			node.Instrs = append(node.Instrs, line)
		}
		for _, e := range b.Succs() {
			node.Succs = append(node.Succs, edge{e.To().String(), e.Kind().String()})
		}
		out.Blocks = append(out.Blocks, node)
	}
	return out
}

func valuesOf(values []*ir.Value) []value {
	out := make([]value, len(values))
	for i, v := range values {
		out[i] = value{v.String(), v.Type().String()}
	}
	return out
}

func writeJSON(w io.Writer, functions []*function) error {
	type entry struct {
		Name   string `json:"name"`
		Symbol string `json:"symbol"`
		Source string `json:"source"`
		position
		body
	}
	document := struct {
		Version   int     `json:"version"`
		Functions []entry `json:"functions"`
	}{jsonVersion, make([]entry, len(functions))}
	for i, f := range functions {
		document.Functions[i] = entry{f.name, f.symbol, f.source, position(f.pos), f.stages[0].body}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
