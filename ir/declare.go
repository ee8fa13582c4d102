package ir

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file makes what needs no instruction: types, constants and places.

type typeKey struct {
	kind     TypeKind
	unsigned bool
	n        int64 // bits, or an array's length
	elem     *Type
}

func (e *Editor) makeType(key typeKey) *Type {
	if e.types[key] == nil {
		t := &Type{kind: key.kind, elem: key.elem}
		if key.unsigned {
			t.flags = wire.Type_UNSIGNED
		}
		if key.kind == ArrayType {
			t.length = key.n
		} else {
			t.bits = int(key.n)
		}
		must(e.fn.tables.layOut(t))
		e.types[key] = t
	}
	return e.types[key]
}

// VoidType returns void.
func (e *Editor) VoidType() *Type { return e.makeType(typeKey{kind: VoidType}) }

// BoolType returns the type of a comparison.
func (e *Editor) BoolType() *Type { return e.makeType(typeKey{kind: BoolType}) }

// IntType returns the signed integer type of 8, 16, 32 or 64 bits.
func (e *Editor) IntType(bits int) *Type { return e.makeType(typeKey{kind: IntType, n: int64(bits)}) }

// UintType returns the unsigned integer type of 8, 16, 32 or 64 bits.
func (e *Editor) UintType(bits int) *Type {
	return e.makeType(typeKey{kind: IntType, unsigned: true, n: int64(bits)})
}

// CIntType returns the target's int.
func (e *Editor) CIntType() *Type { return e.IntType(int(e.fn.tables.info.IntBits)) }

// SizeType returns the unsigned integer type that is as wide as a pointer.
func (e *Editor) SizeType() *Type { return e.UintType(int(e.fn.tables.info.PointerBits)) }

// FloatType returns the floating-point type of 32 or 64 bits.
func (e *Editor) FloatType(bits int) *Type {
	return e.makeType(typeKey{kind: FloatType, n: int64(bits)})
}

// PointerTo returns the type of a pointer to t.
func (e *Editor) PointerTo(t *Type) *Type { return e.makeType(typeKey{kind: PointerType, elem: t}) }

// ArrayOf returns the type of an array of n values of type t.
func (e *Editor) ArrayOf(t *Type, n int64) *Type {
	return e.makeType(typeKey{kind: ArrayType, elem: t, n: n})
}

// StructOf returns the type of a struct with fields of these types. Each scalar is aligned to
// its size, which is what C does on 64-bit targets.
func (e *Editor) StructOf(fields ...*Type) *Type {
	for _, t := range e.structs {
		if slices.EqualFunc(t.fields, fields, func(have Field, want *Type) bool { return have.Type == want }) {
			return t
		}
	}
	t := &Type{kind: StructType}
	for n, field := range fields {
		t.fields = append(t.fields, Field{Name: fmt.Sprint("f", n), Type: field})
	}
	must(e.fn.tables.layOut(t))
	e.structs = append(e.structs, t)
	return t
}

// FuncType returns the type of a function whose result and parameters are scalars.
func (e *Editor) FuncType(result *Type, params ...*Type) *Type {
	t := &Type{kind: FuncType, elem: result, params: slices.Clone(params)}
	must(e.fn.tables.layOut(t))
	return t
}

// VariadicType is like FuncType, for a function such as printf.
func (e *Editor) VariadicType(result *Type, params ...*Type) *Type {
	t := &Type{kind: FuncType, flags: wire.Type_VARIADIC, elem: result, params: slices.Clone(params)}
	must(e.fn.tables.layOut(t))
	return t
}

// AllocatorType is like FuncType, for a function such as calloc: it takes two sizes,
// and GCC may assume that its result is null or points to their product in bytes.
func (e *Editor) AllocatorType() *Type {
	t := e.FuncType(e.PointerTo(e.VoidType()), e.SizeType(), e.SizeType())
	t.allocSize = []uint32{1, 2}
	return t
}

// AllocSize returns the one or two arguments of a call whose product GCC takes for
// the size of its result, by the attribute alloc_size. Otherwise it returns none.
func (i *Instr) AllocSize() []*Value {
	var factors []*Value
	if t := i.Signature(); t != nil {
		for _, n := range t.allocSize {
			factors = append(factors, i.Arg(int(n)-1))
		}
	}
	if slices.Contains(factors, nil) {
		return nil
	}
	return factors
}

func (e *Editor) checked(v *Value) *Value {
	must(e.fn.checkValue(v.deriveFlags()))
	return v
}

// Int returns a constant of an integer, bool or pointer type that can hold n.
func (e *Editor) Int(t *Type, n int64) *Value { return e.BigInt(t, big.NewInt(n)) }

// Uint is like Int.
func (e *Editor) Uint(t *Type, n uint64) *Value { return e.BigInt(t, new(big.Int).SetUint64(n)) }

// BigInt is like Int.
func (e *Editor) BigInt(t *Type, n *big.Int) *Value {
	v := &Value{kind: IntConst, typ: t}
	v.setInt(new(big.Int).Set(n))
	return e.checked(v)
}

// Float returns a constant of a floating-point type.
func (e *Editor) Float(t *Type, x float64) *Value {
	text := strconv.FormatFloat(x, 'x', -1, 64)
	if math.IsNaN(x) {
		text = "NaN"
	}
	return e.checked(&Value{kind: FloatConst, typ: t, text: text})
}

// Zero returns 0, false or the null pointer.
func (e *Editor) Zero(t *Type) *Value {
	if t.kind == FloatType {
		return e.Float(t, 0)
	}
	return e.Int(t, 0)
}

// CString returns a pointer to a read-only copy of s, with a NUL added.
func (e *Editor) CString(s string) *Value {
	t := e.ArrayOf(e.IntType(8), int64(len(s)+1))
	return e.AddrOf(e.checked(&Value{kind: StringConst, typ: t, text: s + "\x00"}))
}

// NewLocal returns a new, uninitialised place in the function's frame.
func (e *Editor) NewLocal(name string, t *Type) *Value {
	return e.checked(&Value{kind: Local, typ: t, name: name, fn: e.fn})
}

// Extern declares a function or variable that is defined elsewhere, by its
// symbol. A function must return, and write no memory that the program sees,
// unless [Editor.Mark] says otherwise.
func (e *Editor) Extern(name string, t *Type) *Value { return e.declare(name, t, Public) }

// Observer promises that a function from [Editor.Extern] uses none of the program's memory
// but constant strings, keeps no pointer for the program to get back, and calls none of its
// functions. GCC then optimises the code around a call as if that were not there. It returns fn.
//
// The unit's first declaration of a function counts, and none does if the unit defines it.
func (e *Editor) Observer(fn *Value) *Value {
	if fn.global == nil || e.globals[fn.global.name] != fn {
		must(fmt.Errorf("%v is not a function that this editor has declared", fn))
	}
	if !fn.global.Is(observer) {
		fn.global.flags |= observer
		must(checkGlobal(fn.global))
	}
	return fn
}

// Static declares a variable that starts as zero. All functions of a unit that
// declare one name share it.
func (e *Editor) Static(name string, t *Type) *Value { return e.declare(name, t, Defined) }

// Shared is like Static, but the variable is one for the whole program.
func (e *Editor) Shared(name string, t *Type) *Value { return e.declare(name, t, Defined|Public|Weak) }

func (e *Editor) declare(name string, t *Type, linkage Trait) *Value {
	return e.intern(newGlobal(name, t, linkage))
}

// intern returns the place of g, or of the same global if that has been declared before.
func (e *Editor) intern(g *Global) *Value {
	known := e.globals[g.name]
	if known == nil || g.Is(Private) {
		must(checkGlobal(g))
		v := e.checked(&Value{kind: GlobalRef, typ: g.typ, global: g})
		if !g.Is(Private) {
			e.globals[g.name] = v
		}
		return v
	}
	old, marks := known.global, impliedTraits
	if !old.Is(Defined) {
		marks |= markableTraits | observer
	}
	if old.flags&^marks != g.flags&^marks || old.section != g.section || old.align != g.align || !printsAlike(old.typ, g.typ) {
		must(fmt.Errorf("%s is declared twice, in different ways", g.name))
	}
	return known
}

// printsAlike spares the printing where a pass declares one function at each of many calls.
func printsAlike(a, b *Type) bool {
	sameParts := a.kind == FuncType && b.kind == FuncType && a.flags == b.flags && a.elem == b.elem && slices.Equal(a.params, b.params)
	return a == b || sameParts || a.String() == b.String()
}

func newGlobal(name string, t *Type, linkage Trait) *Global {
	g := &Global{name: name, symbol: name, typ: t, flags: linkage | Addressable}
	if t.kind == FuncType && !g.Is(Throws) {
		g.flags |= NoThrow
	}
	return g
}

// Member returns the place of field n of a struct or union.
func (e *Editor) Member(place *Value, n int) *Value {
	if n < 0 || n >= len(place.typ.fields) {
		must(fmt.Errorf("%v has no field %d", place.typ, n))
	}
	return e.checked(&Value{kind: Member, typ: place.typ.fields[n].Type, args: []*Value{place}, number: int32(n)})
}

// Element returns the place of an element of an array.
func (e *Editor) Element(array, index *Value) *Value {
	if array.typ.kind != ArrayType {
		must(fmt.Errorf("%v is not an array", array))
	}
	return e.checked(&Value{kind: Element, typ: array.typ.elem, args: []*Value{array, index}})
}

// HasAddress reports whether [Editor.AddrOf] works for v. It does not for a
// bit-field or a register variable, nor for some globals after IPA.
func (v *Value) HasAddress() bool {
	if !v.IsPlace() || v.has(wire.Value_NO_ADDRESS) {
		return false
	}
	switch v.kind {
	case Member, Element:
		return v.args[0].HasAddress()
	case GlobalRef:
		return v.global.Is(Addressable) && !v.global.Is(Builtin)
	}
	return v.kind != OpaqueValue
}

// AddrOf returns the address of a place.
func (e *Editor) AddrOf(place *Value) *Value {
	return e.checked(&Value{kind: Addr, typ: e.PointerTo(place.typ), args: []*Value{place}})
}
