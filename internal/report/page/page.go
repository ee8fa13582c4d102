// Package page writes a run's findings as one self-contained HTML page.
package page

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
)

//go:embed page.html
var pageTemplate string

const (
	contextLines = 2   // on each side of a finding
	mostLines    = 12  // of one place
	mostBytes    = 200 // of a line, on each side of a place
)

// A section has the findings of one state.
type section struct {
	Title, ID string
	Count     int
	Open      bool
	Rules     []*ruleGroup
}

type ruleGroup struct {
	*finding.Rule
	Count int
	Files []*fileGroup
}

type fileGroup struct {
	Name     string
	Findings []*finding.Finding
}

// A card is a finding with its source. The template asks for one at a time.
type card struct {
	*finding.Finding
	At            quote
	Path, Related []quote
	FixTitle      string
	Diffs         []diff
}

type quote struct {
	Place, Message string
	Lines          []line
}

type line struct {
	Number                int
	Before, Marked, After string
}

type diff struct {
	Name     string
	Old, New []string
}

// Write writes the page.
func Write(w io.Writer, list *finding.List) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"card": func(f *finding.Finding) card { return cardOf(f, list.Files) }, "plural": report.Plural,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Complete bool
		Sections []*section
	}{list.Complete, group(list)})
}

func group(list *finding.List) []*section {
	sections := []*section{
		finding.Active:     {Title: map[bool]string{false: "Findings", true: "New findings"}[list.HasBaseline], ID: "active", Open: true},
		finding.Suppressed: {Title: "Suppressed by a comment", ID: "suppressed"},
		finding.Baselined:  {Title: "In the baseline", ID: "baselined"},
	}
	rules, index := list.Rules()
	for _, s := range sections {
		for _, rule := range rules {
			s.Rules = append(s.Rules, &ruleGroup{Rule: rule})
		}
	}
	for _, f := range list.Findings {
		if !f.IsListed() {
			continue
		}
		s := sections[f.State]
		rule := s.Rules[index[f.RuleID()]]
		if len(rule.Files) == 0 || rule.Files[len(rule.Files)-1].Name != f.Name {
			rule.Files = append(rule.Files, &fileGroup{Name: f.Name})
		}
		file := rule.Files[len(rule.Files)-1]
		s.Count, rule.Count, file.Findings = s.Count+1, rule.Count+1, append(file.Findings, f)
	}
	for _, s := range sections {
		s.Rules = slices.DeleteFunc(s.Rules, func(r *ruleGroup) bool { return r.Count == 0 })
	}
	return slices.DeleteFunc(sections, func(s *section) bool { return s.Count == 0 && !s.Open })
}

func cardOf(f *finding.Finding, files *finding.Files) card {
	c := card{Finding: f, At: quoteOf(files, files.Span(f, f.At()), f.Message, contextLines)}
	for _, note := range f.Details.GetPath() {
		c.Path = append(c.Path, quoteOf(files, files.Span(f, cmp.Or(note.At, f.At())), note.Message, 0))
	}
	for _, note := range f.Details.GetRelated() {
		c.Related = append(c.Related, quoteOf(files, files.Span(f, cmp.Or(note.At, f.At())), note.Message, 0))
	}
	for _, changes := range source.ByFile(files.Changes(f)) {
		c.FixTitle, c.Diffs = f.Fix().Title(), append(c.Diffs, diffsOf(files.Text(changes[0].File), changes)...)
	}
	return c
}

func quoteOf(files *finding.Files, at finding.Span, message string, context int) quote {
	q, text := quote{Message: valid(message)}, files.Text(at.Name)
	if at.Name != "" {
		q.Place = valid(at.String())
	}
	last := min(max(at.Line, at.EndLine)+context, at.Line+mostLines, text.Lines())
	for n := max(at.Line-context, 1); at.Line > 0 && n <= last; n++ {
		code, start, end := string(text.Line(n)), 0, 0
		if at.Line <= n && n <= max(at.Line, at.EndLine) {
			end = len(code)
		}
		if n == at.Line && at.Column > 0 {
			start = min(at.Column-1, end)
		}
		if n == at.EndLine {
			end = min(at.EndColumn-1, end)
		}
		before := code[:start]
		if len(before) > mostBytes {
			before = "…" + before[len(before)-mostBytes:]
		}
		q.Lines = append(q.Lines, line{n, valid(before), clip(code[start:end]), clip(code[end:])})
	}
	return q
}

// diffsOf shows changes that share a line together.
func diffsOf(text *source.Text, changes []source.Change) (diffs []diff) {
	isEnd := func(i int) bool { return text.Data[i] == '\n' || text.Data[i] == '\r' }
	for len(changes) > 0 {
		start, end, n := changes[0].Start, changes[0].Start, 0
		for start > 0 && !isEnd(start-1) && changes[0].Start-start < mostBytes {
			start--
		}
		var near []source.Change
		for ; n < len(changes) && changes[n].Start <= end; n++ {
			c := changes[n]
			for end = c.End; end < len(text.Data) && !isEnd(end) && end-c.End < mostBytes; {
				end++
			}
			c.Start, c.End = c.Start-start, c.End-start
			near = append(near, c)
		}
		old := source.New(text.Data[start:end])
		diffs, changes = append(diffs, diff{valid(changes[0].File), linesOf(old), linesOf(source.New(old.Apply(near)))}), changes[n:]
	}
	return diffs
}

func linesOf(text *source.Text) (lines []string) {
	for n := range text.Lines() {
		lines = append(lines, valid(string(text.Line(n+1))))
	}
	return lines
}

func clip(text string) string {
	if len(text) > mostBytes {
		text = text[:mostBytes] + "…"
	}
	return valid(text)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
