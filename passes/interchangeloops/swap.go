package interchangeloops

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// swap turns `for x { for y { body } }` into `if x runs { for y { for x { body } } }`.
// It cuts the y loop down to one iteration, and puts a new one around the x loop.
// The `if` keeps y's bounds from being computed, or counted through, for nothing.
func (n *nest) swap(e *pass.Editor, before *ir.Block) error {
	done, err := e.SplitEdge(n.outer.Exit)
	if err != nil {
		return err
	}
	setup := e.NewBlock()
	for _, i := range n.setup {
		to := setup
		if i.Block() == n.outer.Header() {
			to = before
		}
		if err := e.AtEnd(to).Move(i); err != nil {
			return err
		}
	}
	y, err := n.wrap(e, before, setup, done)
	if err != nil {
		return err
	}
	if err := n.runInnerOnce(e, y); err != nil {
		return err
	}
	// In another order, a partial sum may overflow though none did before.
	for _, r := range n.reductions {
		for _, step := range r.steps {
			if loopkit.MayOverflow(step) {
				loopkit.MakeWrap(e, step)
			}
		}
	}
	return nil
}

// wrap builds the new outer loop, from before through setup to done, and returns its counter.
func (n *nest) wrap(e *pass.Editor, before, setup, done *ir.Block) (*ir.Value, error) {
	header, latch := e.NewBlock(), e.NewBlock()
	start := before.Succ(ir.Next).Target()
	x, y := n.outer, n.inner

	// The phis come before any edge does, so each edge brings its arguments.
	newPhi := func(b *ir.Block, like *ir.Instr) *ir.Value {
		phi, _ := e.NewPhi(b, like.Type(), func(*ir.Edge) *ir.Value { return nil }) // no edge is abnormal
		return phi.Result()
	}
	counter := newPhi(header, y.Phi)
	enter, again := ir.To(header, y.first()), ir.To(header, advance(e.AtEnd(latch), counter, y.Induction))
	skip, finish := ir.To(done), ir.To(done)
	if err := e.Redirect(x.Exit, ir.To(latch)); err != nil {
		return nil, err
	}
	first := x.first()
	for k, phi := range x.Header().Phis() {
		if phi == x.Phi {
			continue
		}
		partial, total := newPhi(header, phi), newPhi(done, phi)
		for _, user := range phi.Result().Uses() {
			if !x.Contains(user.Block()) {
				e.ReplaceIn(user, phi.Result(), total)
			}
		}
		enter.Args, again.Args = append(enter.Args, start.Args[k]), append(again.Args, phi.Result())
		skip.Args, finish.Args = append(skip.Args, start.Args[k]), append(finish.Args, partial)
		start.Args[k] = partial
	}

	if _, err := e.Jump(setup, enter); err != nil {
		return nil, err
	}
	if _, err := e.Jump(latch, again); err != nil {
		return nil, err
	}
	if err := y.branch(e, header, counter, start, finish); err != nil {
		return nil, err
	}
	return counter, x.branch(e, before, first, ir.To(setup), skip)
}

// first and limit read the bounds afresh: changing an earlier nest may have renamed them.
func (l level) first() *ir.Value { return l.Phi.Incoming(l.Entries()[0]) }

func (l level) limit() *ir.Value {
	if loopkit.SkipCopies(l.Test.Arg(0)) == l.Phi.Result() {
		return l.Test.Arg(1)
	}
	return l.Test.Arg(0)
}

// branch ends a block with the level's test, on another counter.
func (l level) branch(e *pass.Editor, b *ir.Block, counter *ir.Value, stay, leave ir.Target) error {
	test, err := e.Branch(b, l.Compare, counter, l.limit(), stay, leave)
	if err == nil {
		e.SetPos(test, l.Test)
	}
	return err
}

// advance returns counter plus the step of iv, overflowing only as iv could.
func advance(b *ir.Builder, counter *ir.Value, iv ir.Induction) *ir.Value {
	t := counter.Type()
	if iv.NoWrap {
		return b.Add(counter, b.Int(t, iv.Step))
	}
	u := b.UintType(t.Bits())
	return b.Convert(b.Add(b.Convert(counter, u), b.Convert(b.Int(b.IntType(64), iv.Step), u)), t)
}

// runInnerOnce makes the old inner loop run just its iteration for counter.
func (n *nest) runInnerOnce(e *pass.Editor, counter *ir.Value) error {
	y := n.inner
	back := y.BackEdges()[0]
	for _, r := range n.reductions {
		for _, user := range r.inner.Result().Uses() {
			if !y.Contains(user.Block()) {
				e.ReplaceIn(user, r.inner.Result(), r.inner.Incoming(back))
			}
		}
	}
	e.SetIncoming(y.Phi, y.Entries()[0], counter)
	if err := e.Redirect(back, y.Exit.Target()); err != nil {
		return err
	}
	_, err := e.Jump(y.Header(), loopkit.Stay(y.Exit).Target())
	return err
}
