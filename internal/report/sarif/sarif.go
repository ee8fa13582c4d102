// Package sarif writes a run's findings as SARIF 2.1.0, and reads such a file as a baseline.
package sarif

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// GitHub takes no longer description of a rule.
const longestDescription = 1024

type writer struct {
	*finding.List
	ruleIndex map[string]int

	// These are of the file that the last result is in.
	name       string
	lineHashes []lineHash
	alike      map[uint64]int
}

// Write writes the log. It holds one result at a time, and puts each on a line of its own.
func Write(out io.Writer, list *finding.List) error {
	rules, index := list.Rules()
	head := run{
		Invocations: []invocation{{list.Complete}}, ColumnKind: "unicodeCodePoints",
		BaseIDs: map[string]artifact{rootID: artifactOf(strings.TrimSuffix(list.Files.Root, "/") + "/")},
	}
	head.Tool.Driver.Name, head.Tool.Driver.Rules = "gimbal", []rule{}
	for _, r := range rules {
		head.Tool.Driver.Rules = append(head.Tool.Driver.Rules, describe(r))
	}
	data, err := json.MarshalIndent(head, "", "  ")
	if err != nil {
		return err
	}
	// The run is left open, for its results.
	_, _ = fmt.Fprintf(out, "{\"$schema\": %q, \"version\": %q, \"runs\": [%s,\n  \"results\": [\n", schema, version, strings.TrimSuffix(string(data), "\n}"))
	w, encoder, separator := &writer{List: list, ruleIndex: index}, json.NewEncoder(out), " "
	encoder.SetEscapeHTML(false)
	for _, f := range list.Findings {
		if f.IsListed() {
			_, _ = io.WriteString(out, separator)
			if separator, err = ",", encoder.Encode(w.result(f)); err != nil {
				return err
			}
		}
	}
	_, err = io.WriteString(out, "]}]}\n")
	return err
}

func describe(r *finding.Rule) rule {
	cut := func(doc string) message {
		m := text(doc)
		for runes := []rune(doc); utf8.RuneCountInString(m.Text) > longestDescription; m = text(string(runes)) {
			runes = runes[:min(len(runes)-1, longestDescription)]
		}
		return m
	}
	described := rule{ID: r.ID, Short: cut(r.Summary()), Full: cut(r.Doc), Help: text(r.Doc), Properties: tags(r.CWEs...)}
	described.Configuration.Level = r.Level.String()
	return described
}

func tags(cwes ...uint32) (p properties) {
	for _, cwe := range cwes {
		if cwe != 0 {
			p.Tags = append(p.Tags, fmt.Sprintf("external/cwe/cwe-%03d", cwe))
		}
	}
	return p
}

// text doubles braces, which SARIF would take for placeholders.
func text(plain string) message {
	return message{strings.ReplaceAll(strings.ReplaceAll(plain, "{", "{{"), "}", "}}")}
}

func (w *writer) result(f *finding.Finding) *result {
	at := w.location(f, f.At(), "")
	r := &result{
		RuleID: f.RuleID(), RuleIndex: w.ruleIndex[f.RuleID()], Level: f.ShownLevel().String(), Message: text(f.Message), Locations: []location{at},
		CodeFlows: w.codeFlows(f), Fixes: w.fixes(f), Fingerprints: w.fingerprints(f), Suppressions: []suppression{}, Properties: tags(f.Details.GetCwe()),
	}
	if f.Function != "" {
		r.Locations[0].Logical = []function{{f.Function, "function"}}
	}
	for i, note := range f.Details.GetRelated() {
		r.Related = append(r.Related, w.location(f, cmp.Or(note.At, f.At()), note.Message))
		r.Related[i].ID = i + 1
	}
	if f.Ignored != nil {
		r.Suppressions = []suppression{{"inSource", *f.Ignored}}
	}
	if w.HasBaseline {
		r.BaselineState = map[bool]string{false: "new", true: "unchanged"}[f.Known]
	}
	return r
}

func (w *writer) fingerprints(f *finding.Finding) (prints fingerprints) {
	if w.alike == nil || w.name != f.Name {
		w.name, w.lineHashes, w.alike = f.Name, hashLines(w.Files.Text(f.Name)), map[uint64]int{}
	}
	if 0 < f.Line && int(f.Line) <= len(w.lineHashes) {
		prints.LineHash = w.lineHashes[f.Line-1].String()
	}
	own := f.Fingerprint()
	w.alike[own]++
	prints.Finding, prints.Context = fmt.Sprintf("%x:%d", own, w.alike[own]), fmt.Sprintf("%x", f.ContextSum)
	return prints
}

// codeFlows ends a path at its finding, as viewers expect.
func (w *writer) codeFlows(f *finding.Finding) []codeFlow {
	var steps []step
	for _, note := range f.Details.GetPath() {
		steps = append(steps, step{w.location(f, cmp.Or(note.At, f.At()), note.Message)})
	}
	if len(steps) == 0 {
		return nil
	}
	last, end := steps[len(steps)-1].Location.Physical, w.location(f, f.At(), f.Message)
	if last.Artifact != end.Physical.Artifact || last.Region.StartLine != end.Physical.Region.StartLine {
		steps = append(steps, step{end})
	}
	return []codeFlow{{[1]threadFlow{{steps}}}}
}

func (w *writer) fixes(f *finding.Finding) []fix {
	if w.Files.Changes(f) == nil {
		return nil
	}
	made := fix{Description: text(f.Fix().Message)}
	for _, edit := range f.Fix().Edits {
		at := w.physical(w.Files.EditSpan(f, edit))
		i := slices.IndexFunc(made.Changes, func(c change) bool { return c.Artifact == at.Artifact })
		if i < 0 {
			i, made.Changes = len(made.Changes), append(made.Changes, change{Artifact: at.Artifact})
		}
		made.Changes[i].Replacements = append(made.Changes[i].Replacements, replacement{at.Region, message{string(edit.New)}})
	}
	return []fix{made}
}

func (w *writer) location(f *finding.Finding, at *wire.Range, note string) location {
	return location{Physical: w.physical(w.Files.Span(f, at)), Message: text(note)}
}

func (w *writer) physical(s finding.Span) physical {
	if s.Name == "" {
		return physical{}
	}
	// SARIF counts characters, where GCC counts bytes.
	column := func(n, inBytes int) int {
		line := w.Files.Text(s.Name).Line(n)
		if inBytes == 0 || inBytes > len(line)+1 {
			return inBytes
		}
		return 1 + utf8.RuneCount(line[:inBytes-1])
	}
	return physical{artifactOf(s.Name), region{s.Line, column(s.Line, s.Column), s.EndLine, column(s.EndLine, s.EndColumn)}}
}

func artifactOf(name string) artifact {
	if filepath.IsAbs(name) {
		return artifact{URI: (&url.URL{Scheme: "file", Path: name}).String()}
	}
	return artifact{(&url.URL{Path: name}).String(), rootID}
}
