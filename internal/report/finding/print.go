package finding

// Findings as gimbal prints them itself, in GCC's form.

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A longer line of source is not shown.
const longestShown = 300

// Print prints a judged finding. One with notes or a fix also gets its source, as does each note.
func (fs *Files) Print(w io.Writer, f *Finding) {
	notes, fixes := f.Details.Notes(), fs.Changes(f) != nil
	at := fs.Span(f, f.At())
	first, _, _ := strings.Cut(f.Message, "\n")
	_, _ = fmt.Fprintf(w, "%v: %v: %s%s%s\n", at, f.ShownLevel(), first, f.Details.Tags(f.Pass), f.Message[len(first):])
	if len(notes) > 0 || fixes {
		fs.quote(w, at, "")
	}
	for _, note := range notes {
		place := at
		if note.At != nil {
			place = fs.Span(f, note.At)
		}
		_, _ = fmt.Fprintf(w, "%v: note: %s\n", place, note.Message)
		fs.quote(w, place, "")
	}
	if fixes {
		_, _ = fmt.Fprintf(w, "%v: note: %s\n", fs.Span(f, f.Fix().Edits[0].At), f.Fix().Title())
		for _, edit := range f.Fix().Edits {
			fs.quote(w, fs.EditSpan(f, edit), string(edit.New))
		}
	}
}

// EditSpan is Span for an edit, which may be empty.
func (fs *Files) EditSpan(f *Finding, edit *wire.Edit) Span {
	at := edit.At
	return Span{fs.Name(f.Dir, string(at.File)), int(at.Line), int(at.Column), int(at.EndLine), int(at.EndColumn)}
}

func (s Span) String() string {
	switch {
	case s.Name == "":
		return "gimbal"
	case s.Line == 0:
		return s.Name
	case s.Column == 0:
		return fmt.Sprintf("%s:%d", s.Name, s.Line)
	}
	return fmt.Sprintf("%s:%d:%d", s.Name, s.Line, s.Column)
}

// quote prints the first line of a span, marks the span, and puts a hint below it.
func (fs *Files) quote(w io.Writer, at Span, hint string) {
	line := string(fs.Text(at.Name).Line(at.Line))
	if at.Column == 0 || at.Column-1 > len(line) || line == "" || len(line) > longestShown {
		return
	}
	end := len(line)
	if at.EndLine == at.Line {
		end = min(at.EndColumn-1, end)
	}
	width := func(text string) int { return len([]rune(shown(text))) }
	indent := strings.Repeat(" ", width(line[:at.Column-1]))
	_, _ = fmt.Fprintf(w, "%5d | %s\n      | %s^%s\n", at.Line, shown(line), indent, strings.Repeat("~", max(width(line[:end])-len(indent)-1, 0)))
	for part := range strings.Lines(hint) {
		_, _ = fmt.Fprintf(w, "      | %s%s\n", indent, shown(strings.TrimSuffix(part, "\n")))
	}
}

// shown expands tabs, and keeps control characters from the terminal.
func shown(text string) string {
	var out []rune
	for _, r := range text {
		switch {
		case r == '\t':
			out = append(out, []rune(strings.Repeat(" ", 8-len(out)%8))...)
		case unicode.IsControl(r):
			out = append(out, unicode.ReplacementChar)
		default:
			out = append(out, r)
		}
	}
	return string(out)
}
