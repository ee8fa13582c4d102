// Package returnoutargs has a pass that returns what a function wrote through a pointer.
package returnoutargs

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// Pass is return-out-args.
var Pass = &pass.Pass{
	Name: "return-out-args",
	Doc: `return the values that a function writes through a pointer

The callers do the stores. A pointer stays unless it is only written through, on
every path, and nothing could tell that the write now comes later.`,
	Options: []pass.Option{signature.Max, signature.All, signature.Explain},
	RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		u := signature.NewUnit(e, m)
		var plans []*plan
		for _, fn := range u.Candidates(func(fn *ir.Func) bool { return slices.ContainsFunc(fn.Params(), signature.IsPointer) }) {
			if p := newPlan(u, fn); p != nil {
				plans = append(plans, p)
			}
		}
		for _, p := range plans {
			if err := p.makeClone(u); err != nil {
				return err
			}
		}
		for _, p := range plans {
			for _, call := range u.CallsOf(p.fn) {
				if err := p.redirect(u, call); err != nil {
					return err
				}
			}
		}
		return nil
	},
}

// results returns the types of what the clone returns: any result of the original, which so keeps
// its register, and then the stores' values.
func (p *plan) results() []*ir.Type {
	var types []*ir.Type
	if own := p.fn.Type().Elem(); own.Kind() != ir.VoidType {
		types = append(types, own)
	}
	for _, s := range p.stores {
		types = append(types, s.Type)
	}
	return types
}

// part returns the place of result n in the local that the clone returns, which is a
// struct if there are several.
func part(e *ir.Editor, resultVar *ir.Value, n int) *ir.Value {
	if resultVar.Type().IsScalar() {
		return resultVar
	}
	return e.Member(resultVar, n)
}

func (p *plan) kept(values []*ir.Value) []*ir.Value {
	for _, o := range slices.Backward(p.outs) {
		values = slices.Delete(values, o.index, o.index+1)
	}
	return values
}

func (p *plan) makeClone(u *signature.Unit) (err error) {
	var params []ir.Param
	for _, param := range p.kept(p.fn.Params()) {
		params = append(params, ir.Param{Keep: param})
	}
	types := p.results()
	result := types[0]
	if len(types) > 1 {
		result = u.StructOf(types...)
	}
	if p.clone, err = u.Replace(p.fn, "returning", result, params); err != nil {
		return err
	}
	e := u.Edit(p.clone)
	resultVar, first := e.NewLocal("", result), len(types)-len(p.stores)
	for n, s := range p.stores {
		for _, store := range s.Accesses {
			store = p.clone.InstrFor(store)
			e.Before(store).Define(part(e, resultVar, first+n), store.Arg(0))
			e.Delete(store)
		}
	}
	for _, o := range p.outs {
		signature.DeleteDerived(e, p.clone, o.uses)
	}
	for ret := range p.clone.InstrsOf(ir.Return) {
		b, returned := e.Before(ret), resultVar
		switch own := ret.Arg(0); {
		case len(types) == 1:
			returned = b.Load(resultVar)
		case first == 0:
		case own == nil:
			b.Define(part(e, resultVar, 0), b.Zero(p.fn.Type().Elem()))
		case own.IsPlace():
			b.Define(part(e, resultVar, 0), b.Load(own))
		default:
			b.Define(part(e, resultVar, 0), own)
		}
		if err := signature.SetReturn(e, ret, returned); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) redirect(u *signature.Unit, call *ir.Instr) error {
	e, t := u.Edit(call.Block().Func()), p.clone.Type().Elem()
	args, own := call.Args(), call.Result()
	var got *ir.Value
	if t.IsScalar() {
		got = e.NewReg(t)
	} else {
		got = e.NewLocal("", t)
	}
	if err := u.Redirect(call, p.clone, got, p.kept(call.Args())...); err != nil {
		return err
	}
	b, err := e.After(call)
	if err != nil {
		return err
	}
	result := func(n int) *ir.Value {
		if t.IsScalar() {
			return got
		}
		return b.Load(e.Member(got, n))
	}
	first := len(p.results()) - len(p.stores)
	for n, s := range p.stores {
		b.Define(b.Deref(args[s.out.index], s.Type, s.Offset), result(first+n))
	}
	// The original result is stored last, as in the source: its place may be one just written.
	if own != nil {
		b.Define(own, result(0))
	}
	return nil
}
