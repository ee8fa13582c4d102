package model

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// loopCalls read and update the tree of loops.
func loopCalls() map[string]handler {
	return map[string]handler{
		"GetLoopsFromFunc": with((*Firing).getLoops),
		"GetLoopById":      with(func(f *Firing, p aLoop) pin.Message { return f.loopResult(f.loop(p.LoopID)) }),
		"GetHeader":        with(func(f *Firing, p aLoop) pin.Message { return idResult(f.loop(p.LoopID).header.ID()) }),
		"GetLatch":         with(func(f *Firing, p aLoop) pin.Message { return idResult(f.loop(p.LoopID).latch.ID()) }),
		"GetBlocksInLoop":  with(func(f *Firing, p aLoop) pin.Message { return f.idsResult(idsOf(f.loop(p.LoopID).inDominatorOrder())) }),
		"IsBlockInside": with(func(f *Firing, p aLoopAndBlock) pin.Message {
			return boolResult(f.loop(p.LoopID).contains(f.block(p.BlockID).loop))
		}),
		"GetLoopExits":       with((*Firing).getLoopExits),
		"GetLoopSingleExit":  with((*Firing).getLoopSingleExit),
		"GetBlockLoopFather": with((*Firing).getBlockLoop),
		"FindCommonLoop":     with((*Firing).findCommonLoop),

		"AllocateNewLoop": with((*Firing).allocateLoop),
		"SetHeader":       inLoop(func(l *loop, b *block) { l.header = b }),
		"SetLatch":        inLoop(func(l *loop, b *block) { l.latch = b }),
		"AddBlockToLoop":  inLoop(func(l *loop, b *block) { b.moveTo(l) }),
		"AddLoop":         with((*Firing).addLoop),
		"DeleteLoop":      with((*Firing).deleteLoop),
	}
}

func (o *object) describeLoop(l *loop) {
	o.number("id", l.id)
	o.number("index", uint64(l.number))
	o.nest("attributes", func() {
		var first *loop
		if len(l.children) > 0 {
			first = l.children[0]
		}
		o.number("index", uint64(l.number)) // where the server looks for it
		o.number("innerLoopId", first.ID())
		o.number("outerLoopId", l.parent.ID())
		o.signed("numBlock", int64(l.size))
	})
}

func (f *Firing) loopResult(l *loop) pin.Message {
	return f.result("LoopOpResult", func(o *object) { o.describeLoop(l) })
}

func (f *Firing) getLoops(p aFunc) pin.Message {
	root := f.function(p.FuncID).root
	return f.result("LoopOpsResult", func(o *object) {
		if root != nil {
			each("loopOp", root.innermostFirst(), func(key string, l *loop) { o.nest(key, func() { o.describeLoop(l) }) })
		}
	})
}

func (o *object) describeEdge(ends [2]*block) {
	o.number("src", ends[0].ID())
	o.number("dest", ends[1].ID())
}

func (f *Firing) getLoopExits(p aLoop) pin.Message {
	return f.result("EdgesResult", func(o *object) {
		each("edge", f.loop(p.LoopID).exits(), func(key string, ends [2]*block) { o.nest(key, func() { o.describeEdge(ends) }) })
	})
}

func (f *Firing) getLoopSingleExit(p aLoop) pin.Message {
	var ends [2]*block
	l := f.loop(p.LoopID)
	if exits := l.exits(); len(exits) == 1 && l.header.fn.RecordsExits {
		ends = exits[0]
	}
	return f.result("EdgeResult", func(o *object) { o.describeEdge(ends) })
}

func (f *Firing) getBlockLoop(p struct{ BlockID number }) pin.Message {
	b := f.block(p.BlockID)
	if b.loop == nil {
		refuse("block %d is in no loop", b.id)
	}
	return f.loopResult(b.loop)
}

func (f *Firing) findCommonLoop(p struct {
	A number `json:"loopId_1"`
	B number `json:"loopId_2"`
}) pin.Message {
	common, other := f.loop(p.A), f.loop(p.B)
	for !common.contains(other) {
		if common = common.parent; common == nil {
			refuse("the loops are not in one tree")
		}
	}
	return f.loopResult(common)
}

func (f *Firing) allocateLoop(none) pin.Message {
	l := &loop{id: f.newID()}
	f.loops[l.id] = l
	return f.loopResult(l)
}

func inLoop(change func(*loop, *block)) handler {
	return with(func(f *Firing, p aLoopAndBlock) pin.Message {
		l, b := f.loop(p.LoopID), f.block(p.BlockID)
		if l.fn != nil && l.fn != b.fn {
			refuse("the loop and the block are in different functions")
		}
		l.fn = b.fn
		change(l, b)
		return void()
	})
}

// addLoop adds to the loop the blocks that lead back to the header, as far as the header
// dominates them, and the loops among them.
func (f *Firing) addLoop(p struct{ LoopID, OuterID number }) pin.Message {
	l, outer := f.loop(p.LoopID), f.loop(p.OuterID)
	if l.header == nil || l.parent != nil || l.fn != outer.fn || l.contains(outer) {
		refuse("the loop must have a header in the outer loop's function, and be in no tree yet")
	}
	l.number = l.fn.NextLoop
	l.fn.NextLoop++
	l.moveTo(outer)
	parents := l.fn.storedDominators(forward)
	for _, b := range l.body(func(b *block) bool { return slices.Contains(dominatorChain(parents, b), l.header) }) {
		if inner := b.loop; inner == outer || inner == nil {
			b.moveTo(l)
		} else if inner != l && inner.parent == outer && inner.header == b {
			inner.moveTo(l)
		}
	}
	return f.loopResult(l)
}

func (f *Firing) deleteLoop(p aLoop) pin.Message {
	l := f.loop(p.LoopID)
	if l.fn != nil {
		if l == l.fn.root {
			refuse("the root of the loops cannot be deleted")
		}
		for _, b := range l.fn.blocks {
			if b.loop == l {
				b.moveTo(l.parent)
			}
		}
	}
	for len(l.children) > 0 {
		l.children[len(l.children)-1].moveTo(l.parent)
	}
	l.moveTo(nil)
	delete(f.loops, l.id)
	return void()
}
