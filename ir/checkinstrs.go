package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has the typing rules for the instructions that a pass makes or
// changes. They are GCC's own (verify_gimple_stmt), or stricter.

// checkNew checks an instruction that has no origin in the snapshot.
func (f *Func) checkNew(i *Instr) error {
	if err := f.checkNewOperands(i); err != nil {
		return fmt.Errorf("`%v`: %w", i, err)
	}
	return nil
}

func (f *Func) checkNewOperands(i *Instr) error {
	if i.chain != nil || (i.callee != nil) != (i.op == Call) || i.compare != Opaque && i.op != If {
		return errors.New("it has fields that do not belong to its op")
	}
	if i.op == Asm {
		return f.checkNewAsm(i)
	}
	if i.op == Store {
		return checkStore(i.results[0], i.args[0])
	}
	result := i.Result()
	// These only pass on what GCC holds in registers already, such as a _BitInt.
	passesOn := i.op == Phi || i.op == Copy && i.args[0].kind == Reg
	if result != nil && (result.kind != Reg || !result.typ.fitsRegister() && !passesOn) {
		return errors.New("its result must be a register")
	}
	switch {
	case i.op == Load:
		return errors.Join(checkAccess(i.args[0], false), checkAccepts(result.typ, i.args[0]))
	case i.op == Copy && i.args[0].kind == Addr:
		return checkAccepts(result.typ, i.args[0])
	case i.op == Return && len(i.args) == 1 && i.args[0].isStructLocal() && f.typ.elem != nil:
		return checkAccepts(f.typ.elem, i.args[0])
	case i.op == Phi || i.op == Copy:
		return checkOperands(result.typ, i.args...)
	case i.op == If && i.compare.IsComparison() && f.CanCompare(i.args[0], i.args[1]):
		return nil
	}
	for _, v := range slices.Concat(i.results, i.args) {
		if !v.operand() || !v.typ.IsScalar() {
			return fmt.Errorf("%v is not a scalar register or constant", v)
		}
	}
	switch {
	case i.op == Call:
		return f.checkNewCall(i)
	case i.op == Return:
		if len(i.args) == 0 && f.typ.elem != nil && f.typ.elem.kind == VoidType {
			return nil
		}
		if len(i.args) == 0 || f.typ.elem == nil {
			return errors.New("the function returns a value")
		}
		return checkAccepts(f.typ.elem, i.args[0])
	case i.op == If && !i.compare.IsComparison():
		return errors.New("it needs a comparison")
	case i.op == If:
		return checkComparable(i.args[0].typ, i.args[1].typ)
	case i.op.IsArithmetic():
		return checkArithmetic(i.op, result.typ, i.args)
	}
	return fmt.Errorf("a pass cannot make a new %v", i.op)
}

func checkAccepts(t *Type, v *Value) error {
	if !t.Accepts(v.typ) {
		return fmt.Errorf("%v is %v, where %v is needed", v, v.typ, t)
	}
	return nil
}

func checkOperands(t *Type, values ...*Value) error {
	for _, v := range values {
		if !v.operand() {
			return fmt.Errorf("%v is not a register or constant", v)
		}
		if err := checkAccepts(t, v); err != nil {
			return err
		}
	}
	return nil
}

func checkComparable(x, y *Type) error {
	if !x.Accepts(y) && !y.Accepts(x) {
		return fmt.Errorf("%v cannot be compared with %v", x, y)
	}
	return nil
}

func checkStore(place, v *Value) error {
	if err := checkAccess(place, true); err != nil {
		return err
	}
	if place.typ.aggregate() {
		return errors.Join(checkAccess(v, false), checkAccepts(place.typ, v))
	}
	return checkOperands(place.typ, v)
}

func checkArithmetic(op Op, t *Type, args []*Value) error {
	x, y := args[0].typ, args[len(args)-1].typ
	same := args // the operands that must have the result's type
	var ok bool
	switch op {
	case Convert:
		ok, same = convertible(x, t), nil
	case Add, Sub, Mul, Div, Neg:
		ok = t.kind == IntType || t.kind == FloatType
	case Abs:
		ok = t.kind == FloatType || t.kind == IntType && !t.IsUnsigned()
	case Rem, Min, Max:
		ok = t.kind == IntType
	case And, Or, Xor, Not:
		ok = t.kind == IntType || t.kind == BoolType
	case Shl, Shr:
		ok, same = t.kind == IntType && y.kind == IntType, args[:1]
	case PtrAdd:
		ok, same = t.kind == PointerType && y.kind == IntType && y.IsUnsigned() && y.bits == t.bits, args[:1]
	case PtrDiff:
		ok, same = x.kind == PointerType && y.kind == PointerType && t.kind == IntType && !t.IsUnsigned() && t.bits == x.bits, nil
	case Select:
		ok, same = x.kind == BoolType, args[1:]
	default:
		ok, same = t.kind == BoolType && checkComparable(x, y) == nil, nil
	}
	// A signed type of one bit cannot even hold 1, and GCC's folders know it.
	if !ok || op != Convert && t.kind == IntType && t.bits == 1 {
		return fmt.Errorf("%v cannot make %v from %v and %v", op, t, x, y)
	}
	return checkOperands(t, same...)
}

func convertible(from, to *Type) bool {
	switch {
	case to.kind == BoolType:
		return from.kind == BoolType
	case from.kind == PointerType || to.kind == PointerType:
		return from.bits == to.bits && from.kind != FloatType && to.kind != FloatType
	case from.kind == FloatType && to.kind == IntType:
		return to.wholeBytes()
	case from.kind != FloatType && to.kind == FloatType:
		return from.wholeBytes()
	}
	return true
}

// checkCopy checks an instruction against the snapshot's statement that it
// came from. That was valid, so it is enough that each operand can replace the old one.
func (f *Func) checkCopy(i *Instr) error {
	if i.isRedirected() {
		return f.checkRedirected(i)
	}
	w := i.source()
	old := func(id uint32) *Value { return at(f.values, int(id)-1) }
	gainsResult := i.op == Call && len(i.results) > len(w.results)
	if i.op != w.op || len(i.results) != len(w.results) && !gainsResult || i.op != Phi && len(i.args) != len(w.args) {
		return errors.New("it differs from its origin in its op or its number of operands")
	}
	if i.compare != w.compare &&
		(!i.compare.IsComparison() || !w.compare.IsComparison() || !i.args[0].typ.IsScalar() || i.has(wire.Stmt_MAY_THROW)) {
		return errors.New("its comparison cannot be changed like this")
	}
	if !i.chain.standsFor(old(w.chain)) {
		return errors.New("only a register can replace a register as the frame that it passes")
	}
	if !i.callee.standsFor(old(w.callee)) {
		if err := f.checkNewCallee(i); err != nil {
			return err
		}
	}
	for n, result := range i.results {
		if i.canReturnInto(result) {
			continue
		}
		if gainsResult {
			return fmt.Errorf("it returns nothing that %v, of type %v, could take", result, result.typ)
		}
		if !i.takesResult(result, old(w.results[n])) {
			return fmt.Errorf("%v cannot replace %v as its result", result, old(w.results[n]))
		}
	}
	if i.op == Phi {
		return checkOperands(i.Type(), i.args...)
	}
	for n, arg := range i.args {
		if !i.takesArg(arg, old(w.args[n])) {
			return fmt.Errorf("%v cannot replace %v", arg, old(w.args[n]))
		}
	}
	return nil
}

// canReturnInto reports whether i is a call that can have the result v, whatever it had before.
func (i *Instr) canReturnInto(v *Value) bool {
	if i.op != Call || i.callee == nil || i.NeverReturns() || i.Signature() == nil {
		return false
	}
	returned := i.Signature().elem
	if returned == nil || !returned.ordinary() || !v.typ.Accepts(returned) {
		return false
	}
	return v.kind == Reg && v.typ.fitsRegister() || returned.aggregate() && checkAccess(v, true) == nil
}

func (i *Instr) takesResult(v, old *Value) bool {
	if old.kind == Reg {
		return v.kind == Reg && v.typ.Accepts(old.typ)
	}
	return v.standsFor(old) || i.op == Store && v.typ.Accepts(old.typ) && old.typ.ordinary() && checkAccess(v, true) == nil
}

func (i *Instr) takesArg(v, old *Value) bool {
	switch {
	case v.standsFor(old):
		return true
	case old.has(wire.Value_PINNED) || !old.typ.Accepts(v.typ):
		return false
	case old.IsPlace():
		return (i.op == Load || i.op == Store) && old.typ.ordinary() && checkAccess(v, false) == nil
	case i.op == Copy && (v.kind == Addr || old.kind == Addr):
		return v.kind == Addr || v.operand()
	}
	return old.operand() && v.operand() && i.takesConstants()
}
