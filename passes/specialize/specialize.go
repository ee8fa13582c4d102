// Package specialize has a pass that clones functions for constant arguments.
package specialize

import (
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

var maxClones = pass.Int("clones", 4, "the most clones of one function")

// Pass is specialize.
var Pass = &pass.Pass{
	Name: "specialize",
	Doc: `clone a function for constant arguments, and prune what then cannot run

Calls with the same constants share a clone. If there would be too many, only the
parameters that decide a branch count, and the commonest constants come first.`,
	Options: []pass.Option{maxClones, signature.All, signature.Explain},
	RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		s := specializer{signature.NewUnit(e, m), map[*ir.Func]*facts{}}
		funcs := s.Candidates(func(fn *ir.Func) bool { return len(fn.Params()) > 0 })
		variants := make([][]*variant, len(funcs))
		for n, fn := range funcs {
			variants[n] = s.choose(fn)
		}
		for n, fn := range funcs {
			for _, v := range variants[n] {
				if err := s.makeClone(fn, v); err != nil {
					return err
				}
			}
		}
		for n, fn := range funcs {
			if err := s.redirect(fn, variants[n]); err != nil {
				return err
			}
		}
		return nil
	},
}

type specializer struct {
	*signature.Unit
	facts map[*ir.Func]*facts
}

// A variant is a function with some of its parameters fixed.
type variant struct {
	constants []*ir.Value // for each parameter; nil for one that stays
	calls     int
	clone     *ir.Func
}

func (s specializer) factsOf(fn *ir.Func) *facts {
	if s.facts[fn] == nil {
		s.facts[fn] = propagate(fn)
	}
	return s.facts[fn]
}

func (s specializer) choose(fn *ir.Func) []*variant {
	limit := max(maxClones.Get(s.Context), 0)
	variants := s.group(fn, func(param *ir.Value) bool { return len(param.Uses()) > 0 })
	if len(variants) == 0 {
		s.Notef(fn, "not specialized: no call passes a constant that it uses")
		return nil
	}
	if len(variants) > limit {
		s.Notef(fn, "its calls have %d sets of constants, and the limit is %d", len(variants), limit)
		variants = s.group(fn, func(param *ir.Value) bool { return decides(param, map[*ir.Value]bool{}) })
		slices.SortStableFunc(variants, func(a, b *variant) int { return cmp.Compare(b.calls, a.calls) })
		variants = variants[:min(limit, len(variants))]
	}
	if len(variants) > 0 {
		s.Count("functions specialized", 1)
	}
	return variants
}

// group returns the distinct sets of constants that calls give to the parameters that matter.
func (s specializer) group(fn *ir.Func, matters func(*ir.Value) bool) []*variant {
	var ignored []int
	for n, param := range fn.Params() {
		if !matters(param) {
			ignored = append(ignored, n)
		}
	}
	var variants []*variant
	byText := map[string][]*variant{}
	for _, call := range s.CallsOf(fn) {
		constants := s.constantsOf(call, fn)
		for _, n := range ignored {
			constants[n] = nil
		}
		if fixed(constants) == 0 {
			continue
		}
		key := describe(fn, constants)
		n := slices.IndexFunc(byText[key], func(v *variant) bool { return slices.EqualFunc(v.constants, constants, same) })
		if n < 0 {
			v := &variant{constants: constants}
			n, variants, byText[key] = len(byText[key]), append(variants, v), append(byText[key], v)
		}
		byText[key][n].calls++
	}
	return variants
}

// decides reports whether a value takes part in choosing a branch or a callee.
func decides(v *ir.Value, seen map[*ir.Value]bool) bool {
	if seen[v] {
		return false
	}
	seen[v] = true
	return slices.ContainsFunc(v.Uses(), func(i *ir.Instr) bool {
		op := i.Op()
		return op == ir.If || op == ir.Switch || i.CalleeValue() == v || (op == ir.Copy || op.IsArithmetic()) && decides(i.Result(), seen)
	})
}

func (s specializer) makeClone(fn *ir.Func, v *variant) (err error) {
	var params []ir.Param
	for n, param := range fn.Params() {
		if v.constants[n] == nil {
			params = append(params, ir.Param{Keep: param})
		}
	}
	if v.clone, err = s.CloneFunc(fn, "specialized", nil, params...); err != nil {
		return err
	}
	e := s.Edit(v.clone)
	b := e.AtStart(v.clone.Entry())
	for n, param := range fn.Params() {
		if v.constants[n] != nil {
			b.Define(v.clone.ValueFor(param), e.Import(v.constants[n]))
		}
	}
	s.Notef(fn, "specialized for %s", describe(fn, v.constants))
	s.Count("clones", 1)

	known := s.factsOf(v.clone)
	for _, block := range v.clone.Blocks() {
		if edge := known.choice(block); edge != nil && known.reached[block] {
			if _, err := e.Jump(block, edge.Target()); err != nil {
				return err
			}
			s.Count("branches pruned", 1)
		}
	}
	return nil
}

// redirect sends each call, those in clones too, to the clone that fixes most of its constants.
func (s specializer) redirect(fn *ir.Func, variants []*variant) error {
	slices.SortStableFunc(variants, func(a, b *variant) int { return cmp.Compare(fixed(b.constants), fixed(a.constants)) })
	for _, call := range s.CallsOf(fn) {
		constants := s.constantsOf(call, fn)
		n := slices.IndexFunc(variants, func(v *variant) bool {
			return slices.EqualFunc(v.constants, constants, func(want, got *ir.Value) bool { return want == nil || same(want, got) })
		})
		if n < 0 {
			continue
		}
		var args []*ir.Value
		for k, arg := range call.Args() {
			if variants[n].constants[k] == nil {
				args = append(args, arg)
			}
		}
		if err := s.Redirect(call, variants[n].clone, call.Result(), args...); err != nil {
			return err
		}
	}
	return nil
}
