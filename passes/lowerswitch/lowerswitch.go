// Package lowerswitch has a pass that turns switches into comparisons.
package lowerswitch

import (
	"math/big"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var (
	mode = pass.Choice("mode", []string{"tree", "linear"}, "a balanced tree of comparisons, or a chain")
	all  = pass.Bool("all", true, "also lower a switch that an optimising GCC would make a table or a bit test of")
)

// Pass is lower-switch.
var Pass = &pass.Pass{
	Name: "lower-switch",
	Doc: `replace every switch by comparisons

When optimising, GCC's later passes may build new switches from them; at=late
has the last word.`,
	Options: []pass.Option{mode, all},
	Wants:   []ir.Op{ir.Switch},
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		for sw := range fn.InstrsOf(ir.Switch) {
			if err := lower(e, sw); err != nil {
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
	target ir.Target
}

type lowering struct {
	e         *pass.Editor
	sw        *ir.Instr
	index     *ir.Value
	otherwise ir.Target
	err       error
}

func lower(e *pass.Editor, sw *ir.Instr) error {
	l := lowering{e: e, sw: sw, index: sw.Arg(0), otherwise: sw.Default().Target()}
	whole := spanOf(l.index.Type())
	arms := armsOf(sw, whole)
	if !all.Get(e) && sw.Block().Func().Optimized() && hasDenseRun(arms) {
		e.Count("declined: a table is faster", 1)
		return nil
	}
	var start ir.Target
	if mode.Get(e) == "tree" {
		start = l.tree(arms, whole)
	} else {
		start = l.chain(arms, whole)
	}
	if l.err != nil {
		return l.err
	}
	_, err := e.Jump(sw.Block(), start)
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
		low, _ := ir.BigInt(c.Low)
		high, _ := ir.BigInt(c.High)
		// GCC may have narrowed the index since it made the labels.
		if low.Cmp(whole.low) < 0 {
			low = whole.low
		}
		if high.Cmp(whole.high) > 0 {
			high = whole.high
		}
		switch last := len(arms) - 1; {
		case c.Edge == sw.Default() || low.Cmp(high) > 0:
		case last >= 0 && arms[last].target.Block == c.Edge.To() && plus(arms[last].high, 1).Cmp(low) == 0:
			arms[last].high = high
		default:
			arms = append(arms, arm{span{low, high}, c.Edge.Target()})
		}
	}
	return arms
}

// hasDenseRun reports whether some arms lie so close together that GCC could choose
// among them in one step, by a jump table, a table of results or a bit test.
func hasDenseRun(arms []arm) bool {
	const run, width = 4, 64
	for n := run - 1; n < len(arms); n++ {
		if arms[n].low.Cmp(plus(arms[n-run+1].high, width)) < 0 {
			return true
		}
	}
	return false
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
	return l.compare(ir.Lt, pivot, below, l.tree(arms[middle:], span{pivot, known.high}))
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
		return l.compare(ir.Eq, a.low, a.target, miss)
	}
	hit := a.target
	if checkHigh {
		hit = l.compare(ir.Le, a.high, hit, miss)
	}
	if checkLow {
		hit = l.compare(ir.Ge, a.low, hit, miss)
	}
	return hit
}

func (l *lowering) compare(op ir.Op, n *big.Int, yes, no ir.Target) ir.Target {
	block := l.e.NewBlock()
	if test, err := l.e.Branch(block, op, l.index, l.e.BigInt(l.index.Type(), n), yes, no); err != nil {
		l.err = err
	} else {
		l.e.SetPos(test, l.sw)
	}
	return ir.To(block)
}
