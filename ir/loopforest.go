package ir

import (
	"cmp"
	"slices"
)

// A loopForest is all the loops of a function.
type loopForest struct {
	loops     []*Loop // each before those inside it
	innermost []*Loop // by block id
	rank      []int   // by block id: the place in reverse postorder, from 1; 0 if unreachable
}

func (f *Func) loopForest() *loopForest {
	if f.analyses.loops == nil {
		forest := f.emptyForest()
		if !forest.findNatural(f.order()) {
			clear(forest.innermost)
			forest.findComponents(f.order())
		}
		forest.link(f.order())
		f.analyses.loops = forest
	}
	return f.analyses.loops
}

func (f *Func) emptyForest() *loopForest {
	forest := &loopForest{innermost: make([]*Loop, len(f.blocks)+1), rank: make([]int, len(f.blocks)+1)}
	for n, b := range f.order() {
		forest.rank[b.id] = n + 1
	}
	return forest
}

func (f *loopForest) sorted(blocks []*Block) []*Block {
	slices.SortFunc(blocks, func(a, b *Block) int { return cmp.Compare(f.rank[a.id], f.rank[b.id]) })
	return blocks
}

// link fills in what follows from each block's innermost loop and each loop's parent.
func (f *loopForest) link(order []*Block) {
	var outermost []*Loop
	for _, b := range order {
		l := f.innermost[b.id]
		if l == nil {
			continue
		}
		switch l.own = append(l.own, b); {
		case b != l.Header():
		case l.parent == nil:
			outermost = append(outermost, l)
		default:
			l.parent.children = append(l.parent.children, l)
		}
	}
	f.number(outermost, 1)
}

func (f *loopForest) number(loops []*Loop, depth int) {
	for _, l := range loops {
		l.depth, l.from, f.loops = depth, len(f.loops), append(f.loops, l)
		f.number(l.children, depth+1)
		l.to = len(f.loops)
	}
}

// findNatural searches backwards from the back edges, inner loops first, and steps
// over each loop that it has found. So it takes about linear time however deep a
// nest is. It gives up if it meets a loop that has several entries.
func (f *loopForest) findNatural(order []*Block) bool {
	around := map[*Loop]*Loop{} // some loop around each, as a disjoint-set forest
	var outermost func(l *Loop) *Loop
	outermost = func(l *Loop) *Loop {
		if around[l] == nil {
			return l
		}
		around[l] = outermost(around[l])
		return around[l]
	}
	for _, head := range slices.Backward(order) {
		var next []*Edge
		for _, e := range head.preds {
			if f.rank[e.from.id] >= f.rank[head.id] {
				next = append(next, e)
			}
		}
		if len(next) == 0 {
			continue
		}
		l := &Loop{forest: f, entries: []*Block{head}}
		for f.innermost[head.id] = l; len(next) > 0; {
			b := next[len(next)-1].from
			next = next[:len(next)-1]
			switch inner := outermost(f.innermost[b.id]); {
			case f.rank[b.id] == 0 || inner == l:
			case f.rank[b.id] < f.rank[head.id]:
				return false
			case inner == nil:
				f.innermost[b.id], next = l, append(next, b.preds...)
			default:
				inner.parent, around[inner], next = l, l, append(next, inner.Header().preds...)
			}
		}
	}
	return true
}

// findComponents works on any graph, but searches a block once for each loop that it is in.
func (f *loopForest) findComponents(order []*Block) {
	finder := componentFinder{f, make([]bool, len(f.rank))}
	finder.findWithin(nil, order)
}

// A componentFinder takes strongly connected components apart, level by level.
type componentFinder struct {
	*loopForest
	isEntry []bool // by block id
}

// findWithin finds the loops inside parent, whose blocks are given in reverse
// postorder. In that order the first block met of any loop is an entry, and the
// loop is all that can reach it, and is in no loop found before (Kosaraju).
func (f *componentFinder) findWithin(parent *Loop, blocks []*Block) {
	for _, head := range blocks {
		if f.innermost[head.id] != parent || f.isEntry[head.id] {
			continue
		}
		if members := f.sorted(f.reaching(head, parent)); len(members) > 0 {
			f.findWithin(f.newLoop(members, parent), members)
		}
	}
}

// reaching returns the blocks from head on that can reach head, and are in no
// inner loop of parent yet.
func (f *componentFinder) reaching(head *Block, parent *Loop) []*Block {
	var members []*Block
	var seen map[*Block]bool
	for next := []*Block{head}; len(next) > 0; {
		b := next[len(next)-1]
		next = next[:len(next)-1]
		for _, e := range b.preds {
			if id := e.from.id; f.rank[id] < f.rank[head.id] || f.isEntry[id] || f.innermost[id] != parent || seen[e.from] {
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

func (f *componentFinder) newLoop(members []*Block, parent *Loop) *Loop {
	l := &Loop{forest: f.loopForest, parent: parent}
	for _, b := range members {
		f.innermost[b.id] = l
	}
	fromOutside := func(e *Edge) bool { return f.rank[e.from.id] != 0 && f.innermost[e.from.id] != l }
	for _, b := range members {
		if b == members[0] || slices.ContainsFunc(b.preds, fromOutside) {
			l.entries = append(l.entries, b)
			f.isEntry[b.id] = true
		}
	}
	return l
}
