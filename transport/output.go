package transport

import (
	"bytes"
	"slices"
	"strings"
)

const (
	maxLine      = 4 << 10 // a longer one is split
	keptLines    = 200
	excerptLines = 12
)

// output cuts what a server prints into lines, and keeps the last ones.
type output struct {
	line    func(string)
	partial []byte
	kept    []string
}

func (o *output) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		o.partial = append(o.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(o.partial) >= maxLine {
			o.flush()
		}
	}
	return len(data), nil
}

func (o *output) flush() {
	line := strings.TrimRight(string(o.partial), "\r\n")
	o.partial = o.partial[:0]
	if line != "" {
		o.line(line)
		o.kept = append(o.kept[max(0, len(o.kept)+1-keptLines):], line)
	}
}

// excerpt is the part most likely to say why the server died: its last lines,
// or the first ones of a Go crash, whose stacks come after the cause.
func (o *output) excerpt() string {
	first := slices.IndexFunc(o.kept, func(line string) bool {
		return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	})
	if first < 0 {
		first = max(0, len(o.kept)-excerptLines)
	}
	var lines []string
	for _, line := range o.kept[first:min(first+excerptLines, len(o.kept))] {
		lines = append(lines, "    "+line)
	}
	return strings.Join(lines, "\n")
}
