// Package loopchecks has a pass that lets a program's loops run out of fuel.
package loopchecks

import (
	_ "embed"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/hooks"
)

//go:embed runtime/hook.c
var hookSource string

var hook = instrument.NewHook("__gimbal_loop_check", "void NAME(const char *where)")

// Pass is loop-checks.
var Pass = &pass.Pass{
	Name: "loop-checks",
	Doc: `call a hook on every back edge

With GIMBAL_FUEL=N in its environment, the program may take N back edges. At the
next it names the loop and exits with status 124. Loops made of goto, computed
goto, asm goto or longjmp are checked too; recursion is not.`,
	Options: []pass.Option{hook.Option},
	Runtime: "#define COUNTER_ID 1\n" + hooks.Prelude + hooks.Counter + hookSource,
	Rewrite: hook.Guard(rewrite),
}

// A check is planned for an edge, or else for the start of a block.
type check struct {
	edge  *ir.Edge
	block *ir.Block
	loop  ir.Pos
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	for _, c := range plan(fn) {
		b, counter, err := c.place(e)
		if err != nil {
			return err
		}
		if instrument.CanCall(e, b) {
			hook.Observe(e, b, instrument.Where(e, fn, c.loop))
			e.Count(counter, 1)
		}
	}
	return nil
}

func (c check) place(e *pass.Editor) (b *ir.Builder, counter string, err error) {
	if c.edge == nil {
		return e.AtStart(c.block), "checks after a fixed back edge", nil
	}
	b, err = e.OnEdge(c.edge)
	return b, "checks on a back edge", err
}

// plan puts a check on every cycle. A fixed edge can hold no code, so its check
// goes where it leads, and serves the other back edges that lead there too.
func plan(fn *ir.Func) []check {
	var atStarts, onEdges []check
	checked := map[*ir.Block]bool{}
	for _, loop := range fn.Loops() {
		pos, met := loop.Pos(), map[*ir.Block]bool{}
		for _, edge := range loop.BackEdges() {
			if !edge.IsFixed() {
				onEdges = append(onEdges, check{edge: edge, loop: pos})
				continue
			}
			if met[edge.To()] {
				continue
			}
			met[edge.To()] = true
			for _, b := range realTargets(edge.To()) {
				if loop.Contains(b) && !checked[b] {
					checked[b] = true
					atStarts = append(atStarts, check{block: b, loop: pos})
				}
			}
		}
	}
	return append(atStarts, slices.DeleteFunc(onEdges, func(c check) bool { return checked[c.edge.To()] })...)
}

// realTargets returns the blocks that really run next when an edge leads to b.
func realTargets(b *ir.Block) []*ir.Block {
	if !instrument.IsDispatcher(b) {
		return []*ir.Block{b}
	}
	var blocks []*ir.Block
	for _, edge := range b.Succs() {
		blocks = append(blocks, edge.To())
	}
	return blocks
}
