package lintcalls

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A frame holds the facts about the registers of one activation of a function.
type frame struct {
	*unit
	facts       *table
	expressions map[expression]*symbol
}

// enter binds the parameters, if the arguments fit them.
func (u *unit) enter(fn *ir.Func, args []fact, facts *table, expressions map[expression]*symbol) frame {
	f := frame{u, facts, expressions}
	for n, param := range fn.Params() {
		if n >= len(args) || param.Kind() != ir.Reg || !isWord(param.Type()) {
			continue
		}
		arg := args[n]
		if arg.isNumber() {
			arg.n = fit(arg.n, param.Type())
		}
		f.facts.set(param, arg)
	}
	return f
}

func (f frame) value(v *ir.Value) fact {
	if known, ok := f.facts.get(v); ok {
		return known
	}
	if v.Kind() == ir.Addr {
		return f.address(v.Arg(0))
	}
	if isWord(v.Type()) {
		if n, ok := ir.Int(v); ok {
			return number(fit(n, v.Type()))
		}
		if n, ok := ir.Uint(v); ok {
			return number(int64(n))
		}
	}
	other := unknown(v.IsConst())
	f.facts.set(v, other)
	return other
}

func (f frame) args(i *ir.Instr) []fact {
	facts := make([]fact, 0, 2)
	for n := 0; i.Arg(n) != nil; n++ {
		facts = append(facts, f.value(i.Arg(n)))
	}
	return facts
}

func (f frame) address(place *ir.Value) fact {
	at := ir.Decompose(place)
	var p fact
	switch base := at.Base; {
	case base.Kind() == ir.Local || base.Kind() == ir.StringConst:
		p.base = f.intern(base, symbol{local: base})
	case base.Kind() == ir.GlobalRef:
		p.base = f.intern(base.Global(), symbol{global: base.Global()})
	case base.IsPlace():
		p.base = f.intern(base, symbol{})
	default:
		p = f.value(base)
	}
	for _, t := range at.Terms {
		if t.Stride < 0 {
			p = fact{base: f.intern(place, symbol{})}
		} else {
			p = f.moved(p, f.value(t.Index), t.Stride)
		}
	}
	p.n += at.Offset
	return p
}

// An expression is a key under which equal computations get one symbol.
type expression struct {
	op    ir.Op
	x, y  fact
	scale int64
	t     *ir.Type
}

func (f frame) named(e expression) *symbol {
	e.x.via, e.y.via = 0, 0
	s := f.expressions[e]
	if s == nil {
		s = new(symbol)
		f.expressions[e] = s
	}
	return s
}

func (f frame) moved(p, by fact, scale int64) fact {
	if by.isNumber() {
		p.n += by.n * scale
		return p
	}
	p.index = f.named(expression{op: ir.PtrAdd, x: fact{index: p.index}, y: by, scale: scale})
	p.maybeConst = p.maybeConst || by.maybeConst
	return p
}

func (f frame) callee(call *ir.Instr) *ir.Global {
	if call.Callee() != nil || call.CalleeValue() == nil {
		return call.Callee()
	}
	to := f.value(call.CalleeValue())
	if to.base == nil || to.index != nil || to.n != 0 || to.base.global == nil || to.base.global.Type().Kind() != ir.FuncType {
		return nil
	}
	return to.base.global
}

// compute returns what is known of the result of an instruction other than a phi or a
// call. It reports false if only the fact's maybeConst is known.
func (f frame) compute(i *ir.Instr) (fact, bool) {
	if i.Op() == ir.Load {
		return f.load(i.Arg(0))
	}
	args := f.args(i)
	maybeConst := slices.ContainsFunc(args, func(a fact) bool { return a.maybeConst }) ||
		len(args) > 0 && !slices.ContainsFunc(args, func(a fact) bool { return !a.isFixed() })
	if !i.Op().IsArithmetic() || !isWord(i.Type()) || !isWord(i.Arg(0).Type()) {
		return fact{maybeConst: maybeConst && i.Op() != ir.Asm}, false
	}
	op, t, from, x, y := i.Op(), i.Type(), i.Arg(0).Type(), args[0], args[len(args)-1]
	switch {
	case op == ir.Copy || op == ir.Convert && t.Kind() == ir.PointerType && from.Kind() == ir.PointerType:
		return x, true
	case op == ir.Convert && from.Kind() == ir.PointerType && !x.isNumber():
		maybeConst = true // the distance to another such integer may be a constant
	case op == ir.PtrAdd:
		y.n = fit(y.n, t)
		return f.moved(x, y, 1), true
	case op == ir.Select && x.isNumber():
		return args[2-truth(x.n != 0)], true
	case op == ir.Select:
		return fact{maybeConst: maybeConst}, false
	case op.IsComparison():
		holds, known := compare(op, x, y, from)
		if known {
			return holds, true
		}
		if maybeConst = holds.maybeConst; x.isZero() {
			op, x, y = op.Swapped(), y, x
		}
	case (op == ir.And || op == ir.Mul) && (x.isZero() || y.isZero()):
		return number(0), true
	case op == ir.Or && t.Kind() == ir.BoolType && (x == number(1) || y == number(1)):
		return number(1), true
	case x.isNumber() && y.isNumber() || op == ir.PtrDiff && x.sameSymbols(y):
		if n, ok := calculate(op, x.n, y.n, from); ok {
			return number(fit(n, t)), true
		}
	}
	return fact{base: f.named(expression{op: op, x: x, y: y, t: t}), maybeConst: maybeConst}, true
}

func (f frame) load(place *ir.Value) (fact, bool) {
	if g := place.Global(); g != nil {
		if target := f.onlyTarget(g); target != nil {
			return fact{base: f.intern(target, symbol{global: target})}, true
		}
	}
	from := f.address(place)
	return fact{maybeConst: !place.IsVolatile() && (from.maybeConst || f.mayHoldConstant(from.base))}, false
}

// compare returns 0 or 1. It reports false if only the fact's maybeConst is known.
func compare(op ir.Op, x, y fact, t *ir.Type) (fact, bool) {
	if x.isZero() && !y.isNumber() {
		op, x, y = op.Swapped(), y, x
	}
	switch equality := op == ir.Eq || op == ir.Ne; {
	case !isWord(t) || !op.IsComparison():
	case x.isNumber() && y.isNumber():
		n, _ := calculate(op, x.n, y.n, t)
		return number(n), true
	case x.sameSymbols(y):
		n, _ := calculate(op, truth(x.n > y.n), truth(x.n < y.n), t)
		return number(n), true
	case equality && y.isZero() && x.base.isObject() && (x.base.global == nil || !x.base.global.Is(ir.Weak)):
		return number(truth(op == ir.Ne)), true
	}
	testsOverlap := x.base == y.base && x.via != y.via
	maybeConst := x.maybeConst || y.maybeConst || x.isFixed() && y.isFixed() || testsOverlap
	return fact{maybeConst: maybeConst}, false
}

// takenEdge returns the edge by which an If or a Switch is sure to go, or else nil.
func (f frame) takenEdge(branch *ir.Instr) (sure *ir.Edge, maybeConst bool) {
	x := f.value(branch.Arg(0))
	if branch.Op() == ir.If {
		switch holds, known := compare(branch.Compare(), x, f.value(branch.Arg(1)), branch.Arg(0).Type()); {
		case !known:
			return nil, holds.maybeConst
		case holds.n != 0:
			return branch.Block().Succ(ir.True), false
		}
		return branch.Block().Succ(ir.False), false
	}
	if !x.isNumber() {
		return nil, x.maybeConst
	}
	return f.edgeFor(branch, x.n), false
}

func isBranch(i *ir.Instr) bool { return i != nil && (i.Op() == ir.If || i.Op() == ir.Switch) }

func setsRegister(i *ir.Instr) bool { return len(i.Results()) == 1 && i.Result().Kind() == ir.Reg }
