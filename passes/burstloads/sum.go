package burstloads

import (
	"fmt"
	"maps"
	"math/big"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A sum is a value in iteration k, extended to a word as its type asks:
// constant + stride*k + multiples of invariants, all modulo the size of a word.
type sum struct {
	constant, stride int64
	terms            map[int]int64 // by index into loop.terms
}

// plus returns a + times*b.
func (l *loop) plus(a, b sum, times int64) sum {
	wrap := func(n int64) int64 { return n << (64 - l.wordBits) >> (64 - l.wordBits) }
	s := sum{wrap(a.constant + times*b.constant), wrap(a.stride + times*b.stride), map[int]int64{}}
	maps.Copy(s.terms, a.terms)
	for n, factor := range b.terms {
		if s.terms[n] = wrap(s.terms[n] + times*factor); s.terms[n] == 0 {
			delete(s.terms, n)
		}
	}
	return s
}

func (s sum) isConstant() bool { return s.stride == 0 && len(s.terms) == 0 }

// maxSteps bounds the work on one address, whose expression may share parts many times over.
const maxSteps = 256

// A reader turns the address of one read into a sum.
type reader struct {
	*loop
	afterTest bool
	steps     int
}

func (r *reader) address(place *ir.Value) (sum, bool) {
	at := ir.Decompose(place)
	if at.Base.IsPlace() {
		return sum{}, false
	}
	s, ok := r.value(at.Base)
	for _, t := range at.Terms {
		if t.Index == nil {
			return sum{}, false
		}
		index, linear := r.value(t.Index)
		s, ok = r.plus(s, index, t.Stride), ok && linear && t.Stride >= 0
	}
	return r.plus(s, sum{constant: at.Offset}, 1), ok
}

func (r *reader) value(v *ir.Value) (sum, bool) {
	if r.steps++; r.steps > maxSteps || !isWhole(v.Type()) {
		return sum{}, false
	}
	if n, ok := ir.BigInt(v); ok {
		low := n.And(n, new(big.Int).SetUint64(1<<64-1)).Uint64()
		return r.plus(sum{}, sum{constant: int64(low)}, 1), true
	}
	if v.Kind() == ir.Addr {
		return r.address(v.Arg(0))
	}
	if def := v.Def(); r.defines(v) || def != nil && def.Op() == ir.Copy && def.Arg(0).Kind() != ir.Addr {
		if s, ok := r.result(def); ok {
			return s, true
		}
	}
	n := r.number(v)
	return sum{terms: map[int]int64{n: 1}}, n >= 0
}

func isWhole(t *ir.Type) bool { return t.IsScalar() && t.Kind() != ir.FloatType }

func (r *reader) result(i *ir.Instr) (sum, bool) {
	t := i.Type()
	switch i.Op() {
	case ir.Phi:
		return r.induction(i)
	case ir.Copy:
		return r.value(i.Arg(0))
	case ir.Convert:
		s, ok := r.value(i.Arg(0))
		return s, ok && (t.Bits() >= r.wordBits || holds(t, i.Arg(0).Type()))
	case ir.Neg:
		s, ok := r.value(i.Arg(0))
		return r.plus(sum{}, s, -1), ok && r.isExact(i)
	case ir.Add, ir.PtrAdd, ir.Sub, ir.Mul, ir.Shl:
		return r.binary(i)
	}
	return sum{}, false
}

// holds reports whether every value of type from is one of type t.
func holds(t, from *ir.Type) bool {
	if t.IsUnsigned() == from.IsUnsigned() {
		return t.Bits() >= from.Bits()
	}
	return from.IsUnsigned() && t.Bits() > from.Bits()
}

// isExact reports whether an instruction wraps only as a word does, or not at all.
func (r *reader) isExact(i *ir.Instr) bool {
	t := i.Type()
	return t.Bits() >= r.wordBits || !t.IsUnsigned() && !i.Block().Func().SignedWraps() && i.Op() != ir.Shl
}

func (r *reader) binary(i *ir.Instr) (sum, bool) {
	x, okX := r.value(i.Arg(0))
	y, okY := r.value(i.Arg(1))
	switch op := i.Op(); {
	case !okX || !okY:
	case !r.isExact(i):
		return r.plus(x, sum{constant: r.count.Step}, 1), y.isConstant() && r.stepsCounter(i, y.constant)
	case op == ir.Add || op == ir.PtrAdd:
		return r.plus(x, y, 1), true
	case op == ir.Sub:
		return r.plus(x, y, -1), true
	case op == ir.Shl:
		return r.plus(sum{}, x, 1<<uint64(y.constant)), y.isConstant()
	case y.isConstant():
		return r.plus(sum{}, x, y.constant), true
	case x.isConstant():
		return r.plus(sum{}, y, x.constant), true
	}
	return sum{}, false
}

// stepsCounter reports whether i gives the counter's next value, as i-1 does in a
// loop that counts down. Once the test has passed, that has not wrapped either.
func (r *reader) stepsCounter(i *ir.Instr, by int64) bool {
	from, unused := loopkit.SkipCopies(i.Arg(0)), 64-i.Type().Bits()
	return r.afterTest && i.Op() == ir.Add && from == r.count.Phi.Result() &&
		by<<unused>>unused == r.count.Step && r.counterStaysInRange()
}

func (r *reader) induction(phi *ir.Instr) (sum, bool) {
	iv, found := r.inductions[phi]
	if !found {
		return sum{}, false
	}
	start, ok := r.value(iv.Start)
	exact := iv.NoWrap || phi.Type().Bits() >= r.wordBits || phi == r.count.Phi && r.counterStaysInRange()
	return r.plus(start, sum{stride: iv.Step}, 1), ok && exact
}

// counterStaysInRange reports whether the loop's test stops the counter before it wraps.
func (r *reader) counterStaysInRange() bool {
	c := r.count
	if c.Tested != c.Phi.Result() {
		return false
	}
	isZero := func(v *ir.Value) bool { n, ok := ir.Int(v); return ok && n == 0 }
	return c.Compare != ir.Ne ||
		c.Tested.Type().IsUnsigned() && (c.Step == 1 && isZero(c.Start) || c.Step == -1 && isZero(c.Limit))
}

// number returns the index of an invariant among the terms, or -1 if v varies or
// cannot be computed before the loop. Two computations of row*n get one index.
func (l *loop) number(v *ir.Value) int {
	if n, ok := l.known[v]; ok {
		return n
	}
	l.known[v] = -1
	var key any = v
	if def := v.Def(); l.defines(v) {
		if !def.Op().IsArithmetic() || def.MayTrap() || !isWhole(v.Type()) {
			return -1
		}
		text := fmt.Sprint(def.Op(), v.Type())
		for _, arg := range def.Args() {
			if !isWhole(arg.Type()) || l.number(arg) < 0 {
				return -1
			}
			text += fmt.Sprint(" ", l.number(arg))
		}
		key = text
	} else if v.Kind() != ir.Reg && v.Kind() != ir.IntConst {
		return -1
	}
	if _, ok := l.numbers[key]; !ok {
		l.numbers[key] = len(l.terms)
		l.terms = append(l.terms, v)
	}
	l.known[v] = l.numbers[key]
	return l.known[v]
}
