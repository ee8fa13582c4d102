package finding

// What a finding takes from its source, while that is as the compiler read it.

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Generated code may have a whole file on one line, so only this much of it around a finding counts.
const mostSummed = 256

// Inspect completes a finding from its source. It drops a fix that does not fit that, or
// that edits a file which mayEdit refuses.
func (fs *Files) Inspect(f *Finding, mayEdit func(file string) bool) {
	f.Name = fs.Name(f.Dir, f.File)
	fs.inspectFix(f, mayEdit)
	if f.Line == 0 {
		return
	}
	file, line := fs.open(f.Name), int(f.Line)
	if line > file.text.Lines() {
		return
	}
	if file.comments == nil {
		file.comments = splitComments(file.text)
		fs.cached += 2 * len(file.text.Data)
	}
	code := file.comments.code
	f.LineSum = sumOf(around(code.Line(line), int(f.Column)))
	f.ContextSum = sumOf(slices.Concat(around(nextCode(code, line, -1), 0), []byte{0}, around(nextCode(code, line, +1), 0)))
	for _, comment := range file.comments.ignores(line) {
		if f.Ignored == nil && slices.ContainsFunc(comment.names, f.IsNamed) {
			f.Ignored = &comment.reason
		}
	}
}

func around(line []byte, column int) []byte {
	if len(line) <= 2*mostSummed {
		return line
	}
	column = min(column, len(line))
	return line[max(column-mostSummed, 0):min(column+mostSummed, len(line))]
}

func nextCode(code *source.Text, line, direction int) []byte {
	for n := line + direction; 1 <= n && n <= code.Lines() && (n-line)*direction <= farthest; n += direction {
		if !isBlank(code.Line(n)) {
			return code.Line(n)
		}
	}
	return nil
}

// sumOf leaves out the spaces between tokens, so that indenting changes nothing.
func sumOf(code []byte) uint64 {
	var tokens []byte
	for len(code) > 0 {
		length, _ := token(code)
		tokens, code = append(tokens, bytes.TrimSpace(code[:length])...), code[length:]
	}
	return xxhash.Sum64(tokens)
}

func (fs *Files) inspectFix(f *Finding, mayEdit func(file string) bool) {
	fix := f.Details.GetFix()
	if fix == nil {
		return
	}
	fits, settled := true, true
	for _, edit := range fix.Edits {
		changed := fs.open(fs.Name(f.Dir, string(edit.At.File))).changed
		fits = fits && mayEdit(string(edit.At.File))
		settled = settled && (!changed.After(fs.Since) || changed.After(time.Now())) // a file server's clock may be ahead
	}
	switch {
	case !fits || settled && fs.resolve(f) == nil:
		f.Details = &wire.Details{Rule: f.Details.Rule, At: f.Details.At, Path: f.Details.Path, Related: f.Details.Related, Cwe: f.Details.Cwe}
	case settled:
		f.FixSum = fs.fixSum(f)
	}
}

func (fs *Files) resolve(f *Finding) []source.Change {
	return source.Resolve(f.Fix(), func(file string) (string, *source.Text) {
		name := fs.Name(f.Dir, file)
		return name, fs.Text(name)
	})
}

func (fs *Files) fixSum(f *Finding) uint64 {
	var sums []byte
	for _, edit := range f.Fix().GetEdits() {
		sums = binary.LittleEndian.AppendUint64(sums, fs.sum(fs.Name(f.Dir, string(edit.At.File))))
	}
	return xxhash.Sum64(sums)
}

func (fs *Files) sum(name string) uint64 {
	file := fs.open(name)
	if file.sum == 0 && file.text != nil {
		file.sum = xxhash.Sum64(file.text.Data)
	}
	return file.sum
}

// Changes returns those of a finding's fix, or nil if it has none or its files are not as they were compiled.
func (fs *Files) Changes(f *Finding) []source.Change {
	if f.Fix() == nil || f.FixSum != fs.fixSum(f) {
		return nil
	}
	return fs.resolve(f)
}

// A Span is a range in a file that has its Name.
type Span struct {
	Name                             string
	Line, Column, EndLine, EndColumn int
}

// Span returns one of a finding's places. If that has no end in the file, it ends with the word or the byte that it is at.
func (fs *Files) Span(f *Finding, at *wire.Range) Span {
	s := Span{Name: fs.Name(f.Dir, string(at.GetFile())), Line: int(at.GetLine())}
	if s.Line == 0 || at.Column == 0 {
		return s
	}
	s.Column, s.EndLine, s.EndColumn = int(at.Column), int(at.EndLine), int(at.EndColumn)
	text := fs.Text(s.Name)
	start, _ := text.Offset(s.Line, s.Column)
	if end, fits := text.Offset(s.EndLine, s.EndColumn); fits && start < end {
		return s
	}
	s.EndLine, s.EndColumn = s.Line, s.Column
	for line := text.Line(s.Line); s.EndColumn <= len(line) && source.IsWordByte(line[s.EndColumn-1]); {
		s.EndColumn++
	}
	s.EndColumn = max(s.EndColumn, s.Column+1)
	return s
}
