// Package promoteargs has a pass that passes values in the place of pointers and structs.
package promoteargs

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// Pass is promote-args.
var Pass = &pass.Pass{
	Name: "promote-args",
	Doc: `pass the values that a pointer is read for, and the fields of a small struct

The callers do the loads. A pointer stays if what it points to may change before
it is read, or if a caller's load could fault or race where the callee had none.`,
	Options: []pass.Option{signature.Max, signature.All, signature.Explain},
	RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		u := signature.NewUnit(e, m)
		var plans []*plan
		for _, fn := range u.Candidates(func(fn *ir.Func) bool { return slices.ContainsFunc(fn.Params(), isWanted) }) {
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

// argumentRegisters is how many arguments x86-64 passes without memory.
const argumentRegisters = 6

func isWanted(param *ir.Value) bool {
	kind := param.Type().Kind()
	return kind == ir.PointerType || kind == ir.StructType || kind == ir.UnionType
}

// A promotion turns one parameter into scalars.
type promotion interface {
	types() []*ir.Type
	// receive makes a clone use its new parameters.
	receive(e *ir.Editor, clone *ir.Func, values []*ir.Value)
	// send returns what a call is to pass in the place of arg.
	send(b *ir.Builder, call *ir.Instr, arg *ir.Value) []*ir.Value
}

type plan struct {
	fn, clone  *ir.Func
	promotions []promotion // for each parameter; nil for one that stays
}

func newPlan(u *signature.Unit, fn *ir.Func) *plan {
	p, promoted := &plan{fn: fn, promotions: make([]promotion, len(fn.Params()))}, false
	c, count, limit := newCallee(u, fn), len(p.promotions), argumentRegisters
	if u.Eager(fn) {
		limit = signature.MaxParams
	}
	for n, param := range fn.Params() {
		var why error
		switch {
		case !isWanted(param):
			continue
		case param.Type().Kind() == ir.PointerType:
			p.promotions[n], why = planPointer(c, n)
		default:
			p.promotions[n], why = planStruct(c, n)
		}
		if why == nil && count+len(p.promotions[n].types())-1 > limit {
			p.promotions[n], why = nil, fmt.Errorf("there would be more than %d parameters", limit)
		}
		if why != nil {
			u.Notef(fn, "%s stays: %v", param.Name(), why)
			continue
		}
		promoted, count = true, count+len(p.promotions[n].types())-1
		u.Notef(fn, "%s becomes %v", param.Name(), p.promotions[n].types())
		u.Count("parameters promoted", 1)
	}
	if !promoted {
		return nil
	}
	return p
}

func (p *plan) makeClone(u *signature.Unit) (err error) {
	var params []ir.Param
	var starts []int
	for n, param := range p.fn.Params() {
		if starts = append(starts, len(params)); p.promotions[n] == nil {
			params = append(params, ir.Param{Keep: param})
			continue
		}
		for _, t := range p.promotions[n].types() {
			params = append(params, ir.Param{Type: t})
		}
	}
	if p.clone, err = u.Replace(p.fn, "promoted", nil, params); err != nil {
		return err
	}
	values := p.clone.Params()
	for n, promotion := range p.promotions {
		if promotion != nil {
			promotion.receive(u.Edit(p.clone), p.clone, values[starts[n]:][:len(promotion.types())])
		}
	}
	return nil
}

func (p *plan) redirect(u *signature.Unit, call *ir.Instr) error {
	b := u.Edit(call.Block().Func()).Before(call)
	var args []*ir.Value
	for n, arg := range call.Args() {
		if p.promotions[n] == nil {
			args = append(args, arg)
		} else {
			args = append(args, p.promotions[n].send(b, call, arg)...)
		}
	}
	return u.Redirect(call, p.clone, call.Result(), args...)
}
