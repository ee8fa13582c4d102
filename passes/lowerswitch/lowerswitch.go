// Package lowerswitch has a pass that turns switches into comparisons.
package lowerswitch

import (
	"math/big"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var (
	mode = pass.Choice("mode", []string{"tree", "linear"}, "a balanced tree of comparisons, or a chain")
	all  = pass.Bool("all", false, "lower every switch, even where a table would be faster")
)

// Pass is lower-switch.
var Pass = &pass.Pass{
	Name: "lower-switch",
	Doc: `replace switches by comparisons

When optimising, it keeps a switch where a table would be faster, unless all=true.
GCC's later passes may build new switches from the comparisons; at=late has
the last word.`,
	Options: []pass.Option{mode, all},
	Wants:   []ir.Op{ir.Switch},
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		// All are judged first, on the function as it came.
		var chosen []*lowering
		for sw := range fn.InstrsOf(ir.Switch) {
			switch l := plan(e, sw); {
			case fn.MustFold():
				e.Count("declined: function that must fold to a constant", 1)
			case l == nil:
				e.Count("declined: its type cannot be compared", 1)
			case !all.Get(e) && l.tableIsFaster():
				e.Count("declined: a table is faster", 1)
			default:
				chosen = append(chosen, l)
			}
		}
		for _, l := range chosen {
			if err := l.lower(); err != nil {
				return err
			}
		}
		return nil
	},
}

// A span is a range of values, both ends included.
type span struct{ low, high *big.Int }

type arm struct {
	span
	lowLabel, highLabel *ir.Value
	edge                *ir.Edge
}

type lowering struct {
	e         *pass.Editor
	sw        *ir.Instr
	index     *ir.Value
	whole     span // of the index
	arms      []arm
	otherwise ir.Target
	err       error
}

// plan returns nil if the index cannot be compared with the cases.
func plan(e *pass.Editor, sw *ir.Instr) *lowering {
	l := &lowering{e: e, sw: sw, index: sw.Arg(0)}
	switch cases := sw.Cases(); {
	case l.index.Type().IsScalar():
		l.whole = spanOf(l.index.Type())
	case len(cases) == 0:
	case sw.Block().Func().CanCompare(l.index, cases[0].Low):
		// The type's range is not known, so no case may count as its end.
		low, _ := cases[0].Bounds()
		_, high := cases[len(cases)-1].Bounds()
		l.whole = span{plus(low, -1), plus(high, 1)}
	default:
		return nil
	}
	l.arms = armsOf(sw, l.whole)
	return l
}

func (l *lowering) lower() error {
	l.otherwise = l.sw.Default().Target()
	build := l.tree
	if mode.Get(l.e) == "linear" {
		build = l.chain
	}
	start := build(l.arms, l.whole)
	if l.err != nil {
		return l.err
	}
	_, err := l.e.Jump(l.sw.Block(), start)
	return err
}

func spanOf(t *ir.Type) span {
	low, count := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(t.Bits()))
	if !t.IsUnsigned() {
		low.Neg(low.Rsh(count, 1))
	}
	return span{low, plus(count.Add(count, low), -1)}
}

func plus(n *big.Int, delta int64) *big.Int { return new(big.Int).Add(n, big.NewInt(delta)) }

// armsOf returns the cases that matter, with neighbours of one target joined.
func armsOf(sw *ir.Instr, whole span) []arm {
	var arms []arm
	for _, c := range sw.Cases() {
		low, high := c.Bounds()
		// GCC may have narrowed the index since it made the labels.
		if low.Cmp(whole.low) < 0 {
			low = whole.low
		}
		if high.Cmp(whole.high) > 0 {
			high = whole.high
		}
		switch last := len(arms) - 1; {
		case c.Edge == sw.Default() || low.Cmp(high) > 0:
		case last >= 0 && arms[last].edge == c.Edge && plus(arms[last].high, 1).Cmp(low) == 0:
			arms[last].high, arms[last].highLabel = high, c.High
		default:
			arms = append(arms, arm{span{low, high}, c.Low, c.High, c.Edge})
		}
	}
	return arms
}

// tree returns the way to the right arm, for an index known to be within a span.
func (l *lowering) tree(arms []arm, known span) ir.Target {
	switch len(arms) {
	case 0:
		return l.otherwise
	case 1:
		return l.test(arms[0], known, l.otherwise)
	}
	middle := len(arms) / 2
	pivot := arms[middle].low
	below := l.tree(arms[:middle], span{known.low, plus(pivot, -1)})
	return l.compare(ir.Lt, pivot, arms[middle].lowLabel, below, l.tree(arms[middle:], span{pivot, known.high}))
}

// chain is like tree, but tries the arms in ascending order.
func (l *lowering) chain(arms []arm, known span) ir.Target {
	rest := l.otherwise
	for n := len(arms) - 1; n >= 0; n-- {
		rest = l.test(arms[n], known, rest)
	}
	return rest
}

// test returns a way to an arm if the index is in its span, and otherwise to miss.
func (l *lowering) test(a arm, known span, miss ir.Target) ir.Target {
	checkLow, checkHigh := a.low.Cmp(known.low) > 0, a.high.Cmp(known.high) < 0
	if (checkLow || checkHigh) && a.low.Cmp(a.high) == 0 {
		return l.compare(ir.Eq, a.low, a.lowLabel, a.edge.Target(), miss)
	}
	hit := a.edge.Target()
	if checkHigh {
		hit = l.compare(ir.Le, a.high, a.highLabel, hit, miss)
	}
	if checkLow {
		hit = l.compare(ir.Ge, a.low, a.lowLabel, hit, miss)
	}
	return hit
}

// compare tests the index against a number. If no constant can be made of the index's
// type, the label that has the number serves.
func (l *lowering) compare(op ir.Op, n *big.Int, label *ir.Value, yes, no ir.Target) ir.Target {
	if l.index.Type().IsScalar() {
		label = l.e.BigInt(l.index.Type(), n)
	}
	block := l.e.NewBlock()
	if test, err := l.e.Branch(block, op, l.index, label, yes, no); err != nil {
		l.err = err
	} else {
		l.e.SetPos(test, l.sw)
	}
	return ir.To(block)
}
