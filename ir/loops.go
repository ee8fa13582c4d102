package ir

import (
	"cmp"
	"slices"
)

// A Loop is a largest set of blocks that can all reach each other, as of when
// it was asked for. Its inner loops are those that remain once its back edges
// are taken away, so every cycle in a function crosses some loop's back edge.
type Loop struct {
	forest   *loopForest
	blocks   []*Block
	entries  []*Block // the blocks that an edge from outside leads to
	parent   *Loop
	children []*Loop
	depth    int
}

type loopForest struct {
	loops     []*Loop
	innermost []*Loop // by block id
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
func (l *Loop) Blocks() []*Block { return slices.Clone(l.blocks) }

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
	for inner != nil && inner.depth > l.depth {
		inner = inner.parent
	}
	return inner == l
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
	for _, b := range l.blocks {
		for _, e := range b.succs {
			if !l.Contains(e.to) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// Pos returns the earliest place in the source that the loop's header or
// latches have, which is usually its condition or its increment.
func (l *Loop) Pos() Pos {
	blocks := []*Block{l.Header()}
	for _, e := range l.BackEdges() {
		blocks = append(blocks, e.from)
	}
	for _, candidates := range [][]*Block{blocks, l.blocks} {
		var best Pos
		for _, b := range candidates {
			for i := b.first; i != nil; i = i.next {
				// The hint that a `continue` leaves behind is at the function's opening brace.
				if i.op == Opaque && i.Name() == "predict" {
					continue
				}
				if i.pos.Line != 0 && (best.Line == 0 || i.pos.File == best.File && i.pos.Line < best.Line) {
					best = i.pos
				}
			}
		}
		if best.Line != 0 {
			return best
		}
	}
	return l.Header().fn.pos
}

func (f *Func) loopForest() *loopForest {
	if f.analyses.loops == nil {
		finder := loopFinder{
			loopForest: &loopForest{innermost: make([]*Loop, len(f.blocks)+1)},
			state:      make([]loopState, len(f.blocks)+1),
		}
		for n, b := range f.order() {
			finder.state[b.id].rank = n + 1
		}
		finder.findWithin(nil, f.order())
		f.analyses.loops = finder.loopForest
	}
	return f.analyses.loops
}

// A loopFinder takes strongly connected components apart, level by level.
type loopFinder struct {
	*loopForest
	state []loopState // by block id
}

type loopState struct {
	rank    int // in reverse postorder, from 1; 0 if unreachable
	isEntry bool
}

// findWithin finds the loops directly inside parent, whose blocks are given in
// reverse postorder. In that order the first block met of any loop is an entry,
// and the loop is all that can reach it, and is in no loop found before (Kosaraju).
func (f *loopFinder) findWithin(parent *Loop, blocks []*Block) {
	var found []*Loop
	for _, head := range blocks {
		if f.innermost[head.id] != parent || f.state[head.id].isEntry {
			continue
		}
		if members := f.reaching(head, parent); len(members) > 0 {
			found = append(found, f.newLoop(members, parent))
		}
	}
	for _, l := range found {
		f.loops = append(f.loops, l)
		f.findWithin(l, l.blocks)
	}
	if parent != nil {
		parent.children = found
	}
}

// reaching returns the blocks from head on that can reach head, and are in no
// inner loop of parent yet.
func (f *loopFinder) reaching(head *Block, parent *Loop) []*Block {
	var members []*Block
	var seen map[*Block]bool
	for next := []*Block{head}; len(next) > 0; {
		b := next[len(next)-1]
		next = next[:len(next)-1]
		for _, e := range b.preds {
			from := f.state[e.from.id]
			if from.rank < f.state[head.id].rank || from.isEntry || f.innermost[e.from.id] != parent || seen[e.from] {
				continue
			}
			if seen == nil {
				seen = map[*Block]bool{}
			}
			seen[e.from] = true
			members, next = append(members, e.from), append(next, e.from)
		}
	}
	if parent != nil && parent.IsIrreducible() {
		// Here head's path to one of them may lead through another entry of parent.
		return reachedAmong(head, seen)
	}
	return members
}

// reachedAmong returns the candidates that head can reach through candidates alone.
func reachedAmong(head *Block, candidates map[*Block]bool) []*Block {
	var reached []*Block
	for next := []*Block{head}; len(next) > 0; next = next[1:] {
		for _, e := range next[0].succs {
			if candidates[e.to] {
				delete(candidates, e.to)
				reached, next = append(reached, e.to), append(next, e.to)
			}
		}
	}
	return reached
}

func (f *loopFinder) newLoop(members []*Block, parent *Loop) *Loop {
	slices.SortFunc(members, func(a, b *Block) int { return cmp.Compare(f.state[a.id].rank, f.state[b.id].rank) })
	l := &Loop{forest: f.loopForest, blocks: members, parent: parent, depth: 1}
	if parent != nil {
		l.depth += parent.depth
	}
	for _, b := range members {
		f.innermost[b.id] = l
	}
	fromOutside := func(e *Edge) bool { return f.state[e.from.id].rank != 0 && f.innermost[e.from.id] != l }
	for _, b := range members {
		if b == members[0] || slices.ContainsFunc(b.preds, fromOutside) {
			l.entries = append(l.entries, b)
			f.state[b.id].isEntry = true
		}
	}
	return l
}
