// Package interchangeloops has a pass that swaps two nested loops.
package interchangeloops

import (
	"errors"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// Pass is interchange-loops.
var Pass = &pass.Pass{
	Name: "interchange-loops",
	Doc: `swap two nested loops, so that the inner one takes shorter steps through memory

It looks at the two innermost loops of a nest, as they are before GCC rotates them.
Without all=true it leaves a nest whose data stay in the cache either way.`,
	Options: []pass.Option{loopkit.All, loopkit.Explain},
	Wants:   []ir.Op{ir.Phi},
	Asks:    true,
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if len(fn.Loops()) < 2 || loopkit.Declines(e, fn) {
			return nil
		}
		if loopkit.HasAbnormalEdges(fn) {
			loopkit.Notef(e, nil, "nothing interchanged: the function has abnormal edges")
			return nil
		}
		// All nests are judged before any is changed, as GCC knows only the old function.
		var chosen []*nest
		var loops []*ir.Loop
		for _, l := range fn.Loops() {
			if children := l.Children(); len(children) != 1 || len(children[0].Children()) != 0 {
				continue
			}
			n, err := choose(e, l)
			var why refusal
			switch {
			case errors.As(err, &why):
				loopkit.Notef(e, loopkit.Anchor(l), "not interchanged: %v", why)
			case err != nil:
				return err
			default:
				chosen, loops = append(chosen, n), append(loops, l)
			}
		}
		preheaders, err := loopkit.Preheaders(e, loops)
		if err != nil {
			return err
		}
		for k, n := range chosen {
			loopkit.Notef(e, n.outer.Test, "interchanged with the loop inside it")
			e.Count("nests interchanged", 1)
			if err := n.swap(e, preheaders[k]); err != nil {
				return err
			}
		}
		return nil
	},
}

// A refusal is a reason to leave a nest alone, which is no failure.
type refusal string

func (r refusal) Error() string { return string(r) }

func choose(e *pass.Editor, outer *ir.Loop) (*nest, error) {
	n, err := findNest(outer)
	if err != nil {
		return nil, err
	}
	accesses := n.accesses()
	if len(accesses) > maxAccesses {
		return nil, refusal("the body is too large")
	}
	if err := n.checkGain(accesses, loopkit.All.Get(e)); err != nil {
		return nil, err
	}
	return n, n.checkDependences(e, accesses)
}
