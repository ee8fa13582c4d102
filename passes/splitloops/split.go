package splitloops

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A split puts a copy of a loop before it. On the way into each iteration, a test
// chooses between the copy and the original, which then runs all the rest.
//
// The copy keeps the loop's own test. So every path through the two is a path
// through the source, and GCC knows as much along it as it did.
type split struct {
	ir.Count
	loop *ir.Loop
	turn *turn // nil to split in halves
}

// A condition is `x compare y`.
type condition struct {
	compare ir.Op
	x, y    *ir.Value
}

// perform returns the copy, which is still to be repaired.
func (s split) perform(e *pass.Editor, preheader *ir.Block) (*ir.Clone, error) {
	// The results of the two loops meet in a block of their own, which can always take phis.
	if _, err := e.SplitEdge(s.Exit); err != nil {
		return nil, err
	}
	first, err := e.CloneLoop(s.loop)
	if err != nil {
		return nil, err
	}
	header := first.Block(s.loop.Header())
	latch, err := e.SplitEdge(header.Preds()[0])
	if err != nil {
		return nil, err
	}
	start, next := preheader.Succ(ir.Next).Target().Args, latch.Succ(ir.Next).Target().Args
	enter, again := ir.To(header, start...), ir.To(header, next...)

	var starts, continues condition
	if s.turn != nil {
		bound, err := s.foldBranches(e, first, preheader)
		if err != nil {
			return nil, err
		}
		counter := slices.Index(s.loop.Header().Phis(), s.Phi)
		starts, continues = condition{s.turn.compare, start[counter], bound}, condition{s.turn.compare, next[counter], bound}
	} else {
		half, several := s.half(e.AtEnd(preheader))
		left, err := e.NewPhi(header, half.Type(), func(*ir.Edge) *ir.Value { return half })
		if err != nil {
			return nil, err
		}
		fewer := e.AtEnd(latch).Sub(left.Result(), e.Uint(half.Type(), 1))
		enter.Args, again.Args = append(slices.Clip(start), half), append(slices.Clip(next), fewer)
		starts, continues = several, condition{ir.Ne, fewer, e.Zero(half.Type())}
	}
	if err := s.choose(e, preheader, starts, enter, start); err != nil {
		return nil, err
	}
	return first, s.choose(e, latch, continues, again, next)
}

// half returns how many iterations the first loop gets, and the condition that there are
// several. A single one goes to the second loop, so that GCC cannot tell that this starts
// later, and warn of an array of one element.
func (s split) half(b *ir.Builder) (*ir.Value, condition) {
	word := b.UintType(64)
	if s.Phi.Type().Bits() <= 32 {
		word = b.UintType(32)
	}
	trips, _ := b.Trips(s.Count)
	trips, one := b.Convert(trips, word), b.Uint(word, 1)
	several := condition{ir.Gt, trips, one}
	if next := loopkit.Stay(s.Exit).To(); next == s.loop.Header() || loopkit.Size(next) == 0 {
		several.y = b.Zero(word) // the loop tests at the bottom, and runs once more than it goes round
	}
	return b.Sub(trips, b.Shr(trips, one)), several
}

// choose ends a block: it goes to the first loop if a condition holds, and otherwise to the second.
func (s split) choose(e *pass.Editor, b *ir.Block, c condition, first ir.Target, second []*ir.Value) error {
	test, err := e.Branch(b, c.compare, c.x, c.y, first, ir.To(s.loop.Header(), second...))
	if err == nil {
		e.SetPos(test, s.Test)
	}
	return err
}

// foldBranches takes the turn out of both loops, and returns the bound for the first.
func (s split) foldBranches(e *pass.Editor, first *ir.Clone, preheader *ir.Block) (*ir.Value, error) {
	bound, at := s.turn.bound(), s.turn.branch.Block()
	if err := take(e, first.Block(at), s.turn.early); err != nil {
		return nil, err
	}
	if err := take(e, at, s.turn.late); err != nil {
		return nil, err
	}
	header := s.loop.Header()
	if s.turn.compare != s.Compare || s.Test.Block() != header || s.Tested != s.Phi.Result() ||
		s.Phi.Type().Kind() != ir.IntType || !isBound(s.loop, s.Limit) {
		return bound, nil
	}
	// The first loop's two tests are alike, so the nearer bound serves for both. If
	// that is the limit, the second loop leaves before it reaches the folded branch.
	nearer := ir.Min
	if s.Step < 0 {
		nearer = ir.Max
	}
	return e.AtEnd(preheader).Op(nearer, bound, s.Limit), take(e, first.Block(header), loopkit.Stay(s.Exit).Kind())
}

// take replaces a block's If by one of its edges.
func take(e *pass.Editor, b *ir.Block, kind ir.EdgeKind) error {
	_, err := e.Jump(b, b.Succ(kind).Target())
	return err
}
