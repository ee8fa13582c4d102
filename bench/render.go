package bench

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A section is a table, with the pictures that the HTML page adds to it.
type section struct {
	Title, Note string
	Header      []string
	Rows        [][]string
	Plots       []plot
	Timelines   []*timeline
	Code        []string // what the command says on standard error
}

func (s *section) add(values ...any) {
	var row []string
	for _, value := range values {
		row = append(row, cell(value))
	}
	s.Rows = append(s.Rows, row)
}

func cell(value any) string {
	d, isTime := value.(time.Duration)
	switch {
	case !isTime:
		return fmt.Sprint(value)
	case d == 0:
		return "-"
	case d < time.Millisecond:
		return fmt.Sprintf("%.1f µs", d.Seconds()*1e6)
	case d < time.Second:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1e3)
	default:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
}

func optional(n int) string {
	if n == 0 {
		return "-"
	}
	return fmt.Sprint(n)
}

func megabytes(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func times[T ~int64 | ~float64](a, b T) string {
	if a <= 0 || b <= 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", float64(a)/float64(b))
}

// WriteText writes the tables, for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	var text strings.Builder
	text.WriteString(r.Machine + "\n")
	for _, s := range r.sections() {
		fmt.Fprintf(&text, "\n%s\n%s\n\n", s.Title, s.Note)
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range slices.Concat([][]string{s.Header}, s.Rows) {
			if row != nil {
				_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
			}
		}
		_ = table.Flush()
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteJSON writes every figure, with times in nanoseconds and sizes in bytes.
func (r *Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

//go:embed page.html
var page string

// WriteHTML writes one page with the tables and plots, which loads nothing else.
func (r *Result) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		*Result
		Sections []section
	}{r, r.sections()})
}
