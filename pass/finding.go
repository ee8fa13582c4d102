package pass

import (
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Finding is a diagnostic with all that belongs to it, for [Context.Report] and [Build.Report].
// Only Message is needed.
type Finding struct {
	At       Place // nil for the function as a whole, or in a whole-build step for none
	Message  string
	Rule     string // the ID of one of [Pass.Rules]; empty if the pass has only one kind of finding
	Severity Severity
	CWE      int    // its number in the Common Weakness Enumeration
	Path     []Note // how the program gets there, first step first
	Related  []Note // other places that matter, such as a declaration
	Fix      Fix
	// Function names the function that At is in. Only a whole-build step needs to say so.
	Function string
}

// A Place is an [*ir.Instr], an [ir.Pos] or an [ir.Range]. In a whole-build step,
// its file is one that [Origin.Locate] has named.
type Place interface{ Range() ir.Range }

// Severity is how much a finding matters, unless the user says otherwise with --severity.
type Severity int

// The severities are those of [Context.Warnf], [Context.Errorf] and [Context.Notef].
const (
	SeverityWarning = Severity(wire.Finding_WARNING)
	SeverityError   = Severity(wire.Finding_ERROR)
	SeverityNote    = Severity(wire.Finding_NOTE)
)

// A Note is a step of a finding's path, or a related place.
type Note struct {
	At      Place
	Message string
}

// A Fix is a change to the source, which `gimbal run --fix` makes whole or not at all. It is
// left out if the place of any edit is unknown, as in a macro, or if the source is not as an edit expects.
type Fix struct {
	Message string // what it does, as in "use fgets"
	Edits   []Edit
}

// An Edit puts New in the place of At's text. At an [ir.Pos], that is an insertion.
type Edit struct {
	At Place
	// Old, if set, is the text that At must begin with, and only that is replaced. It must not be part of a longer word.
	Old string
	New string
}

// A Rule is one kind of a pass's findings. Users name it as PASS/ID or as ID.
type Rule struct {
	ID  string // of letters, digits, - and _
	Doc string // a one-line summary, then any details, such as how to mend the code
}

// Report has GCC print a finding: its path and related places as notes, and its fix as a fix-it hint.
func (c *Context) Report(f Finding) {
	at, _ := f.At.(*ir.Instr)
	if at != nil && at.ID() != 0 {
		f.At = nil // GCC knows more of the statement's place, such as the macros that it comes from
	}
	c.report(wire.Finding_Severity(f.Severity), at, f.Message, f.details())
}

// Report has gimbal print a finding, in the form that GCC would.
func (b *Build) Report(f Finding) {
	details := f.details()
	at := details.GetAt()
	b.reply.Findings = append(b.reply.Findings, &wire.BuildFinding{
		Severity: wire.Finding_Severity(f.Severity), Message: validText(f.Message), Function: validText(f.Function),
		File: at.GetFile(), Line: at.GetLine(), Column: at.GetColumn(), Details: details,
	})
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (f *Finding) details() *wire.Details {
	return &wire.Details{
		Rule: validText(f.Rule), At: encodePlace(f.At), Cwe: uint32(max(f.CWE, 0)),
		Path: encodeNotes(f.Path), Related: encodeNotes(f.Related), Fix: f.Fix.encode(),
	}
}

func encodeNotes(notes []Note) (encoded []*wire.Note) {
	for _, note := range notes {
		encoded = append(encoded, &wire.Note{At: encodePlace(note.At), Message: validText(note.Message)})
	}
	return encoded
}

func (f Fix) encode() *wire.Fix {
	if len(f.Edits) == 0 {
		return nil
	}
	fix := &wire.Fix{Message: validText(f.Message)}
	for _, edit := range f.Edits {
		at := rangeOf(edit.At)
		if edit.Old != "" {
			at.End = after(at.Start, edit.Old)
		}
		if at.Start.Line <= 0 || at.Start.Column <= 0 || at.End.Line <= 0 || at.End.File != at.Start.File {
			return nil
		}
		fix.Edits = append(fix.Edits, &wire.Edit{At: encodeRange(at), Old: []byte(edit.Old), New: []byte(edit.New)})
	}
	return fix
}

// after returns the position just past a text that starts at pos.
func after(pos ir.Pos, text string) ir.Pos {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		return ir.Pos{File: pos.File, Line: pos.Line + strings.Count(text, "\n"), Column: len(text) - last}
	}
	pos.Column += len(text)
	return pos
}

func rangeOf(place Place) ir.Range {
	if i, isInstr := place.(*ir.Instr); place == nil || isInstr && i == nil {
		return ir.Range{}
	}
	return place.Range()
}

// encodePlace gives an instruction without a range, as in a macro, its position.
func encodePlace(place Place) *wire.Range {
	at := rangeOf(place)
	if i, _ := place.(*ir.Instr); i != nil && at.Start.Line == 0 {
		at.Start = i.Pos()
	}
	if at.Start.File == "" {
		return nil
	}
	if at.End.File != at.Start.File || at.End == at.Start {
		at.End = ir.Pos{}
	}
	return encodeRange(at)
}

func encodeRange(r ir.Range) *wire.Range {
	return &wire.Range{
		File: []byte(r.Start.File), Line: uint32(max(r.Start.Line, 0)), Column: uint32(max(r.Start.Column, 0)),
		EndLine: uint32(max(r.End.Line, 0)), EndColumn: uint32(max(r.End.Column, 0)),
	}
}
