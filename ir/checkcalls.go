package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has the rules for the calls that a pass makes, or sends elsewhere.

// isPlainFunction reports whether any code may start to call g.
func (g *Global) isPlainFunction() bool {
	return g.typ.kind == FuncType && (g.added || g.Is(Addressable)) && !g.Is(Builtin|ReturnsTwice) && g.name != countZeros
}

func (f *Func) checkCallee(callee *Value) error {
	switch g := callee.global; {
	case g == nil && (callee.kind != Reg || !callee.typ.IsScalar() || callee.calledType() == nil):
		return fmt.Errorf("%v is neither a function nor a register that points to one", callee)
	case g == nil:
		return nil
	case !g.isPlainFunction():
		return fmt.Errorf("new code cannot call %v", callee)
	case g.Is(WritesMemory) && !f.CanWriteMemory():
		return fmt.Errorf("%v writes memory, which a callee may do only at early, and not in a pure or const function; see Func.CanWriteMemory", callee)
	}
	return nil
}

func (f *Func) checkNewCall(i *Instr) error {
	var err error
	switch g := i.callee.global; {
	case g != nil && g.id == 0 && g.typ.kind == FuncType && (g.Is(Builtin) || g.name == countZeros):
		err = f.checkBuiltinCall(i)
	default:
		err = f.checkCallee(i.callee)
	}
	if err != nil {
		return err
	}
	signature := i.callee.calledType()
	params := signature.params
	switch {
	case !signature.callable():
		return errors.New("a new call needs a function with scalar parameters and result")
	case len(i.args) < len(params) || len(i.args) > len(params) && !signature.IsVariadic():
		return fmt.Errorf("%v takes %d arguments", i.callee, len(params))
	case len(i.results) > 0 && (!i.Type().Accepts(signature.elem) || i.Callee() != nil && i.Callee().Is(NoReturn)):
		return fmt.Errorf("%v returns no %v", i.callee, i.Type())
	case i.handler() != 0 && f.snapshot.stmt(i.handler()).flags&wire.Stmt_MAY_THROW == 0:
		return errors.New("its handler must be that of a statement that may throw")
	}
	for n, param := range params {
		if err := checkAccepts(param, i.args[n]); err != nil {
			return err
		}
	}
	return nil
}

// checkNewCallee checks a call of the snapshot that goes to another function than it did.
func (f *Func) checkNewCallee(i *Instr) error {
	if i.callee == nil || !i.CanSetCallee() {
		return errors.New("only a register can replace a register as the callee")
	}
	if err := f.checkCallee(i.callee); err != nil {
		return err
	}
	switch signature := i.Signature(); {
	case signature == nil || signature.kind != FuncType || !sameSignature(signature, i.callee.calledType()):
		return fmt.Errorf("%v is %v, but the call is to a %v", i.callee, i.callee.calledType(), signature)
	case i.NeverReturns() != (i.Callee() != nil && i.Callee().Is(NoReturn)):
		return errors.New("either both callees never return, or neither")
	}
	return nil
}

// exceptionEdge returns that of the statement whose handler a new call shares, or nil.
func (f *Func) exceptionEdge(call *Instr) *sourceEdge {
	if call.handler() == 0 {
		return nil
	}
	like := f.snapshot.stmt(call.handler())
	block := f.snapshot.block(like.block)
	n := slices.IndexFunc(block.edges, func(e sourceEdge) bool { return e.kind == wire.Edge_EXCEPTION })
	if block.last() != like || n < 0 {
		return nil
	}
	return &block.edges[n]
}

// callFlags returns what a new call does besides reading and writing.
func (f *Func) callFlags(call *Instr) (flags wire.Stmt_Flag) {
	if g := call.Callee(); g != nil && g.Is(NoReturn) {
		flags |= wire.Stmt_NO_RETURN | wire.Stmt_ENDS_BLOCK
	}
	if call.built != nil && call.built.throws {
		flags |= wire.Stmt_MAY_THROW
	}
	if f.exceptionEdge(call) != nil {
		flags |= wire.Stmt_ENDS_BLOCK
	}
	return flags
}

// edgesOfNewCall returns a block with the edges that one must have which ends in a new call.
func (f *Func) edgesOfNewCall(call *Instr) *sourceBlock {
	model := new(sourceBlock)
	if !call.NeverReturns() {
		model.edges = append(model.edges, sourceEdge{kind: wire.Edge_NEXT})
	}
	if e := f.exceptionEdge(call); e != nil {
		model.edges = append(model.edges, *e)
	}
	return model
}
