package model

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// blockCalls change the graph, and read and update its dominators.
func blockCalls() map[string]handler {
	return map[string]handler{
		"CreateBlock":               with((*Firing).createBlock),
		"DeleteBlock":               with((*Firing).deleteBlock),
		"CreateFallthroughOp":       with((*Firing).createFallthrough),
		"RedirectFallthroughTarget": with((*Firing).redirectFallthrough),
		"RemoveEdge":                with((*Firing).removeEdge),

		"IsDomInfoAvailable":    with((*Firing).hasDominators),
		"CalDominanceInfo":      with((*Firing).calculateDominators),
		"GetImmediateDominator": with((*Firing).getDominator),
		"RecomputeDominator":    with((*Firing).recomputeDominator),
		"SetImmediateDominator": with((*Firing).setDominator),
	}
}

func (f *Firing) createBlock(p aBlock) pin.Message { return idResult(f.newBlock(f.block(p.BBAddr)).id) }

func (f *Firing) newBlock(after *block) *block {
	fn := after.fn
	b := &block{id: f.newID(), fn: fn}
	b.markChanged()
	f.blocks[b.id] = b
	fn.blocks = slices.Insert(fn.blocks, min(slices.Index(fn.blocks, after)+1, len(fn.blocks)-1), b)
	return b
}

// ordinaryBlock returns a block that can hold statements.
func (f *Firing) ordinaryBlock(id number) *block {
	b := f.block(id)
	if b == b.fn.entry() || b == b.fn.exit() {
		refuse("block %d is the entry or the exit, which stay as they are", id)
	}
	return b
}

func (f *Firing) deleteBlock(p aBlock) pin.Message {
	b := f.ordinaryBlock(p.BBAddr)
	b.markChanged()
	for len(b.preds) > 0 {
		disconnect(b.preds[0], b)
	}
	for len(b.succs) > 0 {
		disconnect(b, b.succs[0].to)
	}
	for _, l := range f.loops {
		if l.header == b || l.latch == b {
			l.header, l.latch = nil, nil
		}
	}
	b.moveTo(nil)
	for _, parents := range b.fn.dominators {
		maps.DeleteFunc(parents, func(child, parent *block) bool { return child == b || parent == b })
	}
	for _, s := range slices.Concat(b.phis, b.stmts) {
		delete(f.stmts, s.Id)
	}
	b.fn.blocks = slices.DeleteFunc(b.fn.blocks, func(other *block) bool { return other == b })
	delete(f.blocks, b.id)
	return void()
}

func (f *Firing) createFallthrough(p struct{ Address, DestAddr number }) pin.Message {
	connect(f.block(p.Address), f.block(p.DestAddr), wire.Edge_NEXT)
	return void()
}

// redirectFallthrough moves the way on after a block's last statement. After one that
// can only throw, that is the exception's edge. Other edges stay as they are.
func (f *Firing) redirectFallthrough(p anEdge) pin.Message {
	from, to := f.block(p.Src), f.block(p.Dest)
	if len(from.succs) == 0 {
		refuse("block %d has no successor", from.id)
	}
	switch old := from.fallthroughEdge(); {
	case old.to == to:
	case old.to == from.fn.exit():
		refuse("block %d returns, so it can lead only to the exit block", from.id)
	case old.kind != wire.Edge_NEXT && old.kind != wire.Edge_EXCEPTION:
		refuse("block %d does not fall through: it ends in a branch, an asm goto or a jump such as longjmp", from.id)
	default:
		disconnect(from, old.to)
		connect(from, to, old.kind)
	}
	return void()
}

func (f *Firing) removeEdge(p anEdge) pin.Message {
	disconnect(f.block(p.Src), f.block(p.Dest))
	return void()
}

func (f *Firing) hasDominators(none) pin.Message {
	fn := f.current()
	return boolResult(fn != nil && fn.HasDominators)
}

func (f *Firing) calculateDominators(p struct{ Dir, FuncID number }) pin.Message {
	fn, dir := f.function(p.FuncID), directionOf(p.Dir)
	if fn.dominators[dir] = nil; fn.edited {
		fn.storedDominators(dir)
	}
	fn.HasDominators = fn.HasDominators || dir == forward
	fn.HasPostDominators = fn.HasPostDominators || dir == backward
	return void()
}

type aDominatorQuery struct{ Dir, BBAddr number }

func (f *Firing) getDominator(p aDominatorQuery) pin.Message {
	b := f.block(p.BBAddr)
	return idResult(b.fn.storedDominators(directionOf(p.Dir))[b].ID())
}

func (f *Firing) recomputeDominator(p aDominatorQuery) pin.Message {
	return idResult(f.block(p.BBAddr).recompute(directionOf(p.Dir)).ID())
}

func (f *Firing) setDominator(p struct{ Dir, BBAddr, DomiAddr number }) pin.Message {
	b := f.block(p.BBAddr)
	parents := b.fn.storedDominators(directionOf(p.Dir))
	if p.DomiAddr == 0 {
		delete(parents, b)
		return void()
	}
	parent := f.block(p.DomiAddr)
	if parent.fn != b.fn || slices.Contains(dominatorChain(parents, parent), b) {
		refuse("block %d is in another function than block %d, or dominated by it", parent.id, b.id)
	}
	parents[b] = parent
	return void()
}
