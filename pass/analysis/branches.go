package analysis

// This file lowers the order of blocks, their tests and their edges.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// loopsTogether reorders blocks so that no other lies between those of one loop.
func loopsTogether(blocks []*ir.Block) (ordered []*ir.Block) {
	type item struct {
		block *ir.Block
		loop  *ir.Loop
	}
	inside := map[*ir.Loop][]item{}
	for _, b := range blocks {
		next := item{block: b}
		for loop := b.Loop(); ; loop, next = loop.Parent(), (item{loop: loop}) {
			if inside[loop] = append(inside[loop], next); loop == nil || len(inside[loop]) > 1 {
				break
			}
		}
	}
	var visit func(*ir.Loop)
	visit = func(loop *ir.Loop) {
		for _, each := range inside[loop] {
			if each.block != nil {
				ordered = append(ordered, each.block)
			} else {
				visit(each.loop)
			}
		}
	}
	visit(nil)
	return ordered
}

func leavesLoop(b *ir.Block) bool {
	return b.Loop() != nil && slices.ContainsFunc(b.Succs(), func(e *ir.Edge) bool { return !b.Loop().Contains(e.To()) })
}

func (l *lowerer) edges(b *ir.Block) {
	last := b.Terminator()
	cases := map[*ir.Edge]numbers{}
	if last != nil && last.Op() == ir.Switch {
		cases = switchCases(last)
	}
	for _, e := range b.Succs() {
		if e.Kind() == ir.Abnormal && last != nil && last.Op() == ir.Call {
			continue // a longjmp
		}
		lowered := edge{To: l.numbers[e.To()], When: cases[e], Thrown: e.Kind() == ir.Exception}
		switch e.Kind() {
		case ir.True:
			lowered.When = nonZero()
		case ir.False:
			lowered.When = only(0)
		}
		for _, phi := range e.To().Phis() {
			v := phi.Incoming(e)
			for v.Def() != nil && (v.Def().Op() == ir.Copy || v.Def().Op() == ir.Convert) && v.Def().Arg(0).Kind() == ir.Reg {
				v = v.Def().Arg(0)
			}
			steps := lowered.To <= l.numbers[b] && v.Def() != nil && v.Def().Op() != ir.Copy && v.Def().Op().IsArithmetic()
			lowered.Phis = append(lowered.Phis, move{l.operands[phi.Result()].N, l.value(phi.Incoming(e)), steps})
		}
		l.block.Edges = append(l.block.Edges, lowered)
	}
}

// switchCases returns the numbers for which each edge may be taken.
func switchCases(i *ir.Instr) map[*ir.Edge]numbers {
	cases, rest := map[*ir.Edge]numbers{}, numbers(nil)
	for _, c := range i.Cases() {
		low, lowFits := integer(c.Low)
		high, highFits := integer(c.High)
		if !lowFits || !highFits || low > high || low == math.MinInt64 || high == math.MaxInt64 {
			return nil
		}
		these := numbers{{low, high}}
		if c.Edge != i.Default() {
			rest = rest.intersect(these.complement())
		}
		if cases[c.Edge] != nil {
			these = these.union(cases[c.Edge])
		}
		cases[c.Edge] = these
	}
	cases[i.Default()] = rest
	return cases
}

// test numbers a comparison by how it is written. Loads and calls count as the same each time.
func (l *lowerer) test(op ir.Op, x, y *ir.Value) int32 {
	sign := int32(1)
	if op == ir.Ne || op == ir.Ge || op == ir.Le {
		op, sign = op.Negated(), -1
	}
	def := x.Def()
	if n, isConst := ir.Int(y); op == ir.Eq && isConst && n == 0 && def != nil {
		switch callee := def.Callee(); {
		case def.Op().IsComparison():
			return -sign * l.test(def.Op(), def.Arg(0), def.Arg(1))
		case def.Op() == ir.Copy || def.Op() == ir.Convert || callee != nil && callee.Named("__builtin_expect"):
			return sign * l.test(op, def.Arg(0), y)
		}
	}
	text := spell(x, maxSpelt) + op.String() + spell(y, maxSpelt)
	if l.tests[text] == 0 {
		l.tests[text] = int32(len(l.tests) + 1)
	}
	return sign * l.tests[text]
}

func spell(v *ir.Value, depth int) string {
	def, parts := v.Def(), v.Args()
	text := strconv.Itoa(v.ID())
	switch {
	case v.Kind() == ir.IntConst || v.Kind() == ir.GlobalRef:
		return v.String()
	case depth == 0 || v.Kind() == ir.Reg && v.Name() != "" && !strings.Contains(v.Name(), "."):
		return "#" + text
	case def != nil && def.Callee() != nil:
		text, parts = def.Callee().Name(), def.Args()
	case def != nil && (def.Op() == ir.Load || def.Op().IsArithmetic()):
		text, parts = def.Op().String(), def.Args()
	case len(parts) > 0:
		text = v.Field().Name + strconv.FormatInt(v.Offset(), 10)
	}
	for _, part := range parts[:min(len(parts), 3)] {
		text += "(" + spell(part, depth-1) + ")"
	}
	return text
}
