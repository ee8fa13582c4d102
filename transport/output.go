package transport

import (
	"bytes"
	"strings"
)

const (
	maxLine      = 4 << 10 // a longer one is split
	excerptLines = 12
)

// output cuts what a server prints into lines, and keeps the last ones.
type output struct {
	line    func(string)
	partial []byte
	kept    []string
	crash   goCrash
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
		o.kept = append(o.kept[max(0, len(o.kept)+1-excerptLines):], line)
		o.crash.read(line)
	}
}

// excerpt is the part most likely to say why the server died: its last lines, or
// if it may have crashed as a Go program does, the cause of that and the pass's frames.
func (o *output) excerpt(mayHaveCrashed bool) string {
	lines := o.crash.lines()
	if lines == nil || !mayHaveCrashed {
		lines = o.kept
	}
	if lines == nil {
		return ""
	}
	return "    " + strings.Join(lines, "\n    ")
}
