package ir

// A Range is a stretch of one source file. Columns count bytes from 1, and End is
// just past the last byte. The zero Range is an unknown one.
type Range struct{ Start, End Pos }

// Range returns the range itself, so that it can stand where a [Pos] or an [Instr] can.
func (r Range) Range() Range { return r }

// Range returns the empty range at the position.
func (p Pos) Range() Range { return Range{p, p} }

// Range returns the source text of a call to a named function, from its object or scope to its
// closing parenthesis. It is unknown for other instructions, and unless the file has just that
// call there: so not in a macro, a system header, preprocessed source, a unit with #line, or an LTO link.
func (i *Instr) Range() Range {
	s, at := i.source(), i.Pos()
	if s == nil || s.endColumn == 0 || at.Line == 0 {
		return Range{}
	}
	return Range{
		Pos{at.File, at.Line - int(s.linesBefore), at.Column + int(s.startOffset)},
		Pos{at.File, at.Line + int(s.linesAfter), int(s.endColumn)},
	}
}
