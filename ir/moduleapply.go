package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file gives a ModulePatch its meaning, for the editor as for the verifier.

// maxFields bounds the structs and parameter lists that a pass declares.
const maxFields = 1 << 10

// Apply makes the changes of an encoded gimbal.v1.ModulePatch to a freshly decoded
// module, and verifies the result. After an error the module is of no use.
//
// Deprecated: This is for gimbal's own drivers. A pass changes a module with its
// [ModuleEditor].
func (m *Module) Apply(patch []byte) error {
	var w wire.ModulePatch
	if err := w.UnmarshalVT(patch); err != nil {
		return fmt.Errorf("undecodable patch: %w", err)
	}
	for _, t := range w.Types {
		if _, err := m.addType(t); err != nil {
			return err
		}
	}
	for _, addition := range w.Additions {
		if _, err := m.addFunc(addition); err != nil {
			return fmt.Errorf("adding %q: %w", addition.Name, err)
		}
	}
	patches := make([]*wire.Patch, len(m.funcs))
	for _, change := range w.Changes {
		if n := int(change.Function) - 1; n < 0 || n >= len(patches) || patches[n] != nil || change.Patch == nil {
			return fmt.Errorf("function %d does not exist, or has not exactly one patch", change.Function)
		}
		patches[change.Function-1] = change.Patch
	}
	for n, fn := range m.funcs {
		if patches[n] == nil && !fn.added {
			continue
		}
		if err := m.change(fn, cmp.Or(patches[n], new(wire.Patch))); err != nil {
			return fmt.Errorf("in %s: %w", fn.name, err)
		}
	}
	return nil
}

func (m *Module) change(fn *Func, patch *wire.Patch) error {
	fn.tables = m.tables.clipped()
	if err := fn.apply(patch); err != nil || !fn.excluded {
		return err
	}
	for call := range fn.InstrsOf(Call) {
		if call.isRedirected() {
			return nil
		}
	}
	return errors.New("--only or --bisect leaves this function out, so the pass must too; see Func.IsExcluded")
}

func (m *Module) addType(w *wire.Type) (*Type, error) {
	r, t := resolver{tables: m.tables}, &Type{id: uint32(len(m.tables.types) + 1)}
	err := r.declareType(t, w)
	if err == nil {
		m.tables.types = append(m.tables.types, t)
	}
	return t, err
}

func (m *Module) addFunc(w *wire.Addition) (*Func, error) {
	if !plainName.MatchString(w.Name) || len(w.Params) > maxFields {
		return nil, errors.New("its name must be made of letters, digits and _, and it can have 1024 parameters")
	}
	r := resolver{tables: m.tables}
	g := &Global{id: uint32(len(m.tables.globals) + 1), name: w.Name, flags: NoThrow, typ: &Type{kind: FuncType}, added: true}
	body := &wire.Function{
		Flags:  m.flags,
		Blocks: []*wire.Block{{Stmts: []*wire.Stmt{{Op: wire.Op_OP_RETURN}}}},
	}
	origin := at(m.funcs, int(w.Origin)-1)
	var old wire.Function // the origin's snapshot
	switch {
	case origin != nil && origin.CanClone():
		g.name, g.pos, g.flags, g.typ.elem = origin.name, origin.pos, origin.flags&(NoReturn|NoThrow|Inline|System), origin.typ.elem
		g.attributes, g.annotations, g.declared = origin.attributes, origin.annotations, origin.declared
		if err := old.UnmarshalVT([]byte(origin.snapshot.encoded)); err != nil {
			return nil, err
		}
		body = withoutParams(&old)
	case w.Origin != 0 || w.Result == 0:
		return nil, errors.New("its origin cannot be cloned, or it has neither an origin nor a result type")
	}
	if w.Result != 0 {
		if g.typ.elem != nil && !g.typ.elem.returnable() {
			return nil, fmt.Errorf("a result of type %v cannot be changed", g.typ.elem)
		}
		if g.typ.elem = r.typ(w.Result); r.err == nil && !g.typ.elem.returnable() {
			return nil, fmt.Errorf("it cannot return %v", g.typ.elem)
		}
	}
	for _, param := range w.Params {
		addParam(&r, body, &old, param)
	}
	if r.err != nil {
		return nil, r.err
	}
	for _, param := range body.Params {
		g.typ.params = append(g.typ.params, r.typ(body.Values[param-1].Type))
	}
	if g.flags |= Defined | Artificial; g.typ.callable() {
		g.flags |= Addressable
	}
	m.tables.globals, body.Self = append(m.tables.globals, g), g.id
	encoded, err := body.MarshalVT()
	if err != nil {
		return nil, err
	}
	fn, err := m.addBody(string(encoded))
	if err == nil {
		fn.origin, fn.newResult = origin, w.Result != 0
	}
	return fn, err
}

// CanCopy reports whether a pass may copy a value of type t, name its parts, or change a
// result of this type. It may not if t is of variable size, in another byte order, or a
// C++ class that must stay where it was built.
func (t *Type) CanCopy() bool { return t.ordinary() }

func (t *Type) returnable() bool {
	return t.kind == VoidType || t.ordinary() && t.kind != ArrayType
}

// withoutParams returns a snapshot like old, in which the parameters are ordinary values.
func withoutParams(old *wire.Function) *wire.Function {
	const linkage = wire.Function_ALL_CALLS_KNOWN | wire.Function_CLONEABLE | wire.Function_INTERPOSABLE
	w := &wire.Function{Flags: old.Flags &^ uint32(linkage), Variables: old.Variables, Values: slices.Clone(old.Values), Blocks: old.Blocks}
	for _, id := range old.Params {
		v := old.Values[id-1]
		w.Values[id-1] = &wire.Value{Kind: v.Kind, Type: v.Type, Name: v.Name, Flags: v.Flags &^ uint32(wire.Value_PARAM)}
	}
	return w
}

func addParam(r *resolver, body, origin *wire.Function, param *wire.Param) {
	if param.Keep == 0 {
		t := r.typ(param.Type)
		if !t.IsScalar() || param.Name != "" && !symbolSyntax.MatchString(param.Name) {
			r.failf("the new parameter %q must have a valid name, and a scalar type, not %v", param.Name, t)
		}
		body.Values = append(body.Values, &wire.Value{Kind: wire.Value_REG, Type: param.Type, Name: param.Name, Flags: uint32(wire.Value_PARAM)})
		body.Params = append(body.Params, uint32(len(body.Values)))
		return
	}
	if int(param.Keep) > len(origin.Params) || body.Values[origin.Params[param.Keep-1]-1].Flags&uint32(wire.Value_PARAM) != 0 {
		r.failf("its origin has no parameter %d, or that is kept twice", param.Keep)
		return
	}
	id := origin.Params[param.Keep-1]
	body.Params, body.Values[id-1] = append(body.Params, id), origin.Values[id-1]
}

// isRedirected reports whether i is a call of the snapshot that now goes to a new function.
func (i *Instr) isRedirected() bool { return i.origin != 0 && i.Callee() != nil && i.Callee().added }

// CanRedirect reports whether [ModuleEditor.Redirect] accepts the instruction: a
// call that GCC sent, and not a musttail one, nor one to a builtin, to a nested
// function or to the likes of setjmp. Nor may a register variable be live across it.
func (i *Instr) CanRedirect() bool {
	w := i.source()
	return w != nil && w.op == Call && w.callee != 0 && w.chain == 0 &&
		!i.IsUnique() && !i.MustTail() && !i.has(wire.Stmt_EXACT_ARGS) &&
		!i.block.fn.holdsRegister(i.block, i.next)
}

func (f *Func) checkRedirected(i *Instr) error {
	w, callee, result := i.source(), i.Callee(), i.Result()
	asBefore := func(v *Value, ids []uint32) bool {
		return slices.ContainsFunc(ids, func(id uint32) bool { return v.standsFor(f.values[id-1]) })
	}
	switch returned := callee.typ.elem; {
	case !i.CanRedirect() || i.op != Call || i.chain != nil:
		return errors.New("it cannot be redirected")
	case callee.Is(NoReturn) != i.NeverReturns():
		return errors.New("either both callees never return, or neither")
	case len(i.args) != len(callee.typ.params):
		return fmt.Errorf("%v takes %d arguments", callee, len(callee.typ.params))
	case result == nil && !returned.returnable() && !i.NeverReturns():
		return fmt.Errorf("a result of type %v cannot be dropped", returned)
	case result == nil:
	case !result.typ.Accepts(returned) || i.NeverReturns() && !asBefore(result, w.results):
		return fmt.Errorf("%v returns %v", callee, returned)
	case result.kind != Reg && !asBefore(result, w.results) && !result.isStructLocal():
		return errors.New("its result must be a register, a local struct, or what it was")
	}
	for n, arg := range i.args {
		fits := arg.operand() || arg.typ.aggregate() && checkAccess(arg, false) == nil || asBefore(arg, w.args)
		if !fits || !callee.typ.params[n].Accepts(arg.typ) {
			return fmt.Errorf("%v cannot be passed as %v", arg, callee.typ.params[n])
		}
	}
	return nil
}

func (v *Value) isStructLocal() bool {
	return v.kind == Local && v.typ.aggregate() && v.typ.returnable()
}
