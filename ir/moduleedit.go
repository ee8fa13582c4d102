package ir

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A ModuleEditor adds functions to a module, and redirects calls to them. Each
// body has its own [Editor]. GCC gets all of the changes or none.
type ModuleEditor struct {
	module  *Module
	patch   wire.ModulePatch
	types   map[*Type]*Type // a pass's own, to the module's copies
	editors map[*Func]*Editor
}

// EditModule returns an editor for m.
//
// Deprecated: This is for gimbal's own drivers. A pass that sets RewriteUnit is
// given an editor.
func EditModule(m *Module) *ModuleEditor {
	return &ModuleEditor{module: m, types: map[*Type]*Type{}, editors: map[*Func]*Editor{}}
}

// Edit returns the editor for one of the module's functions.
func (e *ModuleEditor) Edit(fn *Func) *Editor {
	if fn.module != e.module {
		must(fmt.Errorf("%s is not a function of this module", fn.name))
	}
	if e.editors[fn] == nil {
		e.editors[fn] = Edit(fn)
	}
	return e.editors[fn]
}

// share returns the number that t has in all of the module's functions.
func (e *ModuleEditor) share(t *Type) uint32 {
	if t == nil {
		return 0
	}
	if t.id != 0 {
		return t.id
	}
	if e.types[t] == nil {
		e.types[t] = e.addType(t.encode(e.share))
	}
	return e.types[t].id
}

func (e *ModuleEditor) addType(w *wire.Type) *Type {
	t, err := e.module.addType(w)
	must(err)
	e.patch.Types = append(e.patch.Types, w)
	return t
}

// StructOf returns a new struct type with fields of these scalar types, with
// which a function can return several values.
func (e *ModuleEditor) StructOf(fields ...*Type) *Type {
	w := &wire.Type{Kind: wire.Type_STRUCT}
	for n, t := range fields {
		w.Fields = append(w.Fields, &wire.Field{Name: fmt.Sprint("f", n), Type: e.share(t)})
	}
	return e.addType(w)
}

// A Param is a parameter of a new function. Set either Keep, or Type and Name.
type Param struct {
	Keep *Value // one of the parameters of the function that is cloned
	Name string
	Type *Type // a scalar
}

// NewFunc adds a function that is private to the unit, and must not throw. It has
// one block, which needs a way on: see [Editor.Return].
func (e *ModuleEditor) NewFunc(name string, result *Type, params ...Param) *Func {
	return e.add(name, nil, result, params)
}

// CloneFunc adds a copy of a function as the pass got it, without any edits, that is
// private to the unit and has other parameters. A debugger shows it as the original,
// and its symbol is the original's with the suffix and a number.
//
// A parameter that is not kept becomes a register that nothing defines, or an
// uninitialised local: see [Builder.Define]. A result of nil keeps the result
// type; with any other, each return must be replaced by [Editor.Return].
//
// When optimising, GCC drops an original that nothing calls any more.
func (e *ModuleEditor) CloneFunc(fn *Func, suffix string, result *Type, params ...Param) (*Func, error) {
	if !fn.CanClone() {
		return nil, fmt.Errorf("cloning %s: %w", fn.name, ErrUnique)
	}
	if result != nil && !fn.typ.elem.returnable() {
		return nil, fmt.Errorf("changing a result of type %v: %w", fn.typ.elem, ErrUnique)
	}
	return e.add(suffix, fn, result, params), nil
}

func (e *ModuleEditor) add(name string, origin *Func, result *Type, params []Param) *Func {
	w := &wire.Addition{Name: name, Result: e.share(result)}
	if origin != nil {
		w.Origin = origin.number
	}
	numbers := map[*Value]uint32{}
	for n := 0; origin != nil && n < len(origin.params); n++ {
		numbers[origin.params[n]] = uint32(n + 1)
	}
	for _, p := range params {
		param := &wire.Param{Name: p.Name, Type: e.share(p.Type)}
		if p.Keep != nil {
			if numbers[p.Keep] == 0 {
				must(fmt.Errorf("%v is not a parameter of the function that is cloned", p.Keep))
			}
			param = &wire.Param{Keep: numbers[p.Keep]}
		}
		w.Params = append(w.Params, param)
	}
	fn, err := e.module.addFunc(w)
	must(err)
	e.patch.Additions = append(e.patch.Additions, w)
	return fn
}

// ValueFor returns what stands in a clone for a value that GCC sent with its origin.
func (f *Func) ValueFor(v *Value) *Value {
	if f.origin == nil || at(f.origin.values, v.ID()-1) != v {
		must(fmt.Errorf("%v is not from the snapshot of which %s is a clone", v, f.name))
	}
	return f.values[v.id-1]
}

// InstrFor is like ValueFor, for an instruction. Either may have been deleted since.
func (f *Func) InstrFor(i *Instr) *Instr {
	if f.origin == nil || i.id == 0 || int(i.id) > len(f.instrs) || &f.origin.instrs[i.id-1] != i {
		must(fmt.Errorf("`%v` is not from the snapshot of which %s is a clone", i, f.name))
	}
	return &f.instrs[i.id-1]
}

// Redirect makes a call go to a function that the pass has added. The call keeps its
// place and its exception edges. Scalar arguments are converted to the parameters'
// types. The result is nil, the call's own, a new register, or a local for a
// struct; a register that the call no longer sets is left without a definition.
func (e *ModuleEditor) Redirect(call *Instr, to *Func, result *Value, args ...*Value) error {
	mustBeLive(call)
	if !to.added || len(args) != len(to.params) {
		must(fmt.Errorf("%s must be a new function, with %d parameters", to.name, len(args)))
	}
	if !call.CanRedirect() || to.Is(NoReturn) != call.NeverReturns() {
		return fmt.Errorf("redirecting `%v`: %w", call, ErrUnique)
	}
	fn := call.block.fn
	b, args := e.Edit(fn).Before(call), slices.Clone(args)
	for n, t := range to.typ.params {
		if t.IsScalar() {
			args[n] = b.Convert(args[n], t)
		}
	}
	if old := call.Result(); old != nil && old.def == call {
		old.def = nil
	}
	call.callee, call.args, call.results = b.Ref(to.Global), args, nil
	if result != nil {
		if call.results = []*Value{result}; result.kind == Reg {
			result.def = call
		}
	}
	call.flags |= wire.Stmt_READS | wire.Stmt_WRITES | wire.Stmt_SIDE_EFFECTS
	fn.noteUses(call)
	e.module.noteCall(call)
	must(fn.checkRedirected(call))
	return nil
}

// Patch returns an encoded gimbal.v1.ModulePatch, or nil if nothing has changed.
//
// Deprecated: This is for gimbal's own drivers. The edits of a pass reach GCC when
// its RewriteUnit returns nil.
func (e *ModuleEditor) Patch() []byte {
	e.patch.Changes = nil
	for _, fn := range e.module.funcs {
		if e.editors[fn] == nil {
			continue
		}
		fn.tables = e.module.tables.clipped()
		if patch := fn.patch(); patch != nil {
			e.patch.Changes = append(e.patch.Changes, &wire.Change{Function: fn.number, Patch: patch})
		}
	}
	if len(e.patch.Changes)+len(e.patch.Additions) == 0 {
		return nil
	}
	encoded, err := e.patch.MarshalVT()
	must(err)
	return encoded
}

// Ref returns the place of a variable or function that the module names or the pass
// has added. Outside a module, use the values that the function has already.
func (e *Editor) Ref(g *Global) *Value {
	return e.checked(&Value{kind: GlobalRef, typ: g.typ, global: g})
}

// Import returns, for use in this function, a constant that another function of
// the module has: a number, or the address of a string or of (part of) a global.
// It returns nil for any other value.
func (e *Editor) Import(v *Value) *Value {
	if !v.IsConst() && v.kind != Addr {
		return nil
	}
	return e.rebuilt(v)
}

func (e *Editor) rebuilt(v *Value) *Value {
	c := &Value{kind: v.kind, typ: v.typ, number: v.number, text: v.text, small: v.small, wide: v.wide, global: v.global}
	// A NaN's text leaves out its sign and payload.
	if v.kind == Reg || v.kind == Local || v.kind == OpaqueValue || v.kind == FloatConst && v.text == "NaN" || v.global != nil && v.global.Is(ThreadLocal) {
		return nil
	}
	for _, arg := range v.args {
		if arg = e.rebuilt(arg); arg == nil {
			return nil
		}
		c.args = append(c.args, arg)
	}
	if c.kind == Addr {
		c.typ = e.PointerTo(c.args[0].typ)
	}
	if e.fn.checkValue(c.deriveFlags()) != nil {
		return nil
	}
	return c
}

// Define gives a value to what has none: a register that nothing defines, such as
// a parameter that a clone does not keep, or a local. A scalar is converted to fit.
func (b *Builder) Define(target, v *Value) {
	if target.typ.IsScalar() {
		v = b.Convert(v, target.typ)
	}
	if target.kind != Reg {
		b.Store(target, v)
		return
	}
	if target.def != nil || target.IsParam() || target.IsUndefined() {
		must(fmt.Errorf("%v has a definition already", target))
	}
	b.add(&Instr{op: Copy, results: []*Value{target}, args: []*Value{v}})
}
