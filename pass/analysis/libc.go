package analysis

// This file has what a model cannot say of the C library: its macros, and the state that it keeps between calls.

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// isThrough reports whether a place is what the result of one of the functions points to.
func isThrough(place *ir.Value, names ...string) bool {
	if place.Kind() != ir.Deref || place.Arg(0).Def() == nil {
		return false
	}
	callee := place.Arg(0).Def().Callee()
	return callee != nil && slices.Contains(names, callee.Name())
}

// macro lowers a load that is one of glibc's macros, and reports whether it is.
func (l *lowerer) macro(load *ir.Instr) bool {
	place, result := load.Arg(0), load.Result()
	// Code that does not ask whether errno is 0 knows that a call has failed.
	if isThrough(place, "__errno_location") && !isComparedWithZero(result) {
		l.operands[result] = l.define(instr{Op: opErrno})
		return true
	}
	if place.Kind() != ir.Deref {
		return false
	}
	// With optimisation, tolower and toupper look into a table.
	if sum := place.Arg(0).Def(); sum != nil && sum.Op() == ir.PtrAdd {
		if table := sum.Arg(0).Def(); table != nil && table.Op() == ir.Load && isThrough(table.Arg(0), "__ctype_tolower_loc", "__ctype_toupper_loc") {
			l.operands[result] = l.define(instr{Math: ir.Xor, Args: []operand{l.value(sum.Arg(1)), {}}})
			return true
		}
	}
	return false
}

func isComparedWithZero(v *ir.Value) bool {
	for _, use := range v.Uses() {
		if n, isConst := ir.Int(use.Arg(1)); isConst && n == 0 && (use.Op() == ir.If || use.Op().IsComparison()) {
			return true
		}
	}
	return false
}

// keepState moves the pointers that a standard function keeps in a global variable.
func (w *walker) keepState(s *Step) {
	variable := func(symbol string) value {
		return w.intern(shape{kind: global, decl: w.unique(&declared{Key: Key{Symbol: symbol}})})
	}
	switch word := w.body.Word; {
	case w.Marks != Data || !s.Model.Standard || len(s.args) < 2:
	case s.Name == "strtok" && s.st.isNull(s.args[0].v):
		s.args[0].v = w.load(s.st, variable("strtok's place"), word, holdsPointer)
	case s.Name == "strtok":
		w.store(s.st, cell{variable("strtok's place"), word, holdsPointer, s.args[0].v})
	case strings.Contains(s.Name, "getopt"):
		argument := w.load(s.st, w.index(s.st, s.args[1].v, w.fresh(), word), word, holdsPointer)
		w.store(s.st, cell{variable("optarg"), word, holdsPointer, argument})
	}
}
