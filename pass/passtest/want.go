package passtest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A want is one finding that the source expects.
type want struct {
	file    string
	line    int
	pattern *regexp.Regexp
}

// cToken matches comments, and the literals in which // starts none.
var cToken = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'`)

var wantComment = regexp.MustCompile("^/[/*]\\s*want\\s*([\"`](?s:.*))")

func parseWants(file, text string) ([]want, error) {
	var wants []want
	for _, span := range cToken.FindAllStringIndex(text, -1) {
		match := wantComment.FindStringSubmatch(strings.TrimSuffix(text[span[0]:span[1]], "*/"))
		if match == nil {
			continue
		}
		line := 1 + strings.Count(text[:span[0]], "\n")
		for rest := match[1]; rest != ""; {
			quoted, err := strconv.QuotedPrefix(rest)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: want takes Go strings, \"like this\" or `this`, not %s", file, line, rest)
			}
			source, _ := strconv.Unquote(quoted)
			pattern, err := regexp.Compile(source)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file, line, err)
			}
			wants, rest = append(wants, want{file, line, pattern}), strings.TrimSpace(rest[len(quoted):])
		}
	}
	return wants, nil
}

// checkWants reads the given files, and any header that has a finding.
func checkWants(t testing.TB, files []string, findings []Finding) {
	t.Helper()
	var all []string
	for _, file := range files {
		all = append(all, filepath.Clean(file))
	}
	for _, f := range findings {
		all = append(all, filepath.Clean(f.Pos.File))
	}
	slices.Sort(all)
	var wants []want
	for _, file := range slices.Compact(all) {
		text, _ := readText(file) // #line may name any file; its findings are then surplus
		more, err := parseWants(file, text)
		if err != nil {
			t.Fatal(err)
		}
		wants = append(wants, more...)
	}
	met := pair(wants, findings)
	for i, f := range findings {
		if !slices.Contains(met, i) {
			t.Errorf("%v: unexpected %s: %s", f.Pos, f.Severity, f.Message)
		}
	}
	for i, w := range wants {
		if met[i] < 0 {
			t.Errorf("%s:%d: no finding matches %#q", w.file, w.line, w.pattern)
		}
	}
}

// pair returns for each want the finding that meets it, or -1. A loose pattern
// gives up its finding if a stricter one needs it.
func pair(wants []want, findings []Finding) []int {
	met := slices.Repeat([]int{-1}, len(wants))
	var place func(finding int, tried []bool) bool
	place = func(finding int, tried []bool) bool {
		f := findings[finding]
		for i, w := range wants {
			if tried[i] || w.line != f.Pos.Line || w.file != filepath.Clean(f.Pos.File) || !w.pattern.MatchString(f.Message) {
				continue
			}
			if tried[i] = true; met[i] < 0 || place(met[i], tried) {
				met[i] = finding
				return true
			}
		}
		return false
	}
	for finding := range findings {
		place(finding, make([]bool, len(wants)))
	}
	return met
}
