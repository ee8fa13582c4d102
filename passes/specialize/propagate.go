package specialize

import (
	"math/big"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// facts say which integers of a function are constant, and which of its code can run.
type facts struct {
	numbers map[*ir.Value]*big.Int // nil for a register that varies
	reached map[*ir.Block]bool
	taken   map[*ir.Edge]bool
	given   map[*ir.Value]*ir.Value // the constants that parameters are taken to be
}

// maxRounds keeps the time linear where a value takes many turns of a loop to get round.
const maxRounds = 12

// propagate follows Wegman and Zadeck, "Constant propagation with conditional
// branches" (1991), but goes over the blocks in order until nothing changes.
// It takes a constant, or nil, for each parameter.
func propagate(fn *ir.Func, constants []*ir.Value) *facts {
	f := &facts{map[*ir.Value]*big.Int{}, map[*ir.Block]bool{fn.Entry(): true}, map[*ir.Edge]bool{}, map[*ir.Value]*ir.Value{}}
	for n, param := range fn.Params()[:len(constants)] {
		if constants[n] != nil {
			f.given[param], f.numbers[param] = constants[n], f.number(constants[n])
		}
	}
	blocks := fn.Blocks()
	for range maxRounds {
		changed := false
		for _, b := range blocks {
			changed = f.reached[b] && f.visit(b) || changed
		}
		if !changed {
			return f
		}
	}
	clear(f.numbers)
	for _, b := range blocks {
		f.reached[b] = true
	}
	return f
}

// address returns the place whose address a parameter, or a copy of one, is taken to be; or else v.
func (f *facts) address(v *ir.Value) *ir.Value {
	if c := f.given[loopkit.SkipCopies(v)]; c != nil && c.Kind() == ir.Addr {
		return c.Arg(0)
	}
	return v
}

func (f *facts) isConstant(v *ir.Value) bool { return f.number(v) != nil || f.address(v) != v }

func (f *facts) visit(b *ir.Block) (changed bool) {
	preds := b.Preds()
	for _, i := range slices.Concat(b.Phis(), b.Instrs()) {
		if i.Op() != ir.Phi && i.Op() != ir.Copy && !i.Op().IsArithmetic() || !isInteger(i.Type()) {
			continue
		}
		old, seen := f.numbers[i.Result()]
		if !seen {
			f.numbers[i.Result()], changed = f.evaluate(i, preds), true
		} else if old != nil && !equal(old, f.evaluate(i, preds)) {
			f.numbers[i.Result()], changed = nil, true
		}
	}
	only := f.choice(b)
	for _, edge := range b.Succs() {
		if !f.taken[edge] && (only == nil || only == edge) {
			f.taken[edge], f.reached[edge.To()], changed = true, true, true
		}
	}
	return changed
}

func isInteger(t *ir.Type) bool { return t.IsScalar() && t.Kind() != ir.FloatType }

func equal(a, b *big.Int) bool { return a != nil && b != nil && a.Cmp(b) == 0 }

func (f *facts) number(v *ir.Value) *big.Int {
	if n, constant := ir.BigInt(v); constant && isInteger(v.Type()) {
		return wrap(n, v.Type())
	}
	return f.numbers[v]
}

// choice returns the one edge that a block's If or Switch takes, or nil.
func (f *facts) choice(b *ir.Block) *ir.Edge {
	test := b.Terminator()
	if test == nil || test.Op() != ir.If && test.Op() != ir.Switch || f.number(test.Arg(0)) == nil {
		return nil
	}
	x := f.number(test.Arg(0))
	if test.Op() == ir.Switch {
		for _, arm := range test.Cases() {
			low, high := f.number(arm.Low), f.number(arm.High)
			if low == nil || high == nil {
				return nil
			}
			if low.Cmp(x) <= 0 && x.Cmp(high) <= 0 {
				return arm.Edge
			}
		}
		return test.Default()
	}
	switch y := f.number(test.Arg(1)); {
	case y == nil || !test.Compare().IsComparison():
		return nil
	case holds(test.Compare(), x, y):
		return b.Succ(ir.True)
	}
	return b.Succ(ir.False)
}

func holds(compare ir.Op, x, y *big.Int) bool {
	switch x.Cmp(y) {
	case -1:
		return compare == ir.Lt || compare == ir.Le || compare == ir.Ne
	case 1:
		return compare == ir.Gt || compare == ir.Ge || compare == ir.Ne
	}
	return compare == ir.Eq || compare == ir.Le || compare == ir.Ge
}

// evaluate returns nil unless an instruction has one defined result.
func (f *facts) evaluate(i *ir.Instr, preds []*ir.Edge) *big.Int {
	var args []*big.Int
	for n, arg := range i.Args() {
		if i.Op() != ir.Phi || f.taken[preds[n]] {
			args = append(args, f.number(arg))
		}
	}
	if len(args) == 0 || slices.Contains(args, nil) {
		return nil
	}
	t, from := i.Type(), i.Arg(0).Type()
	switch op := i.Op(); {
	case op == ir.Phi && slices.ContainsFunc(args, func(n *big.Int) bool { return !equal(n, args[0]) }):
		return nil
	case op == ir.Convert && from.Bits() != t.Bits() && (from.Kind() == ir.PointerType || t.Kind() == ir.PointerType):
		return nil // how a pointer is extended is up to the target
	case op == ir.Phi || op == ir.Copy || op == ir.Convert:
		return wrap(args[0], t)
	case op.IsComparison():
		return wrap(truth(holds(op, args[0], args[1])), t)
	}
	n := compute(i.Op(), args[0], args[len(args)-1], t)
	if n == nil || !t.IsUnsigned() && !i.Block().Func().SignedWraps() && !equal(n, wrap(n, t)) {
		return nil
	}
	return wrap(n, t)
}

// compute returns the exact result, whether or not it fits in t.
func compute(op ir.Op, x, y *big.Int, t *ir.Type) *big.Int {
	if (op == ir.Div || op == ir.Rem) && y.Sign() == 0 ||
		(op == ir.Shl || op == ir.Shr) && (!y.IsUint64() || y.Uint64() >= uint64(t.Bits())) {
		return nil
	}
	switch n := new(big.Int); op {
	case ir.Neg:
		return n.Neg(x)
	case ir.Not:
		return n.Not(x)
	case ir.Abs:
		return n.Abs(x)
	case ir.Add:
		return n.Add(x, y)
	case ir.Sub:
		return n.Sub(x, y)
	case ir.Mul:
		return n.Mul(x, y)
	case ir.Div:
		return n.Quo(x, y)
	case ir.Rem:
		return n.Rem(x, y)
	case ir.And:
		return n.And(x, y)
	case ir.Or:
		return n.Or(x, y)
	case ir.Xor:
		return n.Xor(x, y)
	case ir.Shl:
		return n.Lsh(x, uint(y.Uint64()))
	case ir.Shr:
		return n.Rsh(x, uint(y.Uint64()))
	case ir.Min:
		return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp)
	case ir.Max:
		return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp)
	}
	return nil
}
