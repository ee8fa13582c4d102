package seeded

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A file is a source's own text, and what the faults do to it.
type file struct {
	text    string
	changes []change // in the order of the text
	claims  []span   // the functions that belong to a fault
}

// A span is bytes of a file's own text, on behalf of the fault with that index.
type span struct{ fault, start, end int }

// A change replaces a span. Its texts have equally many lines.
type change struct {
	span
	texts map[Variant]string
}

func lines(text string) int { return strings.Count(text, "\n") }

// findOnce returns where the only match of a pattern is.
func findOnce(text, pattern, what string) (start, end int, err error) {
	found := regexp.MustCompile(pattern).FindAllStringIndex(text, -1)
	switch len(found) {
	case 0:
		return 0, 0, fmt.Errorf("%s is missing", what)
	case 1:
		return found[0][0], found[0][1], nil
	default:
		return 0, 0, fmt.Errorf("%s is ambiguous: it is there %d times", what, len(found))
	}
}

// claim gives a function to a fault. A definition starts in the first column, and ends with a brace there.
func (f *file) claim(fault int, function string) (span, error) {
	start, end, err := findOnce(f.text, `(?m)^\w[\w *]*[ *]`+regexp.QuoteMeta(function)+` *\([^;{]*\{(?s:.*?)^\}`, "the function "+function)
	if err == nil {
		f.claims = append(f.claims, span{fault, start, end})
	}
	return span{fault, start, end}, err
}

func (f *file) edit(fault int, function, anchor, text string) (err error) {
	within, what := span{end: len(f.text)}, fmt.Sprintf("the anchor %q", anchor)
	if function != "" {
		if within, err = f.claim(fault, function); err != nil {
			return err
		}
		what += " in " + function
	}
	if anchor == "" {
		return f.add(fault, within.start, text)
	}
	start, end, err := findOnce(f.text[within.start:within.end], strings.ReplaceAll(regexp.QuoteMeta(anchor), " ", `\s+`), what)
	if err != nil {
		return err
	}
	return f.replace(span{fault, within.start + start, within.start + end}, text)
}

func (f *file) add(fault, at int, text string) error { return f.replace(span{fault, at, at}, text) }

var (
	onlyFaulty    = regexp.MustCompile(`(?s)\[-(.*?)-\]`)
	onlyCorrected = regexp.MustCompile(`(?s)\{\+(.*?)\+\}`)
)

func (f *file) replace(s span, text string) error {
	for _, c := range f.changes {
		if s.start < c.end && c.start < s.end {
			return fmt.Errorf("another edit has changed %q", f.text[s.start:s.end])
		}
	}
	anchor := f.text[s.start:s.end]
	blank := func(text string) string { return strings.Repeat("\n", lines(text)) }
	texts := map[Variant]string{Unmodified: anchor}
	if before, _, kept := strings.Cut(text, "@"); kept {
		texts[Unmodified] = blank(before) + anchor
	}
	text = strings.ReplaceAll(text, "@", anchor)
	texts[Faulty] = onlyFaulty.ReplaceAllString(onlyCorrected.ReplaceAllStringFunc(text, blank), "$1")
	texts[Corrected] = onlyCorrected.ReplaceAllString(onlyFaulty.ReplaceAllStringFunc(text, blank), "$1")
	for v, t := range texts {
		texts[v] += strings.Repeat("\n", max(lines(text), lines(anchor))-lines(t))
	}
	f.changes = append(f.changes, change{s, texts})
	slices.SortStableFunc(f.changes, func(a, b change) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	return nil
}

func (f *file) render(v Variant) string {
	var out strings.Builder
	done := 0
	for _, c := range f.changes {
		out.WriteString(f.text[done:c.start] + c.texts[v])
		done = c.end
	}
	return out.String() + f.text[done:]
}

// growth is how many lines a change adds.
func (f *file) growth(c change) int { return lines(c.texts[Faulty]) - lines(f.text[c.start:c.end]) }

// faultsAt returns the faults that have added a line of the rendered file, or claimed its function.
func (f *file) faultsAt(line int) (faults []int) {
	grown := 0
	for _, c := range f.changes {
		if first := 1 + lines(f.text[:c.start]) + grown; c.start == c.end && first <= line && line < first+f.growth(c) {
			faults = append(faults, c.fault)
		}
		grown += f.growth(c)
	}
	for _, s := range f.claims {
		if f.lineOf(s.start) <= line && line <= f.lineOf(s.end-1) {
			faults = append(faults, s.fault)
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}

// lineOf returns the rendered line of a byte of the file's own text.
func (f *file) lineOf(offset int) int {
	line := 1 + lines(f.text[:offset])
	for _, c := range f.changes {
		if c.end <= offset {
			line += f.growth(c)
		}
	}
	return line
}
