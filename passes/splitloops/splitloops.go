// Package splitloops has a pass that turns a counted loop into two.
package splitloops

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// Pass is split-loops.
var Pass = &pass.Pass{
	Name: "split-loops",
	Doc: `run a counted loop as two, each with half of the iterations

In a nest it splits the innermost loops that it can, so that no code is copied twice.`,
	Options: []pass.Option{loopkit.All, loopkit.Explain},
	Wants:   []ir.Op{ir.Phi},
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		var done []*ir.Block
		for _, header := range loopkit.InnerFirst(fn) {
			l := header.Loop()
			count, refusal := check(l, done)
			if refusal != nil {
				loopkit.Notef(e, loopkit.Anchor(l), "not split: %v", refusal)
				continue
			}
			if err := split(e, l, count); err != nil {
				return err
			}
			loopkit.Notef(e, count.Test, "split in two")
			e.Count("loops split", 1)
			done = append(done, header)
		}
		return nil
	},
}

// check returns a loop's count, or the reason to leave the loop alone.
func check(l *ir.Loop, done []*ir.Block) (ir.Count, error) {
	count, counted := l.Count()
	trips, constant := uint64(0), false
	if counted {
		trips, constant = count.Trips()
	}
	switch {
	case slices.ContainsFunc(l.Blocks(), func(b *ir.Block) bool { return b.Loop().HasHints() }):
		return count, errors.New("a copy would lose a pragma")
	case len(l.Exits()) > 1:
		return count, errors.New("it has several exits")
	case !counted:
		return count, errors.New("its iterations cannot be counted")
	case constant && trips < 2:
		return count, errors.New("it is too short")
	case !constant && !loopkit.HasUnsigned(count.Phi.Type()):
		return count, errors.New("its counter has an unusual width")
	case slices.ContainsFunc(done, l.Contains):
		return count, errors.New("a loop inside it is split")
	case l.Entries()[0].IsFixed() || slices.ContainsFunc(l.Blocks(), isUnique):
		return count, errors.New("it has code that cannot be copied")
	}
	return count, nil
}

// isUnique treats every asm as unique, since its text may define a label.
func isUnique(b *ir.Block) bool {
	return !b.CanClone() || slices.ContainsFunc(b.Instrs(), func(i *ir.Instr) bool { return i.Op() == ir.Asm })
}

// split puts a copy of the loop before it, which counts down half of the trips
// in place of the loop's own test, and then hands its variables on. As the
// original runs last, the code after it and the debugger read what they did.
func split(e *pass.Editor, l *ir.Loop, count ir.Count) error {
	preheader, err := e.Preheader(l)
	if err != nil {
		return err
	}
	b, u64 := e.AtEnd(preheader), e.UintType(64)
	trips, _ := b.Trips(count)
	one := e.Uint(u64, 1)
	half := b.Sub(trips, b.Shr(trips, one))

	first, err := e.CloneLoop(l)
	if err != nil {
		return err
	}
	header, entry := first.Block(l.Header()), preheader.Succ(ir.Next)
	onward := first.Block(count.Test.Block()).Succ(loopkit.Stay(count.Exit).Kind())
	if _, err := e.Jump(onward.From(), onward.Target()); err != nil {
		return err
	}
	back := header.Preds()[0]
	if err := e.Redirect(entry, ir.To(header, entry.Target().Args...)); err != nil {
		return err
	}
	rest := ir.To(l.Header())
	for _, phi := range header.Phis() {
		rest.Args = append(rest.Args, phi.Result())
	}

	left, err := e.NewPhi(header, u64, func(*ir.Edge) *ir.Value { return half })
	if err != nil {
		return err
	}
	body, err := e.SplitAfter(left)
	if err != nil {
		return err
	}
	e.SetIncoming(left, back, e.AtStart(body).Sub(left.Result(), one))
	test, err := e.Branch(header, ir.Ne, left.Result(), e.Zero(u64), ir.To(body), rest)
	if err == nil {
		e.SetPos(test, count.Test)
	}
	return err
}
