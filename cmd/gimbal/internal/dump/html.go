package dump

import (
	_ "embed"
	"html/template"
	"io"
	"regexp"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
)

//go:embed page.html
var pageTemplate string

// A section is one function on the page.
type section struct {
	Name, Place string
	Changed     bool
	Source      []sourceLine
	Columns     []*column
}

type sourceLine struct {
	Number int
	Text   string
}

// A column shows consecutive stages in which the function is the same.
type column struct {
	Labels  []string
	Drawing *drawing // nil for a huge function
	Text    string
	byPass  bool
}

func writeHTML(w io.Writer, functions []*function) error {
	page, err := template.New("").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var sections []section
	var text *source.Text
	for i, f := range functions {
		if i == 0 || f.path != functions[i-1].path {
			text, _ = source.Read(f.path)
		}
		s := section{Name: f.name, Place: f.pos.String(), Source: f.excerpt(text), Columns: f.columns()}
		s.Changed = slices.ContainsFunc(s.Columns, func(c *column) bool { return c.byPass })
		sections = append(sections, s)
	}
	return page.Execute(w, sections)
}

// excerpt returns the function's source, up to the last instruction of its first
// stage, which has the least code inlined from elsewhere.
func (f *function) excerpt(text *source.Text) (out []sourceLine) {
	if f.pos.Line == 0 || f.pos.Line > text.Lines() {
		return nil
	}
	last := f.pos.Line
	for _, b := range f.stages[0].body.Blocks {
		for _, i := range b.Instrs {
			if i.File == f.pos.File {
				last = max(last, i.Line)
			}
		}
	}
	for closing.Match(text.Line(last + 1)) {
		last++
	}
	for n := f.pos.Line; n <= min(last, text.Lines()); n++ {
		out = append(out, sourceLine{n, string(text.Line(n))})
	}
	return out
}

var closing = regexp.MustCompile(`^\s*}\s*$`)

func (f *function) columns() (out []*column) {
	var previous map[instrKey]int
	for _, s := range f.stages {
		if n := len(out) - 1; n >= 0 && out[n].Text == s.text {
			if !slices.Contains(out[n].Labels, s.label) {
				out[n].Labels = append(out[n].Labels, s.label)
			}
			continue
		}
		c, present := &column{Labels: []string{s.label}, Text: s.text, byPass: s.after}, map[instrKey]int{}
		if len(s.body.Blocks) <= maxBlocks {
			c.Drawing = draw(s.body.Blocks, func(i instr) line {
				key := instrKey{numbering.ReplaceAllString(i.Text, ""), i.position}
				present[key]++
				l := line{New: s.after && present[key] > previous[key]}
				if i.File == f.pos.File {
					l.Source = i.Line
				}
				return l
			})
		}
		out, previous = append(out, c), present
	}
	return out
}

// An instrKey is what an instruction keeps from one stage to the next, when
// blocks and registers are numbered afresh.
type instrKey struct {
	text string
	position
}

var numbering = regexp.MustCompile(`(_|\bb|\btmp\.)\d+\b`)
