package specialize

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// constantsOf returns, for each of fn's parameters, the constant that a call gives it, or nil.
func (s specializer) constantsOf(call *ir.Instr, fn *ir.Func) []*ir.Value {
	e, known := s.Edit(fn), s.factsOf(call.Block().Func())
	constants := make([]*ir.Value, len(fn.Params()))
	for n, param := range fn.Params() {
		arg, t := call.Arg(n), param.Type()
		if !known.reached[call.Block()] || param.Kind() != ir.Reg || !t.IsScalar() {
			continue
		}
		if number := known.number(arg); number != nil {
			if t.Kind() == ir.BoolType {
				number = truth(number.Sign() != 0)
			}
			constants[n] = e.BigInt(t, wrap(number, t))
			continue
		}
		if t.IsRestrict() {
			continue // an address in its place would not say what it cannot alias
		}
		source := loopkit.SkipCopies(arg)
		// A copy of a string may lie elsewhere, and a caller that kept its address could tell.
		if source == arg || source.Kind() != ir.Addr || source.Arg(0).Base().Kind() != ir.StringConst {
			constants[n] = e.Import(source)
		}
	}
	return constants
}

func fixed(constants []*ir.Value) (n int) {
	for _, c := range constants {
		if c != nil {
			n++
		}
	}
	return n
}

// same reports whether two constants are alike. Names do not tell: two variables may share one.
func same(a, b *ir.Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	text, _ := ir.String(a)
	other, _ := ir.String(b)
	return a.Kind() == b.Kind() && a.Global() == b.Global() && text == other && a.String() == b.String() &&
		a.Field().BitOffset == b.Field().BitOffset && slices.EqualFunc(a.Args(), b.Args(), same)
}

func describe(fn *ir.Func, constants []*ir.Value) string {
	var parts []string
	for n, param := range fn.Params() {
		if constants[n] != nil {
			parts = append(parts, fmt.Sprintf("%s=%v", param.Name(), constants[n]))
		}
	}
	return strings.Join(parts, ", ")
}

func truth(holds bool) *big.Int {
	if holds {
		return big.NewInt(1)
	}
	return new(big.Int)
}

// wrap reduces n to the range of t, as two's complement does.
func wrap(n *big.Int, t *ir.Type) *big.Int {
	size := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()))
	n = new(big.Int).Mod(n, size)
	if !t.IsUnsigned() && n.Bit(t.Bits()-1) == 1 {
		n.Sub(n, size)
	}
	return n
}
