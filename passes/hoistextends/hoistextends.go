// Package hoistextends has a pass that extends each parameter once.
package hoistextends

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// Pass is hoist-extends.
var Pass = &pass.Pass{
	Name: "hoist-extends",
	Doc: `make the repeated extensions of a parameter one, at entry

A sign or zero extension is repeated if there is another to the same width, or
if it is in a loop. When GCC optimises it does this itself, so the pass then acts
only with all=true.`,
	Options: []pass.Option{loopkit.All, loopkit.Explain},
	Wants:   []ir.Op{ir.Convert},
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if instrument.Untouchable(e, fn) {
			return nil
		}
		if fn.Optimized() && !loopkit.All.Get(e) {
			loopkit.Notef(e, nil, "nothing hoisted: it would not pay, as GCC does this itself")
			return nil
		}
		found := extensions(e, fn)
		if len(found) == 0 || loopkit.Declines(e, fn) {
			return nil
		}
		if loopkit.MayNeedConstants(fn) {
			loopkit.Notef(e, nil, "nothing hoisted: the function may count on GCC to fold it")
			return nil
		}
		for _, param := range fn.Params() {
			for _, bits := range slices.Sorted(maps.Keys(found[param])) {
				hoist(e, fn, param, found[param][bits])
			}
		}
		return nil
	},
}

// extensions returns those that can move, by parameter and width. The parameter's
// type alone decides between sign and zero extension, so all of one width give the same bits.
func extensions(e *pass.Editor, fn *ir.Func) map[*ir.Value]map[int][]*ir.Instr {
	found := map[*ir.Value]map[int][]*ir.Instr{}
	tested, passed := loopkit.InputsOf(fn.Blocks(), ir.If, ir.Switch), loopkit.InputsOf(fn.Blocks(), ir.Call)
	copied := map[*ir.Value]*ir.Value{} // what each copy holds, so that a long chain is followed once
	for i := range fn.InstrsOf(ir.Copy, ir.Convert) {
		from := cmp.Or(copied[i.Arg(0)], i.Arg(0))
		if i.Op() == ir.Copy {
			copied[i.Result()] = from
			continue
		}
		if !widens(from.Type(), i.Type()) {
			continue
		}
		switch def := from.Def(); {
		case def != nil && def.Op() == ir.Load && def.Arg(0).IsParam():
			loopkit.Notef(e, i, "not hoisted: %s is in memory, where it may change", def.Arg(0).Name())
		case !from.IsParam():
		case fn.Optimized() && tested[from] && passed[i.Result()]:
			// GCC checks calls such as sprintf against the ranges of their arguments.
			loopkit.Notef(e, i, "not hoisted: a branch may bound %s for a call", from.Name())
		case i.Result().IsAbnormal():
			loopkit.Notef(e, i, "not hoisted: the result passes through an abnormal edge")
		default:
			if found[from] == nil {
				found[from] = map[int][]*ir.Instr{}
			}
			found[from][i.Type().Bits()] = append(found[from][i.Type().Bits()], i)
		}
	}
	return found
}

// widens leaves out enumerations as results: GCC may assume a range for them that
// holds only where the source converts.
func widens(from, to *ir.Type) bool {
	return (from.Kind() == ir.IntType || from.Kind() == ir.BoolType) && from.IsScalar() &&
		to.Kind() == ir.IntType && to.IsScalar() && !to.IsEnum() && to.Bits() > from.Bits()
}

func hoist(e *pass.Editor, fn *ir.Func, param *ir.Value, all []*ir.Instr) {
	first := all[0]
	if len(all) == 1 && first.Block().Loop() == nil {
		loopkit.Notef(e, first, "not hoisted: %s is extended to %d bits only once", param.Name(), first.Type().Bits())
		return
	}
	loopkit.Notef(e, nil, "%s is extended to %d bits at entry, in place of %d", param.Name(), first.Type().Bits(), len(all))
	e.Count("extensions replaced", len(all))
	wide := e.AtStart(fn.Entry()).Convert(param, first.Type())
	for _, i := range all {
		e.Replace(i, e.Before(i).Convert(wide, i.Type()))
	}
}
