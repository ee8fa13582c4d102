package callgraph

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

const formatVersion = 1

// json writes an item a line, which is small and suits grep and diff.
func (g *graph) json() ([]byte, error) {
	var calls []*call
	var indirect []indirectCall
	for _, f := range g.functions {
		calls, indirect = append(calls, f.calls...), append(indirect, f.indirect...)
	}
	for _, c := range calls {
		c.Programs = g.paths(c.images)
	}
	out := bytes.NewBuffer(fmt.Appendf(nil, `{"version": %d, "complete": %t`, formatVersion, g.complete))
	err := errors.Join(
		writeList(out, "functions", g.functions), writeList(out, "calls", calls),
		writeList(out, "indirect_calls", indirect), writeList(out, "cycles", g.cycles),
	)
	return append(out.Bytes(), "}\n"...), err
}

func writeList[T any](out *bytes.Buffer, key string, items []T) error {
	fmt.Fprintf(out, ",\n%q: [", key)
	for i, item := range items {
		data, err := json.Marshal(item)
		if err != nil {
			return err
		}
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteByte('\n')
		out.Write(data)
	}
	out.WriteString("\n]")
	return nil
}
