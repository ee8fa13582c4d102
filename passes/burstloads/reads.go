package burstloads

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// readsThroughParams returns the loads, and the copies of structs, by their innermost loop.
func readsThroughParams(fn *ir.Func) map[*ir.Loop][]*ir.Instr {
	reads, pointers := map[*ir.Loop][]*ir.Instr{}, pointersFromParams(fn)
	readsParam := func(a ir.Access) bool { return !a.Writes && pointers[ir.Decompose(a.Place).Base] }
	for i := range fn.InstrsOf(ir.Load, ir.Store) {
		if l := i.Block().Loop(); l != nil && slices.ContainsFunc(i.Accesses(), readsParam) {
			reads[l] = append(reads[l], i)
		}
	}
	return reads
}

// pointersFromParams tells which registers always lie at some distance from a pointer
// parameter. It starts from all that may, and strikes out what any other flows into.
func pointersFromParams(fn *ir.Func) map[*ir.Value]bool {
	isPointer := func(v *ir.Value) bool {
		return v.Kind() == ir.Reg && v.Type().Kind() == ir.PointerType && v.Type().IsScalar()
	}
	from := map[*ir.Value]bool{}
	for _, param := range fn.Params() {
		from[param] = isPointer(param)
	}
	var sources []*ir.Value
	flows := map[*ir.Value][]*ir.Value{}
	for i := range fn.InstrsOf(ir.Phi, ir.Copy, ir.Convert, ir.PtrAdd) {
		if !isPointer(i.Result()) {
			continue
		}
		from[i.Result()] = true
		args := i.Args()
		if i.Op() == ir.PtrAdd {
			args = args[:1]
		}
		for _, arg := range args {
			base := ir.Decompose(arg).Base
			sources, flows[base] = append(sources, base), append(flows[base], i.Result())
		}
	}
	others := slices.DeleteFunc(sources, func(v *ir.Value) bool { return from[v] })
	for ; len(others) > 0; others = others[1:] {
		for _, v := range flows[others[0]] {
			if from[v] {
				from[v], others = false, append(others, v)
			}
		}
		delete(flows, others[0])
	}
	return from
}
