package ledger

// What the compiler is to print.

import (
	"bytes"
	"os"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A remark is a finding or a message of the engine's, and its place in the order of printing.
type remark struct {
	function, seq, member, stmt uint32
	step                        int32
	level                       link.Diagnostic_Severity
	text                        string
	finding                     *finding.Finding // in place of level and text
}

func (r *remark) diagnostic() *link.Diagnostic {
	d := &link.Diagnostic{Severity: r.level, Text: r.text, Seq: r.seq, Member: r.member, Stmt: r.stmt}
	if f := r.finding; f != nil {
		d.Severity, d.Text = link.Diagnostic_Severity(f.Severity), f.Message+f.Details.Tags(f.Pass)
	}
	return d
}

// AsReported returns all that the passes have said in a closed ledger, for a capture and its player.
// Unlike the verdict, that depends on no file and on no other unit.
func (l *Ledger) AsReported() *link.Verdict {
	verdict := &link.Verdict{}
	for _, remark := range l.remarks {
		d := remark.diagnostic()
		if remark.finding != nil {
			d.Details, _ = remark.finding.Details.MarshalVT()
		}
		verdict.Diagnostics = append(verdict.Diagnostics, d)
	}
	return l.addGaps(verdict)
}

func (l *Ledger) addGaps(verdict *link.Verdict) *link.Verdict {
	for _, text := range l.gapNotices() {
		verdict.Diagnostics = append(verdict.Diagnostics, &link.Diagnostic{Severity: link.Diagnostic_NOTICE, Text: "gimbal: " + text})
	}
	return verdict
}

// Verdict judges the findings of a closed ledger, and returns what the compiler is to print. Call it once.
func (l *Ledger) Verdict() *link.Verdict {
	files := &finding.Files{Root: l.unit.Root, Since: l.began}
	prints := l.judge(files)
	verdict := &link.Verdict{}
	for _, remark := range l.remarks {
		if f := remark.finding; f == nil {
			verdict.Diagnostics = append(verdict.Diagnostics, remark.diagnostic())
		} else if prints[f] {
			verdict.Diagnostics = append(verdict.Diagnostics, detail(remark.diagnostic(), f, files))
		}
	}
	l.remarks = nil
	return l.addGaps(verdict)
}

// judge completes and counts the unit's findings, and returns those that its compiler prints.
func (l *Ledger) judge(files *finding.Files) map[*finding.Finding]bool {
	if !slices.ContainsFunc(l.remarks, func(r remark) bool { return r.finding != nil }) {
		return nil
	}
	options := warningOptionsOf(l.unit.Hello)
	inputs, systemFrom := map[string]bool{}, map[string]uint32{}
	for _, name := range l.finish.Inputs {
		inputs[string(name)] = true
	}
	for _, file := range l.finish.SystemFiles {
		systemFrom[string(file.Name)] = file.FromLine
	}
	preprocessed := !bytes.Equal(l.unit.Hello.Input, l.unit.Hello.Source)
	all := finding.Set{}
	for _, remark := range l.remarks {
		if f := remark.finding; f != nil {
			from, isSystem := systemFrom[f.File]
			f.System = isSystem && uint32(f.Line) >= from && !options.inSystemHeaders && f.Severity != wire.Finding_ERROR
			f.Werror, f.Quiet = options.areErrors && !options.areOff && !f.System, options.areOff && f.Severity != wire.Finding_NOTE
			// Columns are those of the file that the compiler has read, which #line and preprocessing hide.
			files.Inspect(f, func(file string) bool { return inputs[file] && !preprocessed })
			all.Add(f)
		}
	}
	l.sums.Findings = all.Sorted()
	l.Policy.Judge(l.sums.Findings)

	prints := map[*finding.Finding]bool{}
	pid := int(l.unit.Hello.Pid)
	cached, discarded := l.Book != nil && proc.Under(pid, "ccache"), proc.Stderr(pid) == os.DevNull
	for _, f := range l.sums.Findings {
		key := f.Key()
		if l.Book == nil || l.Tally.FirstSight(key) {
			l.sums.Passes[f.Step].CountFinding(f)
		}
		switch {
		case !f.IsShown():
			continue
		case f.Fails(): // each unit that has it must fail, whichever comes first
			prints[f], l.sums.Rejected = true, true
		case discarded: // the build does not want to see it
		case l.Book == nil, cached && f.IsCached(string(l.unit.Hello.Source), l.Policy):
			prints[f] = true
		case cached || !l.Tally.Claim(key): // it is printed after the build, or by another compiler
			continue
		default:
			prints[f] = true
		}
		if l.Book != nil {
			l.sums.Printed = append(l.sums.Printed, key)
		}
		if l.Book != nil && prints[f] {
			l.Tally.Claim(key)
		}
	}
	return prints
}

type warningOptions struct{ areOff, areErrors, inSystemHeaders bool }

func warningOptionsOf(hello *link.Hello) (warnings warningOptions) {
	for _, option := range hello.Options {
		switch option := string(option); option {
		case "-w":
			warnings.areOff = true
		case "-Werror", "-Wno-error":
			warnings.areErrors = option == "-Werror"
		case "-Wsystem-headers", "-Wno-system-headers":
			warnings.inSystemHeaders = option == "-Wsystem-headers"
		}
	}
	return warnings
}

// detail gives a diagnostic its finding's level, place, notes and hints.
func detail(d *link.Diagnostic, f *finding.Finding, files *finding.Files) *link.Diagnostic {
	if d.Severity = link.Diagnostic_Severity(f.Level); f.Level == finding.OnlyWarning {
		d.Severity = link.Diagnostic_NOTICE
	}
	place := func(at *wire.Range) *link.Range {
		if at.GetLine() == 0 {
			return nil
		}
		s := files.Span(f, at)
		// GCC opens the file to quote it, which for a pipe or a device might never end.
		if info, err := os.Stat(files.Path(s.Name)); err == nil && !info.Mode().IsRegular() {
			return nil
		}
		// It would also pad a line as far as any column.
		if _, fits := files.Text(s.Name).Offset(s.Line, s.Column); !fits {
			return &link.Range{File: at.File, Line: at.Line}
		}
		return &link.Range{File: at.File, Line: at.Line, Column: at.Column, EndLine: uint32(s.EndLine), EndColumn: uint32(s.EndColumn)}
	}
	d.At = place(f.Details.GetAt())
	for _, note := range f.Details.Notes() {
		d.Remarks = append(d.Remarks, &link.Remark{At: place(note.At), Text: note.Message})
	}
	if files.Changes(f) != nil {
		fix := &link.Remark{At: place(f.Fix().Edits[0].At), Text: f.Fix().Title()}
		for _, edit := range f.Fix().Edits {
			at := edit.At
			fix.Hints = append(fix.Hints, &link.Hint{
				At: &link.Range{File: at.File, Line: at.Line, Column: at.Column, EndLine: at.EndLine, EndColumn: at.EndColumn}, Text: edit.New,
			})
		}
		d.Remarks = append(d.Remarks, fix)
	}
	return d
}
