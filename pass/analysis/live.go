package analysis

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// registers is a set of them, ascending.
type registers = []int32

// findLive works out where each register is last needed, so that paths do not stay apart
// for the sake of values that nothing reads.
func (l *lowerer) findLive() {
	l.dropDead()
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
				if m.Src.Kind == isRegister {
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
		if b := &l.body.Blocks[n]; !b.Join {
			b.Live = nil // only a join asks
		}
	}
}

// dropDead drops the arithmetic and the phis that lead to no branch, access or call.
func (l *lowerer) dropDead() {
	inputs := make([][]operand, l.count+1)
	var work []operand
	for _, b := range l.body.Blocks {
		work = append(work, b.On)
		for _, i := range b.Instrs {
			if i.Op < opLoad {
				inputs[i.Dst] = i.Args
			} else {
				work = append(append(work, i.Args...), i.Result)
			}
		}
		for _, e := range b.Edges {
			for _, m := range e.Phis {
				inputs[m.Dst] = append(inputs[m.Dst], m.Src)
			}
		}
	}
	needed := make([]bool, l.count+1)
	for ; len(work) > 0; work = work[1:] {
		if o := work[0]; o.Kind == isRegister && !needed[o.N] {
			needed[o.N], work = true, append(work, inputs[o.N]...)
		}
	}
	for n := range l.body.Blocks {
		b := &l.body.Blocks[n]
		b.Instrs = slices.DeleteFunc(b.Instrs, func(i instr) bool { return i.Op < opLoad && !needed[i.Dst] })
		for k, i := range b.Instrs {
			if !needed[i.Dst] {
				b.Instrs[k].Dst = 0
			}
		}
		for k, e := range b.Edges {
			b.Edges[k].Phis = slices.DeleteFunc(e.Phis, func(m move) bool { return !needed[m.Dst] })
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

// liveBefore returns the registers that are needed at the block's start. If final, it also flags their last uses.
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
	for k := range slices.Backward(b.Instrs) {
		i := &b.Instrs[k]
		delete(live, i.Dst)
		need(&i.Result)
		for n := range i.Args {
			need(&i.Args[n])
		}
	}
	return slices.Sorted(maps.Keys(live))
}
