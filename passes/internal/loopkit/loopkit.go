// Package loopkit has what the loop passes share. Like them, it uses only the public SDK.
package loopkit

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// All is the option that turns a loop pass's cost model off.
var All = pass.Bool("all", false, "make every change that is safe, whether or not it pays")

// Explain is the option that makes a loop pass say what it does.
var Explain = pass.Bool("explain", false, "print a note on what is done, and on why something is not")

// Notef prints a note if the user asked for [Explain].
func Notef(e *pass.Editor, at *ir.Instr, format string, args ...any) {
	if Explain.Get(e) {
		e.Notef(at, format, args...)
	}
}

// Anchor returns the instruction at which to report on a loop: the test of its first exit.
func Anchor(l *ir.Loop) *ir.Instr {
	for _, exit := range l.Exits() {
		if test := exit.From().Terminator(); test != nil {
			return test
		}
	}
	return nil
}

// Instrs returns the instructions of some blocks in order, without the phis.
func Instrs(blocks ...*ir.Block) []*ir.Instr {
	var all []*ir.Instr
	for _, b := range blocks {
		all = append(all, b.Instrs()...)
	}
	return all
}

// Size returns how many instructions of some blocks GCC is likely to keep.
func Size(blocks ...*ir.Block) int {
	return len(slices.DeleteFunc(Instrs(blocks...), func(i *ir.Instr) bool { return i.Op() == ir.Copy || i.Op() == ir.Clobber }))
}

// SkipCopies returns what v is a copy of, through any number of copies, or else v.
func SkipCopies(v *ir.Value) *ir.Value {
	for v.Def() != nil && v.Def().Op() == ir.Copy {
		v = v.Def().Arg(0)
	}
	return v
}

// HasAbnormalEdges reports whether a function uses setjmp, or a computed or non-local goto.
func HasAbnormalEdges(fn *ir.Func) bool {
	// Where nothing else is called, no edge leads back to setjmp, and GCC still treats it specially.
	for call := range fn.InstrsOf(ir.Call) {
		if g := call.Callee(); g != nil && g.Is(ir.ReturnsTwice) {
			return true
		}
	}
	return slices.ContainsFunc(fn.Blocks(), (*ir.Block).HasAbnormalPred)
}

// Stay returns the other edge of the If that a loop is left by.
func Stay(exit *ir.Edge) *ir.Edge {
	if exit.Kind() == ir.True {
		return exit.From().Succ(ir.False)
	}
	return exit.From().Succ(ir.True)
}

// MayOverflow reports whether an instruction is a signed sum, difference or
// product whose overflow is undefined.
func MayOverflow(i *ir.Instr) bool {
	return slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul}, i.Op()) &&
		i.Type().Kind() == ir.IntType && !i.Type().IsUnsigned() && !i.Block().Func().SignedWraps()
}

// HasUnsigned reports whether a pass can make the unsigned type that is as wide as t.
func HasUnsigned(t *ir.Type) bool {
	return t.IsScalar() && slices.Contains([]int{8, 16, 32, 64}, t.Bits())
}

// MakeWrap has an instruction that [MayOverflow] compute in the unsigned type,
// where nothing is undefined. Its type must pass [HasUnsigned].
func MakeWrap(e *pass.Editor, i *ir.Instr) {
	b, u := e.Before(i), e.UintType(i.Type().Bits())
	e.Replace(i, b.Convert(b.Op(i.Op(), b.Convert(i.Arg(0), u), b.Convert(i.Arg(1), u)), i.Type()))
}
