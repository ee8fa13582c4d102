package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A TypeKind says what sort of type a [Type] is.
type TypeKind uint8

// The kinds of type, with an example of how each prints.
const (
	OtherType   = TypeKind(wire.Type_OTHER)    // not modelled: nullptr_type
	VoidType    = TypeKind(wire.Type_VOID)     // void
	BoolType    = TypeKind(wire.Type_BOOL)     // bool
	IntType     = TypeKind(wire.Type_INT)      // i32, u8; characters and enumerations too
	FloatType   = TypeKind(wire.Type_FLOAT)    // f64
	PointerType = TypeKind(wire.Type_POINTER)  // *i8; references too
	ArrayType   = TypeKind(wire.Type_ARRAY)    // [4]i32
	StructType  = TypeKind(wire.Type_STRUCT)   // struct node
	UnionType   = TypeKind(wire.Type_UNION)    // union cell
	FuncType    = TypeKind(wire.Type_FUNCTION) // func(*i8, ...) i32
	ComplexType = TypeKind(wire.Type_COMPLEX)  // complex f64
	VectorType  = TypeKind(wire.Type_VECTOR)   // <4>f32
)

// maxBits is the widest precision that GCC can represent.
const maxBits = 1 << 16

// maxTypeDepth bounds walks over types, which may be cyclic.
const maxTypeDepth = 8

// A Type is immutable. Two types may be alike without being the same pointer:
// compare them with [Type.Accepts].
type Type struct {
	id     uint32 // in the unit's tables; 0 if a pass made it
	kind   TypeKind
	flags  wire.Type_Flag
	family uint32
	name   string
	size   int64
	align  int
	bits   int
	length int64
	elem   *Type
	fields []Field
	params []*Type

	contracts  []Contract
	allocSize  []uint32 // parameters, from 1
	convention string
	declared   Attributes
}

// A Contract is what a function's declaration asks of a pointer argument.
type Contract struct {
	NonNull       bool
	Reads, Writes bool  // through it, by the attribute `access`
	CountParam    int   // the index of the parameter that says how many elements it points to, or -1
	MinCount      int64 // as in `int a[static 4]`
}

// A Field is a member of a struct or union.
type Field struct {
	Name        string
	Type        *Type
	BitOffset   int64 // -1 if known only at run time
	BitWidth    int   // 0 unless it is a bit-field
	Annotations []string
	Declared    Attributes // those that passes have declared
}

// ID returns t's number in the unit's tables, or 0 if the pass made t.
func (t *Type) ID() int { return int(t.id) }

// Kind returns what sort of type t is.
func (t *Type) Kind() TypeKind { return t.kind }

// Name returns the name that the source gives t, if any: "size_t", "node".
func (t *Type) Name() string { return t.name }

// Size returns t's size in bytes, unless t is incomplete or of variable size.
func (t *Type) Size() (bytes int64, known bool) { return t.size, t.sized() }

// Align returns t's alignment in bytes.
func (t *Type) Align() int { return t.align }

// Bits returns the precision of a bool, integer, float or pointer.
func (t *Type) Bits() int { return t.bits }

// Elem returns the pointee, the element, or a function's result; otherwise nil.
func (t *Type) Elem() *Type { return t.elem }

// Len returns the length of an array or vector.
func (t *Type) Len() int64 { return t.length }

// Fields returns the members of a struct or union.
func (t *Type) Fields() []Field { return slices.Clone(t.fields) }

// Params returns a function's parameter types. A method's first is `this`.
func (t *Type) Params() []*Type { return slices.Clone(t.params) }

// Contract returns what a function type asks of its parameter n.
func (t *Type) Contract(n int) Contract {
	if n < 0 || n >= len(t.contracts) {
		return Contract{CountParam: -1}
	}
	return t.contracts[n]
}

// Convention returns a function type's calling convention, such as "ms_abi", or
// "" for the target's usual one.
func (t *Type) Convention() string { return t.convention }

// Declared returns those of t's attributes that passes have declared.
func (t *Type) Declared() Attributes { return slices.Clone(t.declared) }

// IsUnsigned reports whether t is an unsigned integer, a bool or a pointer.
func (t *Type) IsUnsigned() bool { return t.kind == PointerType || t.has(wire.Type_UNSIGNED) }

// IsConst reports whether t is const-qualified.
func (t *Type) IsConst() bool { return t.has(wire.Type_CONST) }

// IsVolatile reports whether t is volatile-qualified.
func (t *Type) IsVolatile() bool { return t.has(wire.Type_VOLATILE) }

// IsRestrict reports whether t is restrict-qualified.
func (t *Type) IsRestrict() bool { return t.has(wire.Type_RESTRICT) }

// IsEnum reports whether t is an enumeration.
func (t *Type) IsEnum() bool { return t.has(wire.Type_ENUM) }

// IsReference reports whether t is a C++ reference.
func (t *Type) IsReference() bool { return t.has(wire.Type_REFERENCE) }

// IsVariadic reports whether t is a function type that ends in "...".
func (t *Type) IsVariadic() bool { return t.has(wire.Type_VARIADIC) }

// IsUnprototyped reports whether t is an old-style function type, as in `int f();`.
func (t *Type) IsUnprototyped() bool { return t.has(wire.Type_UNPROTOTYPED) }

// IsScalar reports whether t is a type that a [Builder] can compute with: a
// bool, an integer, a binary float, or a pointer into ordinary memory.
func (t *Type) IsScalar() bool {
	switch t.kind {
	case BoolType:
		return t.bits == 1 && t.family == 0
	case IntType, FloatType, PointerType:
		return t.family == 0 && t.bits > 0 // `unsigned : 0` has a type too
	}
	return false
}

// Accepts reports whether a value of type u can stand where t is expected,
// without a conversion. Qualifiers, typedefs and pointees make no difference,
// except that a pointer to a function accepts only another.
func (t *Type) Accepts(u *Type) bool {
	for range maxTypeDepth {
		if t == u {
			return true
		}
		if t.kind != u.kind || t.family != u.family || t.bits != u.bits {
			return false
		}
		switch t.kind {
		case VoidType, FloatType:
			return true
		case BoolType, IntType:
			return t.IsUnsigned() == u.IsUnsigned()
		case PointerType:
			return t.elem.kind != FuncType || u.elem.kind == FuncType
		case ArrayType, VectorType, ComplexType:
			if t.length != u.length || t.sized() != u.sized() {
				return false
			}
			t, u = t.elem, u.elem
		default:
			return t.family != 0
		}
	}
	return false
}

func (t *Type) has(flag wire.Type_Flag) bool { return t.flags&flag != 0 }

func (t *Type) sized() bool {
	return !t.has(wire.Type_UNSIZED) && t.kind != VoidType && t.kind != FuncType
}

func (t *Type) aggregate() bool {
	return t.kind == ArrayType || t.kind == StructType || t.kind == UnionType
}

// ordinary reports whether a pass may make, read and write objects of type t.
func (t *Type) ordinary() bool {
	return t.sized() && (t.kind == PointerType || !t.has(wire.Type_SPECIAL)) && (t.kind != IntType || t.bits > 0)
}

// fitsRegister reports whether a register can have type t.
func (t *Type) fitsRegister() bool { return t.ordinary() && !t.aggregate() }

// String prints t by its shape, without typedefs and qualifiers.
func (t *Type) String() string { return t.text(maxTypeDepth) }

func (t *Type) text(depth int) string {
	if depth <= 0 {
		return "..."
	}
	switch t.kind {
	case VoidType:
		return "void"
	case BoolType:
		return "bool"
	case IntType:
		if t.IsUnsigned() {
			return fmt.Sprint("u", t.bits)
		}
		return fmt.Sprint("i", t.bits)
	case FloatType:
		return fmt.Sprint("f", t.bits)
	case PointerType:
		return "*" + t.elem.text(depth-1)
	case ArrayType:
		if !t.sized() {
			return "[]" + t.elem.text(depth-1)
		}
		return fmt.Sprintf("[%d]%s", t.length, t.elem.text(depth-1))
	case StructType:
		return "struct " + cmp.Or(t.name, "{...}")
	case UnionType:
		return "union " + cmp.Or(t.name, "{...}")
	case ComplexType:
		return "complex " + t.elem.text(depth-1)
	case VectorType:
		return fmt.Sprintf("<%d>%s", t.length, t.elem.text(depth-1))
	case FuncType:
		var params []string
		for _, p := range t.params {
			params = append(params, p.text(depth/2))
		}
		if t.IsVariadic() {
			params = append(params, "...")
		}
		return fmt.Sprintf("func(%s) %s", strings.Join(params, ", "), t.elem.text(depth/2))
	}
	return cmp.Or(t.name, "?")
}
