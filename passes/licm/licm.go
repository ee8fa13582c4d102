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
of the loop's test. When GCC optimises it does nearly all of this itself, so
without all=true only divisions move then.`,
	Options: []pass.Option{loopkit.All, loopkit.Explain},
	Asks:    true,
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if len(fn.Loops()) == 0 || loopkit.Declines(e, fn) {
			return nil
		}
		if loopkit.HasAbnormalEdges(fn) {
			loopkit.Notef(e, nil, "nothing hoisted: the function has abnormal edges")
			return nil
		}
		levels := loopkit.Levels(e, fn)
		memory, err := askAboutLoads(e, levels)
		if err != nil {
			return err
		}
		f := &function{memory: memory, needsConstants: loopkit.MayNeedConstants(fn), inlined: loopkit.MayBeInlined(fn)}
		for _, headers := range levels {
			f.undefined = loopkit.FindUndefined(fn)
			if err := hoistLevel(e, f, headers); err != nil {
				return err
			}
		}
		return nil
	},
}

// hoistLevel plans for all loops of a level before it changes any, so that the
// function is analysed once for the level and not once for each loop.
func hoistLevel(e *pass.Editor, f *function, headers []*ir.Block) error {
	var loops []*ir.Loop
	var plans []plan
	for _, header := range headers {
		l := header.Loop()
		if l.IsIrreducible() || slices.ContainsFunc(l.Entries(), (*ir.Edge).IsFixed) {
			continue
		}
		if p := makePlan(e, f, l); len(p.moves) > 0 {
			loops, plans = append(loops, l), append(plans, p)
		}
	}
	preheaders, err := loopkit.Preheaders(e, loops)
	if err != nil {
		return err
	}
	var guards []*ir.Clone
	for n, p := range plans {
		if err := p.perform(e, always, preheaders[n]); err != nil {
			return err
		}
		if !slices.ContainsFunc(p.moves, func(m move) bool { return m.when == onceEntered }) {
			continue
		}
		test, guarded, err := guard(e, preheaders[n], p.top)
		if err != nil {
			return err
		}
		if err := p.perform(e, onceEntered, guarded); err != nil {
			return err
		}
		guards = append(guards, test)
	}
	return loopkit.Repair(guards)
}

func (p plan) perform(e *pass.Editor, when certainty, to *ir.Block) error {
	for _, m := range p.moves {
		if m.when != when {
			continue
		}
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
	}
	return nil
}

// guard runs a copy of the header before the loop. It returns that copy, still to be
// repaired, and a block between the two that is reached only if the loop's body will be.
func guard(e *pass.Editor, preheader *ir.Block, exit *ir.Edge) (*ir.Clone, *ir.Block, error) {
	header, entry := exit.From(), preheader.Succ(ir.Next)
	clone, err := e.CloneBlocks([]*ir.Block{header})
	if err != nil {
		return nil, nil, err
	}
	test, guarded, start := clone.Block(header), e.NewBlock(), entry.Target()
	if _, err := e.Jump(guarded, start); err != nil {
		return nil, nil, err
	}
	if err := e.Redirect(test.Succ(loopkit.Stay(exit).Kind()), ir.To(guarded)); err != nil {
		return nil, nil, err
	}
	return clone, guarded, e.Redirect(entry, ir.To(test, start.Args...))
}
