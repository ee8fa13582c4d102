package analysis

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// registers is a set of them, ascending.
type registers = []int32

// findLive works out where each register is last needed, so that paths do not stay apart
// for the sake of values that nothing reads. It drops the arithmetic that nothing needs.
func (l *lowerer) findLive() {
	lowered := func(b *ir.Block) *block { return &l.body.Blocks[l.numbers[b]] }
	type ends struct{ from, to int }
	phis := map[ends][]move{}
	for n, b := range l.body.Blocks {
		for _, e := range b.Edges {
			phis[ends{n, e.To}] = e.Phis
		}
	}
	live := Solve(l.fn, Problem[registers]{
		Backward: true,
		Join:     func(a, b registers) registers { return asSet(slices.Concat(a, b)) },
		Equal:    slices.Equal[registers],
		Transfer: func(b *ir.Block, after registers) registers { return lowered(b).liveBefore(after, false) },
		Edge: func(e *ir.Edge, after registers) (before registers) {
			moves := phis[ends{l.numbers[e.From()], l.numbers[e.To()]}]
			set := map[int32]bool{}
			for _, m := range moves {
				set[m.Dst] = true
				if hasRegister(after, m.Dst) && m.Src.Kind == isRegister {
					before = append(before, m.Src.N)
				}
			}
			return append(before, slices.DeleteFunc(slices.Clone(after), func(r int32) bool { return set[r] })...)
		},
	})
	for _, b := range l.fn.Blocks() {
		lowered(b).Live = lowered(b).liveBefore(live.End[b], true)
	}
	for n := range l.body.Blocks {
		for k := range l.body.Blocks[n].Edges {
			e := &l.body.Blocks[n].Edges[k]
			e.Phis = slices.DeleteFunc(e.Phis, func(m move) bool { return !hasRegister(l.body.Blocks[e.To].Live, m.Dst) })
		}
	}
	for n := range l.body.Blocks {
		if b := &l.body.Blocks[n]; !b.Join {
			b.Live = nil // only a join asks
		}
	}
}

func asSet(list registers) registers {
	slices.Sort(list)
	return slices.Compact(list)
}

func hasRegister(set registers, r int32) bool {
	_, found := slices.BinarySearch(set, r)
	return found
}

// liveBefore returns the registers that are needed at the block's start. If final, it also edits the block.
func (b *block) liveBefore(after registers, final bool) registers {
	live := make(map[int32]bool, len(after))
	for _, r := range after {
		live[r] = true
	}
	need := func(o *operand) {
		if o.Kind == isRegister {
			o.Last = final && !live[o.N]
			live[o.N] = true
		}
	}
	need(&b.On)
	var kept []instr
	for _, i := range slices.Backward(b.Instrs) {
		if !live[i.Dst] {
			if i.Dst = 0; i.Op < opLoad {
				continue
			}
		}
		delete(live, i.Dst)
		need(&i.Result)
		for n := range i.Args {
			need(&i.Args[n])
		}
		if final {
			kept = append(kept, i)
		}
	}
	if final {
		slices.Reverse(kept)
		b.Instrs = kept
	}
	return slices.Sorted(maps.Keys(live))
}
