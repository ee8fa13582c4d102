package ir

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has the rules for the types and values that a pass makes.

const (
	maxObjectSize = 1 << 30 // of an array or a variable that a pass declares
	// The one builtin that a patch may declare as an ordinary function, since PIN's protocol has a call for it.
	countZeros = "__builtin_ctzll"
)

var (
	symbolSyntax = regexp.MustCompile(`^[A-Za-z_\x{80}-\x{10FFFF}][A-Za-z0-9_.$\x{80}-\x{10FFFF}]*$`)
	plainName    = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	floatSyntax  = regexp.MustCompile(`^([-+]?(0x[0-9a-f]+(\.[0-9a-f]+)?p[-+][0-9]{1,5}|Inf)|NaN)$`)
	// GCC knows these functions by name, and needs edges or frames for them that a new call lacks.
	specialCallee = regexp.MustCompile(`^(__builtin_.*|_{0,2}x?(setjmp|sigsetjmp|savectx|vfork|getcontext|alloca))$`)
)

func (t *Type) wholeBytes() bool {
	return t.bits == 8 || t.bits == 16 || t.bits == 32 || t.bits == 64 || t.bits == 128
}

// layOut checks a new type, and fills in what follows from its shape.
func (in tables) layOut(t *Type) error {
	allowed, ok := wire.Type_Flag(0), true
	switch t.kind {
	case VoidType:
		t.bits = 0
	case BoolType:
		t.bits, allowed = 1, wire.Type_UNSIGNED
		t.flags |= allowed
	case IntType:
		allowed, ok = wire.Type_UNSIGNED, t.wholeBytes() && t.bits <= 64
	case FloatType:
		ok = t.bits == 32 || t.bits == 64
	case PointerType:
		t.bits = int(in.info.PointerBits)
	case ArrayType:
		ok = t.elem.ordinary() && t.elem.size > 0 && t.elem.size%int64(max(t.elem.align, 1)) == 0 &&
			t.length > 0 && t.length <= maxObjectSize/t.elem.size
		t.bits, t.size, t.align = 0, t.length*t.elem.size, t.elem.align
	case FuncType:
		allowed, t.bits = wire.Type_VARIADIC, 0
		ok = (t.elem.kind == VoidType || t.elem.IsScalar()) && (len(t.params) > 0 || !t.IsVariadic()) &&
			!slices.ContainsFunc(t.params, func(p *Type) bool { return !p.IsScalar() }) && t.allocSizeOK()
	case StructType:
		t.bits, ok = 0, t.layOutFields()
	default:
		ok = false
	}
	if !t.aggregate() {
		t.size = int64(t.bits+7) / 8
		t.align = int(t.size)
	}
	if !ok || t.flags&^allowed != 0 {
		return fmt.Errorf("a pass cannot declare the type %v", t)
	}
	return nil
}

func (t *Type) allocSizeOK() bool {
	return len(t.allocSize) == 0 || len(t.allocSize) <= 2 && t.elem.kind == PointerType &&
		!slices.ContainsFunc(t.allocSize, func(n uint32) bool {
			param := at(t.params, int(n)-1)
			return param == nil || param.kind != IntType
		})
}

func (t *Type) layOutFields() bool {
	t.size, t.align = 0, 1
	for n, field := range t.fields {
		of := field.Type
		align, ok := of.size, of.IsScalar() && of.align <= int(of.size)
		if of.aggregate() {
			align, ok = int64(of.align), checkObjectType(of) == nil
		}
		if !ok || align <= 0 || align&(align-1) != 0 || t.size > maxObjectSize || !plainName.MatchString(field.Name) {
			return false
		}
		offset := (t.size + align - 1) &^ (align - 1)
		t.fields[n] = Field{Name: field.Name, Type: of, BitOffset: 8 * offset}
		t.size, t.align = offset+of.size, max(t.align, int(align))
	}
	t.size = (t.size + int64(t.align) - 1) &^ (int64(t.align) - 1)
	return len(t.fields) > 0 && len(t.fields) <= maxFields
}

func (t *Type) callable() bool {
	return !t.IsUnprototyped() && (t.elem.kind == VoidType || t.elem.IsScalar()) &&
		!slices.ContainsFunc(t.params, func(p *Type) bool { return !p.IsScalar() })
}

func checkObjectType(t *Type) error {
	if !t.ordinary() || t.has(wire.Type_SPECIAL) || t.size <= 0 || t.size > maxObjectSize {
		return fmt.Errorf("a pass cannot declare a variable of type %v", t)
	}
	return nil
}

// checkValue checks one value that a pass made, but not its parts.
func (f *Func) checkValue(v *Value) error {
	if v.origin != nil {
		return checkCopiedValue(v)
	}
	t := v.typ
	var ok bool
	switch v.kind {
	case Reg:
		ok = !t.aggregate() && t.sized() && !strings.ContainsRune(v.name, 0)
	case IntConst:
		n, _ := BigInt(v)
		if ok = t.IsScalar() && t.kind != FloatType; ok && !t.holds(n) {
			return fmt.Errorf("%v does not fit in %v", n, t)
		}
	case FloatConst:
		ok = t.IsScalar() && t.kind == FloatType && floatSyntax.MatchString(v.text)
	case StringConst:
		ok = t.kind == ArrayType && t.ordinary() && t.elem.kind == IntType && t.elem.bits == 8 &&
			t.length == int64(len(v.text)) && strings.HasSuffix(v.text, "\x00")
	case Local:
		if v.name != "" && !symbolSyntax.MatchString(v.name) {
			return fmt.Errorf("%q is not a valid name for a local", v.name)
		}
		return checkObjectType(t)
	case GlobalRef:
		// The snapshot's globals have values already; another may be gone from the unit.
		ok = v.global.id == 0 || f.module != nil && f.module.named[v.global]
	case CodeAddr:
		return f.checkCodeAddr(v)
	case Deref:
		p := v.args[0]
		ok = len(v.args) == 1 && p.kind == Reg && p.typ.kind == PointerType && p.typ.IsScalar() && t.ordinary() &&
			v.small >= -maxObjectSize && v.small <= maxObjectSize
	case Member:
		ok = len(v.args) == 1 && v.args[0].hasNameableParts() && v.Field().Type == t && v.Field().BitOffset >= 0
	case Element:
		array, index := v.args[0], v.args[1]
		ok = len(v.args) == 2 && array.hasNameableParts() && array.typ.kind == ArrayType && array.typ.elem == t && t.ordinary() &&
			isIndex(index)
	case Addr:
		ok = len(v.args) == 1 && v.args[0].HasAddress() && t.kind == PointerType && t.IsScalar() &&
			(t.elem == v.args[0].typ || t.elem.kind == FuncType && v.args[0].typ.kind == FuncType)
	}
	if !ok {
		return fmt.Errorf("%v is not a valid value of type %v", v, t)
	}
	return nil
}

func (f *Func) checkCodeAddr(v *Value) error {
	switch {
	case v.number == 0 && !f.CanAddressSelf(), v.number != 0 && !f.CanAddressBlocks():
		return fmt.Errorf("%v cannot be taken in this function; see Func.CanAddressSelf and Func.CanAddressBlocks", v)
	case v.fn != f || v.number < 0 || v.typ.kind != PointerType || !v.typ.IsScalar() || v.typ.elem.kind != VoidType:
		return fmt.Errorf("%v is not a valid value of type %v", v, v.typ)
	}
	return nil
}

func isIndex(v *Value) bool {
	return (v.kind == Reg || v.kind == IntConst) && v.typ.kind == IntType && v.typ.IsScalar()
}

// hasNameableParts reports whether a member or element of v can be named.
func (v *Value) hasNameableParts() bool {
	return v.IsPlace() && v.Base().kind != OpaqueValue && !v.typ.has(wire.Type_SPECIAL)
}

// checkCopiedValue allows the same expression over other registers.
func checkCopiedValue(v *Value) error {
	for n, arg := range v.args {
		old := v.origin.args[n]
		if !arg.standsFor(old) && (v.kind != Element || n != 1 || !isIndex(arg) || !isIndex(old)) {
			return fmt.Errorf("%v cannot replace %v in %v", arg, old, v.origin)
		}
	}
	return nil
}

// standsFor reports whether v differs from old only in registers, whose types agree.
func (v *Value) standsFor(old *Value) bool {
	if v == nil || old == nil || v == old {
		return v == old
	}
	if old.kind == Reg {
		return v.kind == Reg && !old.has(wire.Value_PINNED) && old.typ.Accepts(v.typ)
	}
	// An address that was constant must stay so, since its place may demand it.
	return v.origin == old && !old.IsConst()
}

// checkAccess checks a place that a pass newly reads or writes.
func checkAccess(place *Value, write bool) error {
	base := place.Base()
	for base.kind == OpaqueValue && len(base.args) > 0 && base.args[0].IsPlace() {
		base = base.args[0].Base()
	}
	switch {
	case !place.IsPlace() || base.kind == OpaqueValue && len(base.args) == 0:
		return fmt.Errorf("%v is not a place in memory", place)
	case !place.typ.ordinary():
		return fmt.Errorf("%v has the type %v, which cannot be copied", place, place.typ)
	case write && (base.kind == StringConst || base.kind == GlobalRef && base.global.Is(ReadOnly)):
		return errors.New(place.String() + " is read-only")
	}
	return nil
}
