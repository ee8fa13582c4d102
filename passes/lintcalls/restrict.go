package lintcalls

import (
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// sharedRestricts returns the pairs of restrict parameters that are given one object.
// Where many are, it pairs each with the last few before it.
func (s site) sharedRestricts(params []*ir.Type, body *ir.Func) (pairs [][2]int) {
	const maxPartners = 8
	var defined []*ir.Value
	if body != nil {
		defined = body.Params()
	}
	restricted := map[[2]*symbol][]int{}
	for n, t := range params {
		// C++ keeps the qualifier only in the definition.
		if len(defined) == len(params) && t.Kind() == ir.PointerType {
			t = defined[n].Type()
		}
		if !t.IsRestrict() || n >= len(s.args) || s.args[n].isNumber() {
			continue
		}
		object := [2]*symbol{s.args[n].base, s.args[n].index}
		sharing := restricted[object]
		for _, earlier := range sharing[max(len(sharing)-maxPartners, 0):] {
			pairs = append(pairs, [2]int{earlier, n})
		}
		restricted[object] = append(sharing, n)
	}
	return pairs
}

// checkRestricts looks for bytes that are written through one of a pair, and accessed through the other.
func (s site) checkRestricts(pairs [][2]int, params []*ir.Type, body *ir.Func, certain []access) {
	if len(pairs) == 0 {
		return
	}
	sure, possible := byParam(certain), byParam(s.possibleAccesses(body))
	always := func(a, b *ir.Instr) bool { return true }
	onOnePath := func(a, b *ir.Instr) bool { return a == b || a.Dominates(b) || b.Dominates(a) }
	for _, pair := range pairs {
		if conflict(sure, pair, always) || conflict(possible, pair, onOnePath) || body == nil && conflict(byParam(s.declaredAccesses(params, pair)), pair, always) {
			s.warnf("arguments %d and %d are restrict, but point to one object that is written", pair[0]+1, pair[1]+1)
		}
	}
}

// possibleAccesses returns those on any way through a callee, which takes a step for each of its instructions.
func (s site) possibleAccesses(body *ir.Func) (possible []access) {
	if body == nil {
		return nil
	}
	if s.spare += minSteps; s.sizes[body] > s.spare {
		s.c.Count(cutShort, 1)
		return nil
	}
	s.spare -= s.sizes[body]
	f := s.newFlow(body, s.tagged())
	f.sweep()
	f.finish()
	for _, i := range f.instrs() {
		found, _ := f.accessesOf(i)
		possible = append(possible, found...)
	}
	return possible
}

func (s site) declaredAccesses(params []*ir.Type, pair [2]int) (found []access) {
	for _, n := range pair {
		contract := s.callee.Type().Contract(n)
		size := s.declaredNeed(params, n).high
		if by := contract.CountParam; size == 0 && (by < 0 || by >= len(s.args) || !s.args[by].isFixed()) {
			size = 1
		}
		if size > 0 {
			found = append(found, access{at: s.args[n], size: size, writes: contract.Writes, param: n})
		}
	}
	return found
}

// byParam sorts accesses by the parameter that they go through, and then by offset.
func byParam(accesses []access) map[int][]access {
	sorted := map[int][]access{}
	for _, a := range slices.SortedStableFunc(slices.Values(accesses), func(a, b access) int { return cmp.Compare(a.at.n, b.at.n) }) {
		sorted[a.param] = append(sorted[a.param], a)
	}
	return sorted
}

func conflict(accesses map[int][]access, pair [2]int, together func(a, b *ir.Instr) bool) bool {
	const maxNeighbours = 64
	// Of two accesses that overlap, one starts within the other.
	for _, order := range [][2]int{pair, {pair[1], pair[0]}} {
		others := accesses[order[1]]
		for _, a := range accesses[order[0]] {
			first, _ := slices.BinarySearchFunc(others, a.at.n, func(b access, n int64) int { return cmp.Compare(b.at.n, n) })
			for _, b := range others[first:min(first+maxNeighbours, len(others))] {
				if (a.writes || b.writes) && a.overlaps(b) && together(a.instr, b.instr) {
					return true
				}
			}
		}
	}
	return false
}
