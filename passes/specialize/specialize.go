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

Calls with the same constants share a clone. One is made if it takes branches,
divisions or indirect calls out of a loop, and the unit has room for it.`,
	Options: []pass.Option{maxClones, maxGrowth, signature.All, signature.Explain},
	RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		s := specializer{signature.NewUnit(e, m), map[*ir.Func]*facts{}, map[*ir.Func]map[*ir.Value]bool{}}
		funcs := s.Candidates(func(fn *ir.Func) bool { return len(fn.Params()) > 0 })
		variants := make([][]*variant, len(funcs))
		for n, fn := range funcs {
			variants[n] = s.choose(fn)
		}
		s.keepPaying(funcs, variants)
		for n, fn := range funcs {
			if len(variants[n]) > 0 {
				s.Count("functions specialized", 1)
			}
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
	facts   map[*ir.Func]*facts
	library map[*ir.Func]map[*ir.Value]bool // see changesLibraryCall
}

// A variant is a function with some of its parameters fixed.
type variant struct {
	constants []*ir.Value // for each parameter; nil for one that stays
	calls     int
	repeated  bool // a call is in a loop, or the function is recursive
	clone     *ir.Func

	size   int
	saving float64 // a share of the time
}

func (s specializer) factsOf(fn *ir.Func) *facts {
	if s.facts[fn] == nil {
		s.facts[fn] = propagate(fn, nil)
	}
	return s.facts[fn]
}

func (s specializer) choose(fn *ir.Func) []*variant {
	limit := max(maxClones.Get(s.Context), 0)
	variants := s.group(fn, usedRegs(fn))
	if len(variants) == 0 {
		s.Notef(fn, "not specialized: no call passes a constant that it uses")
		return nil
	}
	if !s.IsCalledOnce(fn) && s.MustStaySingle(fn) {
		s.Notef(fn, "not specialized: a callee may need to be inlined at its only call")
		return nil
	}
	if s.MayLoseMember(fn) {
		s.Notef(fn, "not specialized: a caller may ask for the size of what it returns")
		return nil
	}
	if len(variants) > limit && s.Eager(fn) {
		s.Notef(fn, "its calls have %d sets of constants, and the limit is %d", len(variants), limit)
	}
	if len(variants) > limit || !s.Eager(fn) {
		if variants = s.group(fn, helpful(fn, !s.Eager(fn))); len(variants) == 0 && !s.Eager(fn) {
			s.Notef(fn, "not specialized: no constant decides a branch, a callee or a divisor")
		}
		slices.SortStableFunc(variants, func(a, b *variant) int { return cmp.Compare(b.calls, a.calls) })
		variants = variants[:min(limit, len(variants))]
	}
	return variants
}

func usedRegs(fn *ir.Func) map[*ir.Value]bool {
	used := map[*ir.Value]bool{}
	for i := range fn.Instrs() {
		for reg := range i.Regs() {
			used[reg] = true
		}
	}
	return used
}

// group returns the distinct sets of constants that calls give to the parameters that matter.
func (s specializer) group(fn *ir.Func, matters map[*ir.Value]bool) []*variant {
	var ignored []int
	for n, param := range fn.Params() {
		if !matters[param] || s.changesLibraryCall(fn, param) {
			ignored = append(ignored, n)
		}
	}
	var variants []*variant
	byText := map[string][]*variant{}
	calls := s.CallsOf(fn)
	recursive := slices.ContainsFunc(calls, func(call *ir.Instr) bool { return call.Block().Func() == fn })
	for _, call := range calls {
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
		v := byText[key][n]
		v.calls, v.repeated = v.calls+1, v.repeated || recursive || call.Block().Loop() != nil
	}
	return variants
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
	if len(variants) == 0 {
		return nil
	}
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
