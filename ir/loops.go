package ir

import "slices"

// A Loop is a largest set of blocks that can all reach each other, as of when
// it was asked for. Its inner loops are those that remain once its back edges
// are taken away, so every cycle in a function crosses some loop's back edge.
type Loop struct {
	forest   *loopForest
	own      []*Block // those in no inner loop
	entries  []*Block // the blocks that an edge from outside leads to
	exiting  []*Block // the blocks that an edge leaves by; nil until asked for
	parent   *Loop
	children []*Loop
	depth    int
	from, to int // forest.loops[from:to] are l and the loops inside it
}

// Loops returns all loops, each before those inside it.
func (f *Func) Loops() []*Loop { return slices.Clone(f.loopForest().loops) }

// Loop returns the innermost loop that b is in, or nil.
func (b *Block) Loop() *Loop { return b.fn.loopForest().innermost[b.id] }

// Header returns the block where the loop is entered; the first, if it is irreducible.
func (l *Loop) Header() *Block { return l.entries[0] }

// IsIrreducible reports whether the loop can be entered at more than one block.
func (l *Loop) IsIrreducible() bool { return len(l.entries) > 1 }

// HasHints reports whether the source marks the loop simd, ivdep or unroll.
func (l *Loop) HasHints() bool { return l.Header().loopHints }

// Blocks returns the loop's blocks, its inner loops' too, in reverse postorder.
func (l *Loop) Blocks() []*Block {
	var blocks []*Block
	for _, inner := range l.forest.loops[l.from:l.to] {
		blocks = append(blocks, inner.own...)
	}
	return l.forest.sorted(blocks)
}

// Parent returns the loop directly around l, or nil.
func (l *Loop) Parent() *Loop { return l.parent }

// Children returns the loops directly inside l.
func (l *Loop) Children() []*Loop { return slices.Clone(l.children) }

// Depth returns 1 for an outermost loop, 2 for a loop inside it, and so on.
func (l *Loop) Depth() int { return l.depth }

// Contains reports whether b is in the loop, or in one inside it.
func (l *Loop) Contains(b *Block) bool {
	if b == nil {
		return false
	}
	inner := at(l.forest.innermost, int(b.id))
	return inner != nil && l.from <= inner.from && inner.from < l.to
}

// IsInvariant reports whether no register in v is defined in the loop. For a
// place this says that its address stays the same, not that its contents do.
func (l *Loop) IsInvariant(v *Value) bool {
	return v.eachReg(func(reg *Value) bool { return reg.def == nil || !l.Contains(reg.def.block) })
}

// Entries returns the edges that lead into the loop.
func (l *Loop) Entries() []*Edge { return l.edgesToEntries(false) }

// BackEdges returns the edges that start another iteration.
func (l *Loop) BackEdges() []*Edge { return l.edgesToEntries(true) }

func (l *Loop) edgesToEntries(fromInside bool) []*Edge {
	var edges []*Edge
	for _, b := range l.entries {
		for _, e := range b.preds {
			if l.Contains(e.from) == fromInside {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// Exits returns the edges that leave the loop.
func (l *Loop) Exits() []*Edge {
	var edges []*Edge
	for _, b := range l.exitingBlocks() {
		for _, e := range b.succs {
			if !l.Contains(e.to) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// exitingBlocks builds on the inner loops' answers, so that a deep nest is searched once.
func (l *Loop) exitingBlocks() []*Block {
	if l.exiting == nil {
		blocks := slices.Clone(l.own)
		for _, child := range l.children {
			blocks = append(blocks, child.exitingBlocks()...)
		}
		l.exiting = l.forest.sorted(slices.DeleteFunc(blocks, func(b *Block) bool {
			return !slices.ContainsFunc(b.succs, func(e *Edge) bool { return !l.Contains(e.to) })
		}))
	}
	return l.exiting
}

// Pos returns the earliest place in the source that the loop's header or
// latches have, which is usually its condition or its increment.
func (l *Loop) Pos() Pos {
	blocks := []*Block{l.Header()}
	for _, e := range l.BackEdges() {
		blocks = append(blocks, e.from)
	}
	if pos := earliestPos(blocks); pos.Line != 0 {
		return pos
	}
	if pos := earliestPos(l.Blocks()); pos.Line != 0 {
		return pos
	}
	return l.Header().fn.pos
}

func earliestPos(blocks []*Block) Pos {
	var best Pos
	for _, b := range blocks {
		for i := b.first; i != nil; i = i.next {
			// The hint that a `continue` leaves behind is at the function's opening brace.
			if i.op == Opaque && i.Name() == "predict" {
				continue
			}
			if at := i.Pos(); at.Line != 0 && (best.Line == 0 || at.File == best.File && at.Line < best.Line) {
				best = at
			}
		}
	}
	return best
}
