package analysis

// This file turns a function's IR into a body.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

type lowerer struct {
	fn       *ir.Func
	body     *body
	block    *block
	at       position
	operands map[*ir.Value]operand // of registers, and the addresses of locals
	globals  map[*ir.Global]int32
	links    map[*ir.Type]bool
	tests    map[string]int32
	numbers  map[*ir.Block]int
	count    int32 // of registers and locals
}

func lower(fn *ir.Func) *body {
	blocks := fn.Blocks()
	l := &lowerer{
		fn: fn, operands: map[*ir.Value]operand{}, globals: map[*ir.Global]int32{}, numbers: map[*ir.Block]int{}, links: map[*ir.Type]bool{},
		tests: map[string]int32{},
		body:  &body{Blocks: make([]block, len(blocks)), System: fn.Is(ir.System), Pointer: isPointer(fn.Type().Elem()), Effects: effects(fn.Annotations())},
	}
	if fn.Is(ir.AddressTaken) {
		l.body.Type = fn.Type().String()
	}
	l.body.Word = 8
	if fn.Unit().Machine() == "i386" {
		l.body.Word = 4
	}
	annotated := map[string][]string{}
	for _, v := range fn.Variables() {
		if v.IsParam {
			annotated[v.Name] = effects(v.Annotations)
		}
	}
	l.block = &l.body.Blocks[0]
	for n, p := range fn.Params() {
		l.body.Params = append(l.body.Params, param{p.Name(), annotated[p.Name()]})
		// A struct comes as the address of the caller's copy.
		if given := (operand{Kind: isParam, N: int32(n)}); p.IsPlace() && !isAggregate(p.Type()) {
			l.access(opStore, p.Type(), l.address(p), given)
		} else {
			l.operands[p] = given
		}
	}
	for n, b := range loopsTogether(blocks) {
		l.numbers[b] = n
	}
	for _, b := range blocks {
		l.block = &l.body.Blocks[l.numbers[b]]
		l.block.Join = len(b.Preds()) > 1
		for _, phi := range b.Phis() {
			l.operands[phi.Result()] = l.register()
		}
		for _, i := range b.Instrs() {
			l.at = l.position(i)
			l.instr(i)
			if i.Op() != ir.Clobber {
				l.block.End = cmp.Or(l.at, l.block.End)
			}
		}
	}
	for _, b := range blocks {
		l.block = &l.body.Blocks[l.numbers[b]]
		l.edges(b)
	}
	l.findLive()
	return l.body
}

func effects(annotations []string) (found []string) {
	for _, text := range annotations {
		if isEffect(text) {
			found = append(found, text)
		}
	}
	return found
}

func (l *lowerer) position(i *ir.Instr) position {
	r := i.Range()
	if r.Start.Line == 0 {
		r.Start = i.Pos()
	}
	if r.Start.Line == 0 {
		return position{}
	}
	file := slices.Index(l.body.Files, r.Start.File)
	if file < 0 {
		file, l.body.Files = len(l.body.Files), append(l.body.Files, r.Start.File)
	}
	return position{int32(file), int32(r.Start.Line), int32(r.Start.Column), int32(r.End.Line), int32(r.End.Column)}
}

func (l *lowerer) register() operand {
	l.count++
	return operand{Kind: isRegister, N: l.count}
}

func (l *lowerer) emit(i instr) {
	if i.Op >= opLoad && i.Op != opEnd {
		i.At = l.at
	}
	l.block.Instrs = append(l.block.Instrs, i)
}

func (l *lowerer) define(i instr) operand {
	result := l.register()
	i.Dst = result.N
	l.emit(i)
	return result
}

func constant(n int64) operand { return operand{Kind: isConstant, Offset: n} }

// integer reads a constant so that a conversion between signed and unsigned keeps its value.
func integer(v *ir.Value) (int64, bool) {
	n, fits := ir.Int(v)
	if u, unsigned := ir.Uint(v); !fits && unsigned {
		n, fits = int64(u), true
	}
	if fits && v.Type().Bits() == 32 {
		n = int64(int32(n))
	}
	return n, fits
}

func (l *lowerer) value(v *ir.Value) operand {
	if n, ok := integer(v); ok {
		return constant(n)
	}
	switch {
	case v == nil:
		return operand{}
	case v.Kind() == ir.Addr:
		return l.address(v.Arg(0))
	case v.IsPlace() && !isAggregate(v.Type()):
		return l.access(opLoad, v.Type(), l.address(v))
	case v.IsPlace():
		return l.address(v)
	case v.Kind() == ir.Reg && v.IsParam() && l.operands[v].Kind == isUnknown && isAggregate(l.fn.Type().Elem()):
		return operand{Kind: isParam, N: resultParam}
	}
	return l.operands[v]
}

func (l *lowerer) instr(i *ir.Instr) {
	result := i.Result()
	switch op := i.Op(); {
	case op == ir.Call:
		l.call(i)
	case op == ir.Store:
		l.assign(l.address(result), result.Type(), i.Arg(0))
		l.refine(result)
	case op == ir.Load && l.macro(i):
	case op == ir.Load:
		l.operands[result] = l.value(i.Arg(0))
		l.refine(i.Arg(0))
	case op == ir.Clobber:
		if i.EndsLife() && result.Kind() == ir.Local {
			l.emit(instr{Op: opEnd, Args: []operand{l.address(result)}})
		}
	case op == ir.If:
		l.block.On = l.compute(i.Compare(), i.Arg(0), i.Arg(1))
		if !leavesLoop(i.Block()) { // such a test is meant to change its answer
			l.block.Test = l.test(i.Compare(), i.Arg(0), i.Arg(1))
		}
	case op == ir.Switch:
		l.block.On = l.value(i.Arg(0))
	case op == ir.Return:
		l.block.Exit = true
		if v := i.Arg(0); v != nil && isAggregate(v.Type()) {
			l.assign(operand{Kind: isParam, N: resultParam}, v.Type(), v)
		} else {
			l.block.On = l.value(v)
		}
	case op.IsArithmetic():
		l.operands[result] = l.arithmetic(i)
	default:
		for _, v := range i.Results() {
			if v.IsPlace() {
				l.emit(instr{Op: opBlur, Args: []operand{l.address(v)}})
			} else if op == ir.Asm {
				l.operands[v] = l.define(instr{Op: opAsm})
			} else {
				l.operands[v] = l.define(instr{Op: opUnknown})
			}
		}
	}
}

func (l *lowerer) arithmetic(i *ir.Instr) operand {
	x, y := i.Arg(0), i.Arg(1)
	n, isConst := integer(y)
	switch op := i.Op(); {
	case op == ir.Convert && isPointer(i.Type()) && x.Def() != nil && x.Def().Op() == ir.Add && x.Def().Arg(1).Kind() == ir.Reg:
		return l.define(instr{Op: opIndex, Args: []operand{l.value(x.Def().Arg(0)), l.value(x.Def().Arg(1))}, Size: 1})
	case op == ir.Copy || op == ir.Convert:
		if o := l.value(x); o.Kind != isUnknown {
			return o
		}
	case isConst && (op == ir.PtrAdd || op == ir.Add || op == ir.Sub):
		if op == ir.Sub {
			n = -n
		}
		return l.value(x).plus(n)
	case op == ir.PtrAdd:
		return l.define(instr{Op: opIndex, Args: []operand{l.value(x), l.value(y)}, Size: 1})
	case op == ir.Not && x.Type().Kind() == ir.BoolType:
		return l.define(instr{Math: ir.Eq, Args: []operand{l.value(x), constant(0)}})
	case op == ir.Not:
		return l.define(instr{Math: ir.Xor, Args: []operand{l.value(x), constant(-1)}})
	case op == ir.Neg:
		return l.define(instr{Math: ir.Sub, Args: []operand{constant(0), l.value(x)}})
	case len(i.Args()) == 2:
		return l.compute(op, x, y)
	}
	return l.define(instr{Op: opUnknown})
}

func (l *lowerer) compute(op ir.Op, x, y *ir.Value) operand {
	if kind := x.Type().Kind(); op == ir.Opaque || kind != ir.IntType && kind != ir.BoolType && kind != ir.PointerType {
		return l.define(instr{Op: opUnknown})
	}
	return l.define(instr{Math: op, Unsigned: x.Type().IsUnsigned(), Args: []operand{l.value(x), l.value(y)}})
}

func (l *lowerer) call(i *ir.Instr) {
	args, result, name := i.Args(), i.Result(), ""
	if g := i.Callee(); g != nil {
		name = g.Name()
	}
	call := instr{Op: opCall, Args: []operand{{}}}
	switch {
	case strings.HasPrefix(name, "__builtin_expect") || name == "__builtin_assume_aligned" || name == "__builtin_launder":
		l.operands[result] = l.value(i.Arg(0))
		return
	case name == "__builtin_constant_p":
		l.operands[result] = constant(0)
		return
	case name == "__builtin_va_start" || name == "__builtin_va_copy":
		from := operand{Kind: isParam, N: restParam}
		if name == "__builtin_va_copy" {
			from = l.value(i.Arg(1))
		}
		l.emit(instr{Op: opCopy, Args: []operand{l.value(i.Arg(0)), from}})
		return
	case name == "operator new" && len(args) == 2 && isPointer(args[1].Type()) && !args[1].Type().Elem().IsConst():
		l.operands[result] = l.value(args[1]) // placement new
		return
	case name == "operator delete" && len(args) == 2 && isPointer(args[1].Type()) && !args[1].Type().Elem().IsConst():
		return
	case l.copiesStruct(name, i):
		return
	case i.Callee() != nil:
		call.Args[0] = l.global(i.Callee())
		l.body.Globals[call.Args[0].N].Called = true
	case i.CalleeValue() != nil:
		call.Args[0], call.Type = l.value(i.CalleeValue()), i.Signature().String()
	default: // one of GCC's internal functions
		if result != nil && !result.IsPlace() {
			l.operands[result] = l.define(instr{Op: opUnknown})
		}
		return
	}
	params := i.Signature().Params()
	for n, v := range args {
		arg := l.value(v)
		if isAggregate(v.Type()) {
			arg = l.local()
			l.assign(arg, v.Type(), v)
		}
		if arg.Pointer = isPointer(v.Type()); arg.Pointer {
			arg.ReadOnly = n < len(params) && isPointer(params[n]) && params[n].Elem().IsConst()
			arg.Link = l.content(v.Type()) == holdsLink
			if arg.Kind != isString {
				arg.Text = describe(v, maxDescribed)
			}
		}
		call.Args = append(call.Args, arg)
	}
	switch {
	case result == nil:
		l.emit(call)
	case isAggregate(result.Type()):
		call.Result = l.address(result)
		l.emit(call)
	case result.IsPlace():
		l.access(opStore, result.Type(), l.address(result), l.define(call))
	default:
		call.Content = l.content(result.Type())
		l.operands[result] = l.define(call)
	}
}

func (l *lowerer) global(g *ir.Global) operand {
	n, known := l.globals[g]
	if !known {
		d := declared{Key: KeyOf(l.fn.Unit(), g)}
		if g.Type().Kind() == ir.FuncType {
			d.Name, d.Pure, d.Variadic, d.Effects = g.Name(), g.Is(ir.Pure|ir.Const), g.Type().IsVariadic(), effects(g.Annotations())
		}
		n = int32(len(l.body.Globals))
		l.globals[g], l.body.Globals = n, append(l.body.Globals, d)
	}
	return operand{Kind: isGlobal, N: n}
}
