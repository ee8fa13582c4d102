package analysis

// This file gives a call the effects of its model.

import (
	"slices"
	"strings"
)

func (w *walker) applyModel(s *Step) {
	m, st := &s.Model, s.st
	w.keepState(s)
	for _, v := range slices.Concat(s.withPrinted(m.Scans), s.Values(slices.Concat(m.Reads, m.Writes, m.Locks, m.Unlocks)...)) {
		w.use(st, s.instr, s.Name, v.v)
	}
	var origins []origin
	if w.Marks == Data {
		for _, v := range s.withPrinted(m.Copies) {
			origins = addOrigins(origins, w.origins(st, v.v))
		}
	}
	for _, v := range s.Values(m.Writes...) {
		w.blur(st, s.written(v.v), true)
	}
	if s.instr.Result.Kind != isUnknown {
		w.blur(st, s.result.v, true)
	} else if into := s.Values(m.Returns...); len(into) > 0 && into[0].v.sym != nil {
		s.result.v = w.index(st, into[0].v, w.fresh(), 1)
	}
	for _, a := range slices.Concat(m.Allocates, m.Source, m.To) {
		if at := s.Values(Arg{N: a.N}); a.Indirect && len(at) > 0 {
			w.store(st, cell{at[0].v, w.body.Word, holdsPointer, value{sym: w.newSymbol(shape{kind: allocated})}})
		}
	}
	for _, old := range s.Values(m.Frees...) {
		if result := s.result.v.sym; w.Marks == Data && result != nil && result.kind == allocated { // realloc keeps the pointers too
			result.alternatives = w.fewest(alternatives([]value{old.v}), st, st)
		}
	}
	w.pinned = append(w.pinned, s.result.v)
	for _, v := range s.Values(m.To...) {
		if w.Marks == Data {
			w.fill(st, v.v, extended(origins, w.note(s.instr, "copied by "+s.Name+prefixed(" to ", v.name))), true)
		}
	}
}

// written narrows a buffer to the bytes that the call's size allows, if that is known.
func (s *Step) written(v value) value {
	size := int64(1)
	for _, factor := range s.Values(s.Model.Size...) {
		n, known := s.st.numbers(factor.v).single()
		if !known || n <= 0 || n >= openEnded || v.sym == nil || v.sym.kind == indexed {
			return v
		}
		size *= n
	}
	if len(s.Model.Size) == 0 {
		return v
	}
	return v.within(0, part{0, size})
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// withPrinted is Values, but a format brings along the arguments that it prints as text.
func (s *Step) withPrinted(args []Arg) []Value {
	values := s.Values(args...)
	for _, format := range s.Model.Format {
		if !slices.Contains(args, format) || format.N < 1 || format.N > len(s.args) {
			continue
		}
		text, rest := s.args[format.N-1].Text(), s.args[format.N:]
		known := s.variadic && strings.Contains(text, "%") && !strings.Contains(text, "$")
		verbs := conversions(text)
		for n, v := range rest {
			if known && n < len(verbs) && (verbs[n] == 's' || verbs[n] == 'c' && s.w.Marks == Data) || !known && s.instr.Args[format.N+n+1].Pointer {
				values = append(values, v)
			}
		}
	}
	return values
}

// conversions returns the letter for each argument that a format takes, or * for a width.
func conversions(format string) (verbs []byte) {
	inside := false
	for _, c := range []byte(format) {
		switch {
		case c == '%':
			inside = !inside
		case !inside || strings.IndexByte("#0123456789-+ .'hlLqjztI", c) >= 0:
		case c == 'm':
			inside = false
		default:
			verbs, inside = append(verbs, c), c == '*'
		}
	}
	return verbs
}
