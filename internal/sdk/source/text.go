// Package source reads the files that positions in the IR name, and makes the edits of fixes.
package source

import (
	"bytes"
	"fmt"
	"os"
)

const maxSize = 64 << 20

// A Text is a file's contents. Its lines and columns count as GCC's do. A nil *Text has no lines.
type Text struct {
	Data   []byte
	starts []int // of the lines
}

// Read reads a regular file. #line may name anything, even a device.
func Read(path string) (*Text, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return New(data), nil
}

// New returns the text with these contents.
func New(data []byte) *Text {
	t := &Text{Data: data, starts: []int{len(data) - len(bytes.TrimPrefix(data, []byte("\uFEFF")))}}
	for i, c := range data {
		if c == '\n' || c == '\r' && !bytes.HasPrefix(data[i+1:], []byte("\n")) {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

// WithData returns a text with the same lines, and other bytes in them.
func (t *Text) WithData(data []byte) *Text { return &Text{Data: data, starts: t.starts} }

// Lines returns the number of lines.
func (t *Text) Lines() int {
	if t == nil {
		return 0
	}
	if t.starts[len(t.starts)-1] == len(t.Data) {
		return len(t.starts) - 1
	}
	return len(t.starts)
}

// Line returns a line without its end, or nil if there is none of that number.
func (t *Text) Line(n int) []byte {
	if n < 1 || n > t.Lines() {
		return nil
	}
	end := len(t.Data)
	if n < len(t.starts) {
		end = t.starts[n]
	}
	return bytes.TrimRight(t.Data[t.starts[n-1]:end], "\r\n")
}

// Offset returns the index in Data of a position, which may be just past the end of a line or of the file.
func (t *Text) Offset(line, column int) (offset int, ok bool) {
	if t == nil || line < 1 || line > len(t.starts) || column < 1 || column-1 > len(t.Line(line)) {
		return 0, false
	}
	return t.starts[line-1] + column - 1, true
}

// lineEnd returns what the first line ends with.
func (t *Text) lineEnd() []byte {
	if len(t.starts) < 2 {
		return []byte("\n")
	}
	return t.Data[t.starts[0]+len(t.Line(1)) : t.starts[1]]
}
