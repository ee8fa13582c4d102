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
	Doc: `run a counted loop as two in a row

A small loop with a branch on its counter, such as if (i < m), is split where
the branch turns, and neither part has the branch. With all=true any other loop
is split in halves. In a nest it splits the innermost loops that it can.`,
	Options: []pass.Option{loopkit.All, loopkit.Explain},
	Wants:   []ir.Op{ir.Phi},
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if len(fn.Loops()) == 0 || loopkit.Declines(e, fn) {
			return nil
		}
		// New counters would live across setjmp, and -Wclobbered would name them.
		if loopkit.HasAbnormalEdges(fn) {
			loopkit.Notef(e, nil, "nothing split: the function has abnormal edges")
			return nil
		}
		// All loops are judged before any is changed, so that the function is analysed once.
		p := planner{e: e, undefined: loopkit.FindUndefined(fn), needsConstants: loopkit.MayNeedConstants(fn), holdsSplit: map[*ir.Loop]bool{}}
		var splits []split
		var loops []*ir.Loop
		for _, header := range slices.Concat(loopkit.Levels(e, fn)...) {
			l := header.Loop()
			s, refusal := p.plan(l)
			if refusal != nil {
				loopkit.Notef(e, loopkit.Anchor(l), "not split: %v", refusal)
				continue
			}
			splits, loops = append(splits, s), append(loops, l)
		}
		preheaders, err := loopkit.Preheaders(e, loops)
		if err != nil {
			return err
		}
		clones := make([]*ir.Clone, len(splits))
		for n, s := range splits {
			if s.turn != nil {
				loopkit.Notef(e, s.Test, "split where the branch on line %d turns", s.turn.branch.Pos().Line)
			} else {
				loopkit.Notef(e, s.Test, "split in two")
			}
			e.Count("loops split", 1)
			if clones[n], err = s.perform(e, preheaders[n]); err != nil {
				return err
			}
		}
		return loopkit.Repair(clones)
	},
}

var errMayWarn = errors.New("GCC might warn of an index in one of the parts")

type planner struct {
	e              *pass.Editor
	undefined      loopkit.Undefined
	needsConstants bool
	holdsSplit     map[*ir.Loop]bool
}

// plan returns how to split a loop, or the reason to leave it alone. Inner loops come first.
func (p *planner) plan(l *ir.Loop) (split, error) {
	count, counted := l.Count()
	if err := p.check(l, count, counted); err != nil {
		return split{}, err
	}
	s := split{Count: count, loop: l, turn: findTurn(l, count)}
	err := checkGain(s)
	if err == nil && s.mayWarn() {
		err = errMayWarn
	}
	if err != nil {
		if !loopkit.All.Get(p.e) {
			return s, err
		}
		if s.turn = nil; s.mayWarn() {
			return s, errMayWarn
		}
	}
	for outer := l; outer != nil && !p.holdsSplit[outer]; outer = outer.Parent() {
		p.holdsSplit[outer] = true
	}
	return s, nil
}

func (p *planner) check(l *ir.Loop, count ir.Count, counted bool) error {
	trips, constant := uint64(0), false
	if counted {
		trips, constant = count.Trips()
	}
	blocks, stride := l.Blocks(), max(count.Step, -count.Step)
	switch {
	case slices.ContainsFunc(blocks, func(b *ir.Block) bool { return b.Loop().HasHints() }):
		return errors.New("a copy would lose a pragma")
	case len(l.Exits()) > 1:
		return errors.New("it has several exits")
	case !counted:
		return errors.New("its iterations cannot be counted")
	case constant && trips < 2:
		return errors.New("it is too short")
	case !constant && !loopkit.HasUnsigned(count.Phi.Type()):
		return errors.New("its counter has an unusual width")
	case count.Phi.Type().Bits() > p.e.SizeType().Bits() && stride&(stride-1) != 0:
		return errors.New("GCC might call libgcc to count the second loop")
	case constant && fillsOrCopies(l):
		return errors.New("GCC might call memset or memcpy for a part, and needs no call for the whole")
	case p.holdsSplit[l]:
		return errors.New("a loop inside it is split")
	case l.Entries()[0].IsFixed() || slices.ContainsFunc(blocks, isUnique):
		return errors.New("it has code that cannot be copied")
	case p.needsConstants:
		return errors.New("the function may count on GCC to fold it")
	case p.undefined.ReadIn(blocks...) || guardsParam(l):
		return errors.New("a variable in it may be uninitialised")
	}
	return nil
}

// isUnique treats every asm as unique, since its text may define a label.
func isUnique(b *ir.Block) bool {
	return !b.CanClone() || slices.ContainsFunc(b.Instrs(), func(i *ir.Instr) bool { return i.Op() == ir.Asm })
}

const (
	maxSize  = 40 // instructions; in a larger loop, one branch less is not worth a copy
	minTrips = 32 // GCC may unroll a shorter loop, which removes the branch too
)

// checkGain is the cost model.
func checkGain(s split) error {
	blocks := s.loop.Blocks()
	isCall := func(i *ir.Instr) bool { return i.Op() == ir.Call }
	switch trips, constant := s.Trips(); {
	case s.turn == nil:
		return errors.New("it would not pay: no branch in it turns with the counter")
	case s.loop.Header().Func().OptimizedForSize():
		return errors.New("it would not pay: the function is optimised for size")
	case constant && trips < minTrips:
		return errors.New("it would not pay: it is short")
	case loopkit.Size(blocks...) > maxSize || slices.ContainsFunc(loopkit.Instrs(blocks...), isCall):
		return errors.New("it would not pay: the branch is a small part of its work")
	}
	return nil
}
