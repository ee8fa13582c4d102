package coverage

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

// The sections and the priority are Clang's, so that its objects can be linked with these.
const (
	countersSection = "__sancov_cntrs"
	guardsSection   = "__sancov_guards"
	pcsSection      = "__sancov_pcs"
	priority        = 2
	entryFlag       = 1 // in the table of PCs, for the first block of a function
)

// chooseBlocks returns builders for the starts of the blocks whose counts tell which edges were taken,
// the entry first. It gives each critical edge a block of its own.
func chooseBlocks(e *pass.Editor, fn *ir.Func) []*ir.Builder {
	for _, b := range fn.Blocks() {
		for _, edge := range b.Succs() {
			// A handler is counted once, not once for each call that leads to it.
			if isChosen(edge) && edge.IsCritical() && !edge.IsFixed() && !neverRuns(edge.To()) {
				_, _ = e.SplitEdge(edge) // only a fixed one can fail
			}
		}
	}
	var blocks []*ir.Block
	tails := instrument.TailBlocks(fn)
	for _, b := range fn.Blocks() {
		if b == fn.Entry() || !neverRuns(b) && !tails[b] && !isImplied(fn, b) {
			blocks = append(blocks, b)
		}
	}
	// An 8-bit counter needs no particular register, so it can stand where a call cannot.
	var builders []*ir.Builder
	for _, block := range blocks {
		if b := e.AtStart(block); mode.Get(e) == "counters" && !fn.Sanitized() || instrument.CanCall(e, b) {
			builders = append(builders, b)
		}
	}
	return builders
}

// isChosen reports whether an edge is one way out of a branch or a switch.
func isChosen(edge *ir.Edge) bool {
	kind := edge.Kind()
	return kind == ir.True || kind == ir.False || kind == ir.Cased
}

func neverRuns(b *ir.Block) bool {
	last := b.Terminator()
	unreachable := last != nil && last.Callee() != nil && last.Callee().Named("__builtin_unreachable") && len(b.Instrs()) == 1
	return unreachable || instrument.IsDispatcher(b)
}

// isImplied reports whether other blocks tell that b has run: it dominates all that follow it, or
// it is a join that all its predecessors must reach.
func isImplied(fn *ir.Func, b *ir.Block) bool {
	preds, succs := b.Preds(), b.Succs()
	dominatesAll := len(succs) > 0 && !slices.ContainsFunc(succs, func(edge *ir.Edge) bool {
		return edge.To() == b || neverRuns(edge.To()) || !fn.Dominators().Dominates(b, edge.To())
	})
	if dominatesAll || len(preds) < 2 {
		return dominatesAll
	}
	// A join that one of its predecessors dominates would imply that, and be implied by it.
	return !slices.ContainsFunc(preds, func(edge *ir.Edge) bool {
		return edge.Kind() != ir.Next || len(edge.From().Succs()) > 1 || fn.Dominators().Dominates(edge.From(), b)
	})
}

// countEdges adds the counters or guards, and the table that has a PC for each. The linker joins
// those of all functions, and keeps the two in step.
func countEdges(e *pass.Editor, fn *ir.Func, builders []*ir.Builder) {
	if len(builders) == 0 {
		return
	}
	section, cell, init := guardsSection, e.UintType(32), "trace_pc_guard_init"
	if mode.Get(e) == "counters" {
		section, cell, init = countersSection, e.UintType(8), "8bit_counters_init"
	}
	count := int64(len(builders))
	cells := e.NewGlobal("sancov_cells", e.ArrayOf(cell, count), ir.Storage{Traits: ir.Tied | ir.Used, Section: section})
	pcs := e.NewGlobal("sancov_pcs", e.ArrayOf(e.SizeType(), 2*count), ir.Storage{Traits: ir.Tied | ir.Used, Section: pcsSection})
	table := make([]*ir.Value, 2*count)
	table[1] = e.Int(e.SizeType(), entryFlag)
	for n, b := range builders {
		table[2*n] = e.BlockAddr(b.Block())
		update(e, fn, b, e.Element(cells, e.Int(e.SizeType(), int64(n))))
	}
	e.Initialize(pcs, table...)
	register(e, init, section)
	register(e, "pcs_init", pcsSection)
	if mode.Get(e) == "guard" {
		e.Constructor(priority, hook(e, "find_guard_hook"))
	}
	e.Count("edges", len(builders))
}

func register(e *pass.Editor, init, section string) {
	start, end := e.SectionBounds(section)
	pointer := e.PointerTo(e.VoidType())
	e.Constructor(priority, hook(e, init, pointer, pointer), start, end)
}
