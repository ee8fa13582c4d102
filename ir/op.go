package ir

import (
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// An Op is what an instruction does.
type Op uint8

// The ops, with an example of how each prints. Signed overflow is undefined
// unless [Func.SignedWraps].
const (
	Opaque  = Op(wire.Op_OP_OPAQUE)   // r_2: f64 = opaque "paren_expr" x_1
	Phi     = Op(wire.Op_OP_PHI)      // i_3: i32 = phi b1: 0, b4: i_7
	Copy    = Op(wire.Op_OP_COPY)     // p_2: *i32 = copy &a[i_1]
	Load    = Op(wire.Op_OP_LOAD)     // x_2: i32 = load (*p_1)
	Store   = Op(wire.Op_OP_STORE)    // s.count = store n_1
	Clobber = Op(wire.Op_OP_CLOBBER)  // s = clobber
	Call    = Op(wire.Op_OP_CALL)     // n_2: u64 = call @strlen(s_1)
	Asm     = Op(wire.Op_OP_ASM)      // t_1: u32 = asm "rdtsc"
	If      = Op(wire.Op_OP_IF)       // if lt i_3, n_1 -> true b3, false b5
	Switch  = Op(wire.Op_OP_SWITCH)   // switch c_1 -> default b4, 48..57 b2
	Return  = Op(wire.Op_OP_RETURN)   // return x_2
	Convert = Op(wire.Op_OP_CONVERT)  // w_2: i64 = convert i_1
	Neg     = Op(wire.Op_OP_NEG)      // y_2: i32 = neg x_1
	Not     = Op(wire.Op_OP_NOT)      // y_2: i32 = not x_1 (bitwise)
	Abs     = Op(wire.Op_OP_ABS)      // y_2: i32 = abs x_1
	Add     = Op(wire.Op_OP_ADD)      // z_3: i32 = add x_1, y_2
	Sub     = Op(wire.Op_OP_SUB)      // z_3: i32 = sub x_1, y_2
	Mul     = Op(wire.Op_OP_MUL)      // z_3: i32 = mul x_1, y_2
	Div     = Op(wire.Op_OP_DIV)      // z_3: i32 = div x_1, y_2 (towards zero)
	Rem     = Op(wire.Op_OP_REM)      // z_3: i32 = rem x_1, y_2
	And     = Op(wire.Op_OP_AND)      // z_3: i32 = and x_1, y_2
	Or      = Op(wire.Op_OP_OR)       // z_3: i32 = or x_1, y_2
	Xor     = Op(wire.Op_OP_XOR)      // z_3: i32 = xor x_1, y_2
	Shl     = Op(wire.Op_OP_SHL)      // z_3: i32 = shl x_1, 2
	Shr     = Op(wire.Op_OP_SHR)      // z_3: i32 = shr x_1, 2 (arithmetic if signed)
	Min     = Op(wire.Op_OP_MIN)      // z_3: i32 = min x_1, y_2
	Max     = Op(wire.Op_OP_MAX)      // z_3: i32 = max x_1, y_2
	PtrAdd  = Op(wire.Op_OP_PTR_ADD)  // q_2: *i32 = ptr_add p_1, 4 (bytes)
	PtrDiff = Op(wire.Op_OP_PTR_DIFF) // n_3: i64 = ptr_diff q_2, p_1 (bytes)
	Eq      = Op(wire.Op_OP_EQ)       // c_3: bool = eq x_1, y_2
	Ne      = Op(wire.Op_OP_NE)       // c_3: bool = ne x_1, y_2
	Lt      = Op(wire.Op_OP_LT)       // c_3: bool = lt x_1, y_2
	Le      = Op(wire.Op_OP_LE)       // c_3: bool = le x_1, y_2
	Gt      = Op(wire.Op_OP_GT)       // c_3: bool = gt x_1, y_2
	Ge      = Op(wire.Op_OP_GE)       // c_3: bool = ge x_1, y_2
	Select  = Op(wire.Op_OP_SELECT)   // z_4: i32 = select c_3, x_1, y_2
)

func (op Op) String() string { return strings.ToLower(strings.TrimPrefix(wire.Op(op).String(), "OP_")) }

// IsArithmetic reports whether op computes a register from its arguments alone.
func (op Op) IsArithmetic() bool { return op == Copy || op >= Convert && op <= Select }

// IsComparison reports whether op is one of Eq to Ge.
func (op Op) IsComparison() bool { return op >= Eq && op <= Ge }

// Swapped returns the comparison that gives op's result with the operands exchanged.
func (op Op) Swapped() Op {
	switch op {
	case Lt, Le:
		return op + (Gt - Lt)
	case Gt, Ge:
		return op - (Gt - Lt)
	}
	return op
}

// Negated returns the comparison that gives the opposite result on integers
// and pointers. On floats, NaN makes both false.
func (op Op) Negated() Op {
	switch op {
	case Eq, Ne:
		return Eq + Ne - op
	case Lt, Le, Gt, Ge:
		return Lt + Ge - op
	}
	return op
}

// shapeOK reports whether an instruction of op can have these many operands.
func (op Op) shapeOK(results, args int) bool {
	switch {
	case op == Opaque || op == Asm:
		return true
	case op == Phi || op == Clobber:
		return results == 1
	case op == Call:
		return results <= 1
	case op == Return:
		return results == 0 && args <= 1
	case op == If:
		return results == 0 && args == 2
	case op == Switch:
		return results == 0 && args == 1
	case op == Select:
		return results == 1 && args == 3
	case op >= Add && op <= Ge:
		return results == 1 && args == 2
	}
	return op < Add && results == 1 && args == 1
}
