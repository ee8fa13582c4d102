package ir

import "slices"

// This file has the primitive changes to a function. They keep lists, phi
// arguments and caches in step, and check nothing.

func (f *Func) newBlock() *Block {
	b := &Block{fn: f, id: uint32(len(f.blocks) + 1)}
	f.blocks = append(f.blocks, b)
	f.analyses = analyses{}
	return b
}

func (f *Func) newReg(t *Type, name string) *Value {
	f.regCount++
	return &Value{kind: Reg, typ: t, name: name, number: f.regCount, fn: f}
}

// insert puts i before another instruction, or last if that is nil. A phi joins the phis.
func (b *Block) insert(i, before *Instr) {
	i.block = b
	for _, result := range i.results {
		if result.kind == Reg {
			result.def = i
		}
	}
	b.fn.noteUses(i)
	b.fn.module.noteCall(i)
	if i.op == Phi {
		b.phis = append(b.phis, i)
		return
	}
	b.fn.registers.inserting(i, before)
	i.next, i.prev = before, b.last
	if before != nil {
		i.prev, before.prev = before.prev, i
	} else {
		b.last = i
	}
	if i.prev != nil {
		i.prev.next = i
	} else {
		b.first = i
	}
	b.ranked = b.ranked && i.rankBetweenNeighbours()
}

// Ranks leave gaps, so that a block need seldom be numbered again as code is added.
const rankGap = 1 << 32

// rankBetweenNeighbours gives a new instruction a rank, and reports whether there was room.
func (i *Instr) rankBetweenNeighbours() bool {
	switch {
	case i.next == nil && i.prev == nil:
	case i.next == nil:
		i.rank = i.prev.rank + rankGap
	case i.prev == nil:
		i.rank = i.next.rank - rankGap
	default:
		// Near the one before, since a builder adds its next instruction after this one.
		i.rank = i.prev.rank + min((i.next.rank-i.prev.rank)/2, 1<<16)
		return i.rank > i.prev.rank
	}
	return true
}

func (i *Instr) unlink() {
	b := i.block
	i.block = nil
	for _, result := range i.results {
		if result.def == i {
			result.def = nil
		}
	}
	if i.op == Phi {
		b.phis = slices.DeleteFunc(b.phis, func(phi *Instr) bool { return phi == i })
		return
	}
	b.fn.registers.changing(i)
	if i.prev != nil {
		i.prev.next = i.next
	} else {
		b.first = i.next
	}
	if i.next != nil {
		i.next.prev = i.prev
	} else {
		b.last = i.prev
	}
	i.prev, i.next = nil, nil
}

func (b *Block) connect(kind EdgeKind, t Target) *Edge { return b.connectBy(new(Edge), kind, t) }

// connectBy is connect for an edge that is allocated already.
func (b *Block) connectBy(e *Edge, kind EdgeKind, t Target) *Edge {
	e.from, e.kind = b, kind
	b.succs = append(b.succs, e)
	e.attach(t)
	return e
}

func (e *Edge) attach(t Target) {
	e.to, e.index = t.Block, len(t.Block.preds)
	e.to.preds = append(e.to.preds, e)
	for n, phi := range e.to.phis {
		phi.args = append(phi.args, t.Args[n])
		e.to.fn.noteUse(phi, t.Args[n])
	}
	e.to.fn.edgesChanged()
}

// detach moves the block's last incoming edge into e's slot, so that it takes constant time.
func (e *Edge) detach() {
	to, last := e.to, len(e.to.preds)-1
	to.preds[e.index] = to.preds[last]
	to.preds[e.index].index = e.index
	to.preds = to.preds[:last]
	for _, phi := range to.phis {
		phi.args[e.index] = phi.args[last]
		phi.args = phi.args[:last]
	}
	e.to = nil
	to.fn.edgesChanged()
}

func (f *Func) edgesChanged() { f.analyses, f.registers.live = analyses{}, nil }

// disconnect removes the outgoing edges that drop selects.
func (b *Block) disconnect(drop func(*Edge) bool) {
	b.succs = slices.DeleteFunc(b.succs, func(e *Edge) bool {
		if !drop(e) {
			return false
		}
		e.detach()
		e.from = nil
		return true
	})
}

func anyEdge(*Edge) bool { return true }

// prune empties the blocks that cannot be reached.
func (f *Func) prune() {
	reachable := make([]bool, len(f.blocks)+1)
	for _, b := range f.order() {
		reachable[b.id] = true
	}
	for _, b := range f.blocks {
		if !reachable[b.id] {
			b.disconnect(anyEdge)
			for _, i := range b.all() {
				i.unlink()
			}
		}
	}
}
