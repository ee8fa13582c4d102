package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// The reasons why an edit cannot be made. Test for them with [errors.Is]. An
// edit that returns an error has changed nothing.
var (
	ErrFixedEdge = errors.New("the edge cannot be split or redirected")
	ErrNoPlace   = errors.New("no code can be placed there")
	ErrUnique    = errors.New("the code cannot be duplicated")
	ErrAbnormal  = errors.New("the value passes through an abnormal edge")
	ErrRegister  = errors.New("the code may overwrite a register variable that is live there")
	ErrNoHandler = errors.New("nothing is prepared for an exception there")
	ErrUndefined = errors.New("no definition reaches the use")
)

// An Editor changes a function, and keeps its edges and phis in step. Nothing
// reaches GCC until the whole result has passed [Func.Verify].
//
// What the function does not allow is an error. A mistake in the pass, such as
// adding a pointer to a float, panics, and the driver reports it.
type Editor struct {
	fn      *Func
	types   map[typeKey]*Type
	structs []*Type
	globals map[string]*Value
}

// Edit returns an editor for fn.
//
// Deprecated: This is for gimbal's own drivers. A pass that sets Rewrite is given
// an editor.
func Edit(fn *Func) *Editor {
	fn.hasEditor = true
	return &Editor{fn: fn, types: map[typeKey]*Type{}, globals: map[string]*Value{}}
}

func must(err error) {
	if err != nil {
		panic(fmt.Errorf("ir: %w", err))
	}
}

func mustBeLive(i *Instr) {
	if i.block == nil {
		must(fmt.Errorf("`%v` has been deleted", i))
	}
}

// SetArg changes operand n of an instruction.
func (e *Editor) SetArg(i *Instr, n int, v *Value) {
	mustBeLive(i)
	if !v.IsPlace() {
		v = e.fitted(v, i.args[n].typ, i.takesConstants())
	}
	e.fn.registers.changing(i)
	i.args[n] = v
	e.fn.registers.changing(i)
	e.fn.noteUse(i, v)
}

// SetIncoming changes what a phi yields when control arrives by edge.
func (e *Editor) SetIncoming(phi *Instr, edge *Edge, v *Value) {
	if phi.Incoming(edge) == nil {
		must(fmt.Errorf("%v does not lead to `%v`", edge, phi))
	}
	e.SetArg(phi, edge.index, v)
}

// SetResult makes an instruction define another register. The old one is left
// without a definition, until it becomes the result of something else.
func (e *Editor) SetResult(i *Instr, reg *Value) {
	mustBeLive(i)
	if old := i.Result(); old == nil || old.kind != Reg || reg.kind != Reg || reg.def != nil {
		must(fmt.Errorf("`%v` cannot define %v: both must be registers, and the new one undefined", i, reg))
	}
	i.results[0].def, reg.def = nil, i
	i.results[0] = reg
}

// NewReg returns a register that nothing defines yet, for use with SetResult.
func (e *Editor) NewReg(t *Type) *Value { return e.fn.newReg(t, "") }

// NewPhi adds a phi to a block. incoming gives its value for each edge; it may
// return nil for those that SetIncoming will be called for.
func (e *Editor) NewPhi(b *Block, t *Type, incoming func(*Edge) *Value) (*Instr, error) {
	if b.HasAbnormalPred() {
		return nil, fmt.Errorf("a new phi in %v: %w", b, ErrAbnormal)
	}
	phi := &Instr{op: Phi, results: []*Value{e.NewReg(t)}, args: make([]*Value, len(b.preds))}
	for n, edge := range b.preds {
		if phi.args[n] = incoming(edge); phi.args[n] == nil {
			phi.args[n] = e.NewReg(t)
		}
	}
	b.insert(phi, nil)
	return phi, nil
}

// Replace makes all that use an instruction's result use v, and deletes the instruction.
func (e *Editor) Replace(i *Instr, v *Value) {
	e.ReplaceUses(i.Result(), v)
	e.Delete(i)
}

// ReplaceUses makes all that read the register old read v instead, except the
// instruction that computes v.
func (e *Editor) ReplaceUses(old, v *Value) {
	for _, user := range old.Uses() {
		if user != v.def || user.op == Phi {
			e.ReplaceIn(user, old, v)
		}
	}
}

// ReplaceIn makes one instruction read v wherever it reads the register old.
func (e *Editor) ReplaceIn(i *Instr, old, v *Value) {
	mustBeLive(i)
	if old.kind != Reg {
		must(fmt.Errorf("only a register can be replaced, not %v", old))
	}
	i.mapRegs(func(reg *Value, constantOK bool) *Value {
		if reg != old {
			return reg
		}
		return e.fitted(v, old.typ, constantOK)
	})
}

// fitted returns v in a form that can stand where a value of type t does.
func (e *Editor) fitted(v *Value, t *Type, constantOK bool) *Value {
	if !t.Accepts(v.typ) {
		must(fmt.Errorf("%v is %v, and cannot replace a value of type %v", v, v.typ, t))
	}
	if v.IsConst() && !constantOK {
		return e.AtStart(e.fn.Entry()).Copy(v)
	}
	return v
}

// takesConstants reports whether a constant can replace a register among i's args.
func (i *Instr) takesConstants() bool {
	switch i.op {
	case Opaque, Asm, Switch, Select:
		return false
	case Phi, Copy, Store:
		return true
	}
	return !i.has(wire.Stmt_EXACT_ARGS) && (i.op == Call || i.args[0].typ.IsScalar())
}

// mapRegs replaces each register that i reads by what swap returns for it.
func (i *Instr) mapRegs(swap func(reg *Value, constantOK bool) *Value) {
	for n, arg := range i.args {
		i.args[n] = arg.mapRegs(swap, i.takesConstants())
	}
	for n, result := range i.results {
		if result.kind != Reg {
			i.results[n] = result.mapRegs(swap, false)
		}
	}
	i.callee, i.chain = i.callee.mapRegs(swap, false), i.chain.mapRegs(swap, false)
	if i.block != nil {
		i.block.fn.noteUses(i)
	}
}

func (v *Value) mapRegs(swap func(*Value, bool) *Value, constantOK bool) *Value {
	if v == nil {
		return nil
	}
	if v.kind == Reg {
		return swap(v, constantOK)
	}
	args := slices.Clone(v.args)
	for n, arg := range args {
		args[n] = arg.mapRegs(swap, v.kind == Element && n == 1)
	}
	if slices.Equal(args, v.args) {
		return v
	}
	return v.withArgs(args)
}

// Delete removes an instruction, and the exception and abnormal edges that are
// due to it. If it was its block's only way on, give the block a new one with
// Jump or Branch.
func (e *Editor) Delete(i *Instr) {
	mustBeLive(i)
	if i.block.Terminator() == i {
		i.block.disconnect(func(edge *Edge) bool { return edge.kind != Next })
	}
	i.unlink()
}
