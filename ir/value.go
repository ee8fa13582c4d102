package ir

import (
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Kind says what sort of operand a [Value] is.
type Kind uint8

// The kinds of value, with an example of how each prints. From StringConst to
// Element they are places: they name memory, which [Load] and [Store] access.
const (
	OpaqueValue = Kind(wire.Value_OPAQUE) // realpart_expr(z): not modelled; its Args are its parts
	Reg         = Kind(wire.Value_REG)    // n_3: an SSA register, assigned exactly once
	IntConst    = Kind(wire.Value_INT)    // -1: an integer or pointer of any width
	FloatConst  = Kind(wire.Value_FLOAT)  // 1.5
	StringConst = Kind(wire.Value_STRING) // "text"
	Local       = Kind(wire.Value_LOCAL)  // buf: a variable in the function's frame
	GlobalRef   = Kind(wire.Value_GLOBAL) // @puts
	Deref       = Kind(wire.Value_DEREF)  // (*p_1), (*p_1+8): Offset bytes past Arg(0)
	Member      = Kind(wire.Value_FIELD)  // s.next: a Field of Arg(0)
	Element     = Kind(wire.Value_INDEX)  // a[i_2]: element Arg(1) of Arg(0)
	Addr        = Kind(wire.Value_ADDR)   // &s.next: the address of Arg(0)
	CodeAddr    = Kind(wire.Value_CODE)   // &self, &b3: from [Editor.Self] or [Editor.BlockAddr]; GCC never sends one
)

// A Value is an operand. Registers and locals are the same if they are the same
// pointer. Other values are immutable expressions, and may be shared.
type Value struct {
	id     uint32 // in the snapshot; 0 if a pass made it
	kind   Kind
	flags  wire.Value_Flag
	number int32 // names a register; indexes a Member's field; is the id of a CodeAddr's block
	typ    *Type
	args   []*Value
	name   string
	text   string
	small  int64    // an IntConst that fits, or a Deref's offset
	wide   *big.Int // an IntConst that does not
	global *Global
	origin *Value // the snapshot's value that this copies with other args

	fn    *Func // of a register, a local or a CodeAddr
	def   *Instr
	users []*Instr // may hold repeats and former users; see Uses
}

// ID returns v's number in the snapshot, or 0 if the pass made v.
func (v *Value) ID() int { return int(v.id) }

// Kind returns what sort of value v is.
func (v *Value) Kind() Kind { return v.kind }

// Type returns v's type. That of a place is the type of what it holds.
func (v *Value) Type() *Type { return v.typ }

// Name returns the source variable behind a register or local, if any, or GCC's
// word for an opaque value.
func (v *Value) Name() string { return v.name }

// Args returns the values that v is made of.
func (v *Value) Args() []*Value { return slices.Clone(v.args) }

// Arg returns part i of v, or nil if it has none.
func (v *Value) Arg(i int) *Value { return at(v.args, i) }

// Def returns the instruction that defines a register. It is nil for a
// parameter, an uninitialised variable, and all other kinds of value.
func (v *Value) Def() *Instr { return v.def }

// Global returns what a GlobalRef refers to, and otherwise nil.
func (v *Value) Global() *Global { return v.global }

// Offset returns the bytes that a Deref adds to its pointer.
func (v *Value) Offset() int64 {
	if v.kind != Deref {
		return 0
	}
	return v.small
}

// Field returns the field that a Member selects, and otherwise the zero Field.
func (v *Value) Field() Field {
	if v.kind != Member || int(v.number) >= len(v.args[0].typ.fields) || v.number < 0 {
		return Field{}
	}
	return v.args[0].typ.fields[v.number]
}

// Base returns the outermost object of a place, through members and elements.
func (v *Value) Base() *Value {
	for v.kind == Member || v.kind == Element {
		v = v.args[0]
	}
	return v
}

// IsPlace reports whether v names memory.
func (v *Value) IsPlace() bool { return v.has(wire.Value_PLACE) }

// IsConst reports whether v is a number or address that is the same throughout a call.
func (v *Value) IsConst() bool { return v.has(wire.Value_CONSTANT) && !v.IsPlace() }

// IsVolatile reports whether accessing the place v is a side effect.
func (v *Value) IsVolatile() bool { return v.has(wire.Value_VOLATILE) }

// IsParam reports whether v is a parameter, as it was on entry if v is a register.
func (v *Value) IsParam() bool { return v.has(wire.Value_PARAM) }

// IsUndefined reports whether v is the register of an uninitialised variable.
func (v *Value) IsUndefined() bool { return v.has(wire.Value_UNDEFINED) }

// IsAbnormal reports whether v is a register that passes through a phi on an
// abnormal edge. No copy can be made on such an edge, so v shares its storage
// with other registers: it must not be kept alive past their definitions.
func (v *Value) IsAbnormal() bool { return v.has(wire.Value_ABNORMAL) }

// Escapes reports whether v is a local whose address the snapshot takes.
func (v *Value) Escapes() bool { return v.has(wire.Value_ESCAPES) }

// Regs ranges over the registers in v: v itself, or those among its parts.
func (v *Value) Regs() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { v.eachReg(yield) }
}

func (v *Value) eachReg(yield func(*Value) bool) bool {
	if v == nil {
		return true
	}
	if v.kind == Reg {
		return yield(v)
	}
	for _, arg := range v.args {
		if !arg.eachReg(yield) {
			return false
		}
	}
	return true
}

func (v *Value) has(flag wire.Value_Flag) bool { return v.flags&flag != 0 }

// operand reports whether v can be an argument of arithmetic.
func (v *Value) operand() bool { return v.kind == Reg || v.IsConst() && !v.typ.aggregate() }

// BigInt returns the value of an integer constant of any width.
func BigInt(v *Value) (*big.Int, bool) {
	if v == nil || v.kind != IntConst {
		return nil, false
	}
	return v.integer(), true
}

// Int returns the value of an integer constant that fits an int64.
func Int(v *Value) (int64, bool) {
	if v == nil || v.kind != IntConst || v.wide != nil {
		return 0, false
	}
	return v.small, true
}

// Uint returns the value of an integer constant that fits a uint64.
func Uint(v *Value) (uint64, bool) {
	n, ok := BigInt(v)
	if !ok || !n.IsUint64() {
		return 0, false
	}
	return n.Uint64(), true
}

// Float returns the float64 nearest to a floating-point constant.
func Float(v *Value) (float64, bool) {
	if v == nil || v.kind != FloatConst {
		return 0, false
	}
	if strings.HasSuffix(v.text, "NaN") {
		return math.NaN(), true
	}
	x, err := strconv.ParseFloat(v.text, 64)
	return x, err == nil || math.IsInf(x, 0)
}

// String returns the text of a string constant, or of a pointer to the start
// of one, without its final NUL.
func String(v *Value) (string, bool) {
	if v != nil && v.kind == Addr {
		v = v.args[0]
		if index, ok := Int(v.Arg(1)); v.kind == Element && ok && index == 0 {
			v = v.args[0]
		}
	}
	if v == nil || v.kind != StringConst {
		return "", false
	}
	return strings.TrimSuffix(v.text, "\x00"), true
}

// deriveFlags works out the flags of a value that a pass made.
func (v *Value) deriveFlags() *Value {
	const inherited = wire.Value_VOLATILE | wire.Value_NO_ADDRESS
	switch v.kind {
	case IntConst, FloatConst, CodeAddr:
		v.flags = wire.Value_CONSTANT
	case Addr:
		if len(v.args[0].args) == 0 || v.args[0].isFixedInGlobal() {
			v.flags = wire.Value_CONSTANT
		}
	case Member, Element:
		v.flags = wire.Value_PLACE | v.args[0].flags&inherited
		if v.Field().BitWidth != 0 {
			v.flags |= wire.Value_NO_ADDRESS
		}
	case StringConst, Local, GlobalRef, Deref:
		v.flags = wire.Value_PLACE
	}
	if v.IsPlace() && v.typ.IsVolatile() {
		v.flags |= wire.Value_VOLATILE
	}
	return v
}

// isFixedInGlobal reports whether v is a global or a string, or a part of one at a constant offset.
func (v *Value) isFixedInGlobal() bool {
	for v.kind == Member && v.Field().BitOffset >= 0 || v.kind == Element && v.typ.sized() && isSmallIndex(v.args[1]) {
		v = v.args[0]
	}
	return v.kind == GlobalRef || v.kind == StringConst
}

// withArgs returns v made of other parts.
func (v *Value) withArgs(args []*Value) *Value {
	c := *v
	c.id, c.args = 0, args
	c.flags &^= wire.Value_CONSTANT
	if v.id != 0 {
		c.origin = v
	}
	return &c
}

func at[T any](list []*T, i int) *T {
	if i < 0 || i >= len(list) {
		return nil
	}
	return list[i]
}
