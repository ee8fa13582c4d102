// Package sarif writes a run's findings as SARIF 2.1.0.
package sarif

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gimbal-gcc/gimbal/internal/report/sourcefile"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Finding is one diagnostic of a pass.
type Finding struct {
	Pos      ir.Pos // with an absolute File
	Pass     string
	Severity wire.Finding_Severity
	Message  string
	Function string
}

type object = map[string]any

// Log returns the log, ready to be written as JSON. Files under root are named
// relative to it. complete says that every pass saw every function.
func Log(passes []*wire.PassInfo, findings []Finding, root string, complete bool) any {
	rules, ruleIndex := []object{}, map[string]int{}
	for _, info := range passes {
		if _, listed := ruleIndex[info.Name]; !listed {
			ruleIndex[info.Name] = len(rules)
			rules = append(rules, rule(info))
		}
	}
	results := []object{}
	var file source
	for _, f := range Distinct(findings) {
		location := object{}
		if f.Function != "" {
			location["logicalLocations"] = []object{{"fullyQualifiedName": f.Function, "kind": "function"}}
		}
		if f.Pos.Line > 0 {
			region := object{"startLine": f.Pos.Line}
			if f.Pos.Column > 0 {
				region["startColumn"] = file.column(f.Pos)
			}
			location["physicalLocation"] = object{"artifactLocation": artifact(root, f.Pos.File), "region": region}
		}
		results = append(results, object{
			"ruleId": f.Pass, "ruleIndex": ruleIndex[f.Pass], "level": strings.ToLower(f.Severity.String()),
			"message": message(f.Message), "locations": []object{location},
		})
	}
	return object{"version": "2.1.0", "runs": []object{{
		"tool":               object{"driver": object{"name": "gimbal", "rules": rules}},
		"invocations":        []object{{"executionSuccessful": complete}},
		"originalUriBaseIds": object{"SRCROOT": object{"uri": fileURI(strings.TrimSuffix(root, "/") + "/")}},
		"columnKind":         "unicodeCodePoints",
		"results":            results,
	}}}
}

func rule(info *wire.PassInfo) object {
	doc := cmp.Or(strings.TrimSpace(info.Doc), info.Name)
	summary, _, _ := strings.Cut(doc, "\n")
	return object{"id": info.Name, "shortDescription": message(summary), "fullDescription": message(doc)}
}

// message doubles braces, which SARIF would take for placeholders.
func message(text string) object {
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

// Distinct sorts findings, and keeps one of those that a header or a template repeats.
func Distinct(findings []Finding) []Finding {
	compare := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Pass, b.Pass), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Severity, b.Severity))
	}
	sorted := slices.SortedFunc(slices.Values(findings), func(a, b Finding) int {
		return cmp.Or(compare(a, b), cmp.Compare(a.Function, b.Function))
	})
	return slices.CompactFunc(sorted, func(a, b Finding) bool {
		return compare(a, b) == 0 && (a.Pos.Line > 0 || a.Function == b.Function)
	})
}

func artifact(root, file string) object {
	if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(relative) {
		return object{"uri": (&url.URL{Path: relative}).String(), "uriBaseId": "SRCROOT"}
	}
	return object{"uri": fileURI(file)}
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// A source is the file that was last read.
type source struct {
	path  string
	lines []string
}

// column counts in characters, as SARIF does, where GCC counts bytes.
func (s *source) column(pos ir.Pos) int {
	if s.path != pos.File {
		*s = source{pos.File, sourcefile.Lines(pos.File)}
	}
	if pos.Line > len(s.lines) || pos.Column > len(s.lines[pos.Line-1]) {
		return pos.Column
	}
	return 1 + utf8.RuneCountInString(s.lines[pos.Line-1][:pos.Column-1])
}
