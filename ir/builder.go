package ir

import "fmt"

// Op adds any arithmetic instruction, and returns its result: a bool for a
// comparison, a signed count for PtrDiff, otherwise of its first value's type.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	if !op.IsArithmetic() || op == Convert || !op.shapeOK(1, len(args)) {
		must(fmt.Errorf("%v with %d operands is not arithmetic", op, len(args)))
	}
	i := &Instr{op: op, args: make([]*Value, len(args))}
	for n, arg := range args {
		if i.args[n] = arg; op != Copy {
			i.args[n] = b.operand(arg)
		}
	}
	t := args[0].typ
	switch {
	case op.IsComparison():
		t = b.BoolType()
	case op == PtrDiff:
		t = b.IntType(t.bits)
	case op == Select:
		t = args[1].typ
	}
	i.results = []*Value{b.NewReg(t)}
	return b.add(i)
}

// operand puts an address that needs computing into a register.
func (b *Builder) operand(v *Value) *Value {
	if v.kind == Addr && !v.IsConst() {
		return b.Copy(v)
	}
	return v
}

// Copy puts a register, a constant or an address into a new register.
func (b *Builder) Copy(x *Value) *Value { return b.Op(Copy, x) }

// Add returns x + y.
func (b *Builder) Add(x, y *Value) *Value { return b.Op(Add, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y *Value) *Value { return b.Op(Sub, x, y) }

// Mul returns x * y.
func (b *Builder) Mul(x, y *Value) *Value { return b.Op(Mul, x, y) }

// Div returns x / y.
func (b *Builder) Div(x, y *Value) *Value { return b.Op(Div, x, y) }

// And returns x & y.
func (b *Builder) And(x, y *Value) *Value { return b.Op(And, x, y) }

// Or returns x | y.
func (b *Builder) Or(x, y *Value) *Value { return b.Op(Or, x, y) }

// Shl returns x << n.
func (b *Builder) Shl(x, n *Value) *Value { return b.Op(Shl, x, n) }

// Shr returns x >> n.
func (b *Builder) Shr(x, n *Value) *Value { return b.Op(Shr, x, n) }

// PtrAdd returns p moved by a number of bytes, of any integer type.
func (b *Builder) PtrAdd(p, bytes *Value) *Value {
	return b.Op(PtrAdd, p, b.Convert(bytes, b.SizeType()))
}

// Select returns x if the bool cond holds, and otherwise y.
func (b *Builder) Select(cond, x, y *Value) *Value { return b.Op(Select, cond, x, y) }

// Convert returns x as a value of type t, as a C cast does. It adds nothing if
// t accepts x as it is, or if x is an integer constant that stays one.
func (b *Builder) Convert(x *Value, t *Type) *Value {
	x = b.operand(x)
	from := x.typ
	switch n, constant := BigInt(x); {
	case t.Accepts(from) && !x.IsPlace():
		return x
	case t.kind == BoolType && from.kind != BoolType:
		return b.Op(Ne, x, b.Zero(from))
	case constant && (t.kind == IntType || t.kind == PointerType):
		return b.BigInt(t, wrap(n, t.bits, t.IsUnsigned()))
	case from.kind == PointerType && t.kind == IntType && t.bits != from.bits:
		x = b.Convert(x, b.UintType(from.bits))
	case t.kind == PointerType && from.kind != PointerType && t.bits != from.bits:
		x = b.Convert(x, b.UintType(t.bits))
	case t.kind == FloatType && from.kind != FloatType && !from.wholeBytes() && from.bits < 64:
		x = b.Convert(x, b.IntType(64))
	case from.kind == FloatType && t.kind == IntType && !t.wholeBytes() && t.bits < 64:
		x = b.Convert(x, b.IntType(64))
	}
	return b.add(&Instr{op: Convert, results: []*Value{b.NewReg(t)}, args: []*Value{x}})
}

// Load reads a place into a new register.
func (b *Builder) Load(place *Value) *Value {
	return b.add(&Instr{op: Load, results: []*Value{b.NewReg(place.typ)}, args: []*Value{place}})
}

// Store writes v to a place. For a struct, union or array, v is a place too.
func (b *Builder) Store(place, v *Value) *Instr {
	i := &Instr{op: Store, results: []*Value{place}, args: []*Value{b.operand(v)}}
	b.add(i)
	return i
}

// Deref returns the place of type t that lies offset bytes past the pointer p.
// It may alias anything, and must be aligned as t asks.
func (b *Builder) Deref(p *Value, t *Type, offset int64) *Value {
	if p.kind != Reg {
		p = b.Copy(p)
	}
	return b.checked(&Value{kind: Deref, typ: t, args: []*Value{p}, small: offset})
}
