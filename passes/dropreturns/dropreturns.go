// Package dropreturns has a pass that removes results which no caller uses.
package dropreturns

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// Pass is drop-returns.
var Pass = &pass.Pass{
	Name: "drop-returns",
	Doc: `remove a result that no caller uses

The computation that fed only the result goes too. A result that is used only
for results which go counts as unused.`,
	Options: []pass.Option{signature.All, signature.Explain},
	RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		u := signature.NewUnit(e, m)
		var clones []*ir.Func
		stale := map[*ir.Func][]*ir.Instr{} // in each body, what may now be of no use
		for _, fn := range unusedResults(u) {
			var params []ir.Param
			for _, param := range fn.Params() {
				params = append(params, ir.Param{Keep: param})
			}
			clone, err := u.Replace(fn, "noresult", u.Edit(fn).VoidType(), params)
			if err != nil {
				return err
			}
			u.Notef(fn, "result dropped")
			clones = append(clones, clone)
			for ret := range clone.InstrsOf(ir.Return) {
				stale[clone] = append(stale[clone], inputs(ret)...)
				if err := signature.SetReturn(u.Edit(clone), ret, nil); err != nil {
					return err
				}
			}
		}
		for _, clone := range clones {
			for _, call := range u.CallsOf(clone.Origin()) {
				if caller := call.Block().Func(); call.Result() != nil {
					stale[caller] = append(stale[caller], call.Result().Uses()...)
				}
			}
		}
		// First, as a call to a pure function is no longer pure once it is redirected.
		for fn, instrs := range stale {
			sweep(u.Edit(fn), fn, instrs)
		}
		for _, clone := range clones {
			for _, call := range u.CallsOf(clone.Origin()) {
				if err := u.Redirect(call, clone, nil, call.Args()...); err != nil {
					return err
				}
			}
		}
		return nil
	},
}

// unusedResults starts from the guess that no result is used, and takes that back
// for each function whose result some caller proves to need.
func unusedResults(u *signature.Unit) []*ir.Func {
	candidates := u.Candidates(func(fn *ir.Func) bool { return fn.Type().Elem().Kind() != ir.VoidType && !fn.Is(ir.NoReturn) })
	unused, calls := map[*ir.Func]bool{}, map[*ir.Func][]*ir.Instr{}
	for _, fn := range candidates {
		unused[fn] = fn.Type().Elem().CanCopy()
		for _, call := range u.CallsOf(fn) {
			if caller := call.Block().Func(); call.Result() != nil {
				calls[caller] = append(calls[caller], call)
			}
		}
	}
	for work := u.Funcs(); len(work) > 0; work = work[1:] {
		caller := work[0]
		if len(calls[caller]) == 0 {
			continue
		}
		live, read := liveRegs(caller, !unused[caller]), readLocals(u, caller, !unused[caller])
		for _, call := range calls[caller] {
			result, callee := call.Result(), u.Body(call.Callee())
			if unused[callee] && (live[result] || result.IsPlace() && read(result)) {
				unused[callee], work = false, append(work, callee)
			}
		}
	}
	return slices.DeleteFunc(candidates, func(fn *ir.Func) bool {
		if !fn.Type().Elem().CanCopy() {
			u.Notef(fn, "result kept: it is built in place")
		} else if !unused[fn] {
			u.Notef(fn, "result kept: a caller uses it")
		}
		return !unused[fn]
	})
}

// readLocals returns a test of whether what is put in a place can matter, through any copies of it.
func readLocals(u *signature.Unit, fn *ir.Func, returns bool) func(place *ir.Value) bool {
	known := map[*ir.Value]bool{}
	var mayBeRead func(*ir.Value) bool
	mayBeRead = func(place *ir.Value) bool {
		if read, seen := known[place]; seen {
			return read
		}
		// A local of the result's type may be the result itself, which a return need not name.
		if place.Kind() != ir.Local || place.IsVolatile() || returns && place.Type().Accepts(fn.Type().Elem()) {
			return true
		}
		known[place] = true // the answer for locals that are copied in a circle
		known[place] = slices.ContainsFunc(u.Uses(fn, place), func(use signature.Use) bool {
			if use.Kind == signature.Read && use.Instr.Op() == ir.Store {
				return mayBeRead(use.Instr.Result())
			}
			return use.Kind != signature.Write && (returns || use.Instr.Op() != ir.Return)
		})
		return known[place]
	}
	return mayBeRead
}
