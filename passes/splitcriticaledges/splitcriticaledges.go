// Package splitcriticaledges has a pass that gives every edge a place for code.
package splitcriticaledges

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

// Pass is split-critical-edges.
var Pass = &pass.Pass{
	Name: "split-critical-edges",
	Doc: `put an empty block on each critical edge

An edge is critical if its source has other ways out and its destination other
ways in. Those of longjmp, computed goto, asm goto and catch dispatch cannot be
split. GCC soon removes empty blocks, so this serves the passes that follow it
at the same position.`,
	Rewrite: rewrite,
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	if instrument.Untouchable(e, fn) {
		return nil
	}
	for _, b := range fn.Blocks() {
		for _, edge := range b.Succs() {
			switch last := b.Terminator(); {
			case !edge.IsCritical():
			case edge.IsFixed():
				instrument.Decline(e, edge.Kind().String()+" edge")
			case last != nil && last.MustTail() && edge.Kind() == ir.Next:
				instrument.Decline(e, "edge after a musttail call")
			default:
				if _, err := e.SplitEdge(edge); err != nil {
					return err
				}
				e.Count("edges split", 1)
			}
		}
	}
	return nil
}
