package passtest

// The details of findings, and their fixes.

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// found is a finding as the pass has sent it.
type found struct {
	at       ir.Range
	severity wire.Finding_Severity
	message  string
	details  *wire.Details
}

func (r *Result) setFindings(all []found) {
	slices.SortStableFunc(all, func(a, b found) int { return comparePos(a.at.Start, b.at.Start) })
	notes := func(encoded []*wire.Note) (notes []pass.Note) {
		for _, note := range encoded {
			notes = append(notes, pass.Note{At: host.RangeOf(note.At), Message: note.Message})
		}
		return notes
	}
	for _, f := range all {
		d := f.details
		whole := pass.Finding{
			At: f.at, Message: f.message, Rule: d.GetRule(), Severity: pass.Severity(f.severity), CWE: int(d.GetCwe()),
			Path: notes(d.GetPath()), Related: notes(d.GetRelated()), Fix: pass.Fix{Message: d.GetFix().GetMessage()},
		}
		for _, edit := range d.GetFix().GetEdits() {
			whole.Fix.Edits = append(whole.Fix.Edits, pass.Edit{At: host.RangeOf(edit.At), Old: string(edit.Old), New: string(edit.New)})
		}
		r.Findings, r.Reports = append(r.Findings, Finding{f.at.Start, strings.ToLower(f.severity.String()), f.message}), append(r.Reports, whole)
	}
	r.found = all
}

// GoldenFixes fails the test unless the file holds the source as `gimbal run --fix` would leave it,
// or if two fixes overlap. Where they edit several files, each follows a line with its name. With
// GIMBAL_UPDATE=1 it writes the file instead. The source itself is not touched.
func (r *Result) GoldenFixes(path string) {
	r.t.Helper()
	texts := map[string]*source.Text{}
	open := func(name string) (string, *source.Text) {
		if name = canonical(name); texts[name] == nil {
			texts[name], _ = source.Read(name)
		}
		return name, texts[name]
	}
	var fixes [][]source.Change
	for _, f := range r.found {
		fixes = append(fixes, source.Resolve(f.details.GetFix(), open))
	}
	merged, taken := source.Merge(fixes)
	for i, f := range r.found {
		if !taken[i] {
			r.t.Errorf("%v: the fix of %q overlaps another", f.at.Start, f.message)
		}
	}
	if len(merged) == 0 {
		r.t.Fatal("no finding has a fix that fits the source")
	}
	var fixed []byte
	files := source.ByFile(merged)
	for _, changes := range files {
		if name, _ := filepath.Rel(canonical("."), changes[0].File); len(files) > 1 {
			fixed = fmt.Appendf(fixed, "// ==> %s <==\n", name)
		}
		fixed = append(fixed, bytes.TrimPrefix(texts[changes[0].File].Apply(changes), []byte("\uFEFF"))...)
	}
	r.compareWithGolden(path, "the fixed source", strings.ReplaceAll(string(fixed), "\r\n", "\n"))
}
