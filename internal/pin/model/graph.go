package model

// The copy of a function. Its lists keep GCC's order through edits, since passes
// rely on it.

import (
	"math/bits"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/flowgraph"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

type function struct {
	*link.PinFunction
	blocks     []*block // entry first and exit last
	root       *loop
	dominators [2]map[*block]*block // as stored, by direction; nil until needed
	edited     bool
}

type block struct {
	id          uint64
	index       int // in fn.blocks, as of the last call of graph
	fn          *function
	phis, stmts []*stmt
	preds       []*block
	succs       []edge
	loop        *loop
	changed     bool
}

type edge struct {
	to   *block
	kind wire.Edge_Kind
}

type stmt struct {
	*link.PinStmt
	block   *block
	callee  uint64            // of a call that the pass made; 0 counts trailing zeros
	given   []uint64          // the operands as the pass gave them
	renamed map[uint64]uint64 // by UpdateSSA, from the names that it first had
	changed bool
}

func (f *Firing) load(view *link.PinFunction) {
	fn := &function{PinFunction: view}
	f.functions[view.Id], f.fetched = fn, append(f.fetched, fn)
	for _, b := range view.Blocks {
		f.blocks[b.Id] = &block{id: b.Id, fn: fn}
		fn.blocks = append(fn.blocks, f.blocks[b.Id])
	}
	for _, l := range view.Loops {
		made := &loop{id: l.Id, fn: fn, number: l.Number, parent: f.loops[l.Parent], header: f.blocks[l.Header], latch: f.blocks[l.Latch]}
		if f.loops[l.Id] = made; made.parent == nil {
			fn.root = made
		} else {
			made.parent.children = append(made.parent.children, made)
		}
	}
	for i, from := range view.Blocks {
		b := fn.blocks[i]
		b.phis, b.stmts = f.loadStmts(b, from.Phis), f.loadStmts(b, from.Stmts)
		b.moveTo(f.loops[from.Loop])
		for _, pred := range from.Preds {
			b.preds = append(b.preds, f.blocks[pred])
		}
		for _, e := range from.Succs {
			b.succs = append(b.succs, edge{f.blocks[e.To], wire.Edge_Kind(e.Kind)})
		}
	}
}

func (f *Firing) loadStmts(b *block, list []*link.PinStmt) []*stmt {
	stmts := make([]*stmt, len(list))
	for i, s := range list {
		stmts[i] = &stmt{PinStmt: s, block: b}
		f.stmts[s.Id] = stmts[i]
	}
	return stmts
}

func (fn *function) entry() *block { return fn.blocks[0] }
func (fn *function) exit() *block  { return fn.blocks[len(fn.blocks)-1] }

// graph describes the blocks as they are now, with the given edges.
func (fn *function) graph(next func(*block) []*block) flowgraph.Graph[*block, *block] {
	for i, b := range fn.blocks {
		b.index = i
	}
	return flowgraph.Graph[*block, *block]{
		Nodes: fn.blocks, Size: len(fn.blocks), Index: func(b *block) int { return b.index },
		Edges: next, Target: func(b *block) *block { return b },
	}
}

// preorder lists the blocks that can be reached, depth first.
func (fn *function) preorder() []*block {
	if len(fn.blocks) == 0 {
		return nil
	}
	return fn.graph((*block).successors).Preorder(fn.entry())
}

// ID is 0 for no block.
func (b *block) ID() uint64 {
	if b == nil {
		return 0
	}
	return b.id
}

func (b *block) predecessors() []*block { return b.preds }

func (b *block) successors() []*block {
	blocks := make([]*block, len(b.succs))
	for i, e := range b.succs {
		blocks[i] = e.to
	}
	return blocks
}

// succ returns where the first edge of a kind leads, or nil.
func (b *block) succ(kind wire.Edge_Kind) *block {
	if i := slices.IndexFunc(b.succs, func(e edge) bool { return e.kind == kind }); i >= 0 {
		return b.succs[i].to
	}
	return nil
}

// fallthroughEdge returns the edge that a block's FallThroughOp stands for. The block must have an edge.
func (b *block) fallthroughEdge() edge {
	return b.succs[max(0, slices.IndexFunc(b.succs, func(e edge) bool { return e.kind == wire.Edge_NEXT }))]
}

func (b *block) lastCode() link.PinStmt_Code {
	if len(b.stmts) == 0 {
		return link.PinStmt_OTHER
	}
	return b.stmts[len(b.stmts)-1].Code
}

// markChanged must precede each change to a block. The first one stores the
// dominators that GCC had, since they can no longer be computed after an edit.
func (b *block) markChanged() {
	fn := b.fn
	if fn.Frozen != "" {
		refuse("'%s' cannot be changed: %s", fn.Name, fn.Frozen)
	}
	if !fn.edited {
		for dir, available := range []bool{fn.HasDominators, fn.HasPostDominators} {
			if available {
				fn.storedDominators(direction(dir))
			}
		}
	}
	fn.edited, b.changed = true, true
}

func (s *stmt) isLast() bool {
	return s.block != nil && slices.Index(s.block.stmts, s) == len(s.block.stmts)-1
}

func (s *stmt) markChanged() {
	if s.changed = true; s.block != nil {
		s.block.markChanged()
	}
}

func connect(from, to *block, kind wire.Edge_Kind) {
	switch {
	case from.fn != to.fn:
		refuse("the blocks %d and %d are in different functions", from.id, to.id)
	case slices.Contains(to.preds, from):
		refuse("there is an edge from block %d to block %d already", from.id, to.id)
	case to == to.fn.entry() || to == to.fn.exit() && from.lastCode() != link.PinStmt_RETURN || from == from.fn.exit():
		refuse("nothing can lead to the entry block, and only a return to the exit block")
	}
	from.markChanged()
	from.succs, to.preds = append(from.succs, edge{to, kind}), append(to.preds, from)
	for _, phi := range to.phis {
		phi.markChanged()
		if phi.Operands = append(phi.Operands, 0); int(phi.Numbers[0]) < len(to.preds) {
			phi.Numbers[0] = phiCapacity(len(to.preds) + 4)
		}
	}
}

// splitEdge puts a new block on an edge, and keeps the phis' arguments.
func (f *Firing) splitEdge(from, to *block) *block {
	between := f.newBlock(from)
	from.markChanged()
	from.succs[slices.Index(from.successors(), to)].to, to.preds[predIndex(from, to)] = between, between
	between.preds, between.succs = []*block{from}, []edge{{to, wire.Edge_NEXT}}
	return between
}

// predIndex returns the index of an edge among its destination's predecessors.
func predIndex(from, to *block) int {
	i := slices.Index(to.preds, from)
	if i < 0 {
		refuse("there is no edge from block %d to block %d", from.id, to.id)
	}
	return i
}

func disconnect(from, to *block) {
	i := predIndex(from, to)
	from.markChanged()
	from.succs, to.preds = swapRemove(from.succs, slices.Index(from.successors(), to)), swapRemove(to.preds, i)
	for _, phi := range to.phis {
		phi.markChanged()
		phi.Operands = swapRemove(phi.Operands, i)
	}
}

func swapRemove[T any](list []T, i int) []T {
	list[i] = list[len(list)-1]
	return list[:len(list)-1]
}

// phiCapacity is how many arguments GCC makes room for: it rounds a phi's size
// up to a power of two.
func phiCapacity(args int) uint32 {
	const header, each = 56, 48
	return uint32((1<<bits.Len(uint(header+max(args, 2)*each-1)) - header) / each)
}
