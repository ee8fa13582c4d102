// Package licm has a pass for loop-invariant code motion.
package licm

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// Pass is licm.
var Pass = &pass.Pass{
	Name: "licm",
	Doc: `move invariant arithmetic and loads out of loops

What may fault moves only if the loop was sure to run it, and then behind a copy
of the loop's test.`,
	Options: []pass.Option{loopkit.All, loopkit.Explain},
	Asks:    true,
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if len(fn.Loops()) == 0 {
			return nil
		}
		if loopkit.HasAbnormalEdges(fn) {
			loopkit.Notef(e, nil, "nothing hoisted: the function has abnormal edges")
			return nil
		}
		memory, err := askAboutLoads(e, fn)
		if err != nil {
			return err
		}
		for _, header := range loopkit.InnerFirst(fn) {
			l := header.Loop()
			if l.IsIrreducible() || slices.ContainsFunc(l.Entries(), (*ir.Edge).IsFixed) {
				continue
			}
			if err := hoist(e, l, plan(e, l, memory)); err != nil {
				return err
			}
		}
		return nil
	},
}

func hoist(e *pass.Editor, l *ir.Loop, moves []move) error {
	if len(moves) == 0 {
		return nil
	}
	preheader, err := e.Preheader(l)
	if err != nil {
		return err
	}
	for _, m := range moves {
		if m.when == onceEntered {
			continue
		}
		if err := m.perform(e, preheader); err != nil {
			return err
		}
	}
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.when != onceEntered })
	if len(moves) == 0 {
		return nil
	}
	guarded, err := guard(e, preheader, topExit(l))
	if err != nil {
		return err
	}
	for _, m := range moves {
		if err := m.perform(e, guarded); err != nil {
			return err
		}
	}
	return nil
}

func (m move) perform(e *pass.Editor, to *ir.Block) error {
	if m.instr.Op() != ir.Copy && m.instr.ID() != 0 {
		loopkit.Notef(e, m.instr, "hoisted %v", m.instr.Op())
		e.Count("instructions hoisted", 1)
	}
	if err := e.AtEnd(to).Move(m.instr); err != nil {
		return err
	}
	if m.speculative && loopkit.MayOverflow(m.instr) {
		loopkit.MakeWrap(e, m.instr)
	}
	return nil
}

// guard runs a copy of the header before the loop, and returns a block between
// the two that is reached only if the loop's body will be.
func guard(e *pass.Editor, preheader *ir.Block, exit *ir.Edge) (*ir.Block, error) {
	header, entry := exit.From(), preheader.Succ(ir.Next)
	clone, err := e.CloneBlocks([]*ir.Block{header})
	if err != nil {
		return nil, err
	}
	test, guarded, start := clone.Block(header), e.NewBlock(), entry.Target()
	if _, err := e.Jump(guarded, start); err != nil {
		return nil, err
	}
	if err := e.Redirect(test.Succ(loopkit.Stay(exit).Kind()), ir.To(guarded)); err != nil {
		return nil, err
	}
	if err := e.Redirect(entry, ir.To(test, start.Args...)); err != nil {
		return nil, err
	}
	return guarded, clone.RepairSSA()
}
