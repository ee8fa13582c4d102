package ir

import "slices"

// A DomTree is a function's dominator or post-dominator tree, as of when it was
// asked for. Blocks made since, and unreachable ones, are not in it.
//
// It is computed by the simple form of Lengauer and Tarjan, "A fast algorithm
// for finding dominators in a flowgraph" (1979).
type DomTree struct {
	nodes []domNode // by block id; 0 is a root above the real ones
}

type domNode struct {
	parent      *Block
	children    []*Block
	enter, exit int // of a walk over the tree; 0 if the block is not in it
}

// Dominators returns the tree in which a block dominates another if every way
// from the entry to the other passes through it.
func (f *Func) Dominators() *DomTree {
	if f.analyses.dom == nil {
		f.analyses.dom = f.buildDomTree([]*Block{f.Entry()}, false)
	}
	return f.analyses.dom
}

// PostDominators returns the tree in which a block dominates another if every
// way from the other out of the function passes through it. The ways out are
// the blocks without successors, and one block of each endless loop; a call
// that throws past this function, or exits, is not counted.
func (f *Func) PostDominators() *DomTree {
	if f.analyses.postDom != nil {
		return f.analyses.postDom
	}
	var exits []*Block
	leaves := make([]bool, len(f.blocks)+1)
	var mark func(b *Block)
	mark = func(b *Block) {
		leaves[b.id] = true
		for _, e := range b.preds {
			if !leaves[e.from.id] {
				mark(e.from)
			}
		}
	}
	for _, endless := range []bool{false, true} {
		for _, b := range slices.Backward(f.order()) {
			if !leaves[b.id] && (endless || len(b.succs) == 0) {
				exits = append(exits, b)
				mark(b)
			}
		}
	}
	f.analyses.postDom = f.buildDomTree(exits, true)
	return f.analyses.postDom
}

// Contains reports whether b is in the tree.
func (t *DomTree) Contains(b *Block) bool { return t.node(b).enter != 0 }

// Dominates reports whether a dominates b. A block dominates itself.
func (t *DomTree) Dominates(a, b *Block) bool {
	x, y := t.node(a), t.node(b)
	return x.enter != 0 && x.enter <= y.enter && y.exit <= x.exit
}

// Parent returns b's immediate dominator, or nil if it has none.
func (t *DomTree) Parent(b *Block) *Block { return t.node(b).parent }

// Children returns the blocks that b immediately dominates.
func (t *DomTree) Children(b *Block) []*Block { return slices.Clone(t.node(b).children) }

func (t *DomTree) node(b *Block) domNode {
	if b == nil || int(b.id) >= len(t.nodes) {
		return domNode{}
	}
	return t.nodes[b.id]
}

// A domVertex is a block during construction. Vertices are known by their
// depth-first numbers, and 0 is the added root.
type domVertex struct {
	block                              *Block
	parent, semi, idom, best, ancestor int
	preds, bucket                      []int
}

func (f *Func) buildDomTree(roots []*Block, backwards bool) *DomTree {
	const unreachable, unvisited = 0, -1
	number := make([]int, len(f.blocks)+1)
	for _, b := range f.order() {
		number[b.id] = unvisited
	}
	vertices := make([]domVertex, 1, len(f.order())+1)
	vertices[0].ancestor = -1
	var visit func(b *Block, from int)
	visit = func(b *Block, from int) {
		if n := number[b.id]; n != unvisited {
			if n != unreachable {
				vertices[n].preds = append(vertices[n].preds, from)
			}
			return
		}
		n := len(vertices)
		number[b.id] = n
		vertices = append(vertices, domVertex{block: b, parent: from, semi: from, best: n, ancestor: -1})
		if backwards {
			for _, e := range b.preds {
				visit(e.from, n)
			}
			return
		}
		for _, e := range b.succs {
			visit(e.to, n)
		}
	}
	for _, root := range roots {
		visit(root, 0)
	}
	findImmediateDominators(vertices)

	t := &DomTree{nodes: make([]domNode, len(f.blocks)+1)}
	for _, v := range vertices[1:] {
		parent, id := vertices[v.idom].block, uint32(0)
		if parent != nil {
			id = parent.id
		}
		t.nodes[v.block.id].parent = parent
		t.nodes[id].children = append(t.nodes[id].children, v.block)
	}
	t.numberFrom(0, 1)
	return t
}

func findImmediateDominators(v []domVertex) {
	// lowest returns the vertex with the lowest semidominator on the linked path up from n.
	var lowest func(n int) int
	lowest = func(n int) int {
		if a := v[n].ancestor; a >= 0 && v[a].ancestor >= 0 {
			if best := lowest(a); v[best].semi < v[v[n].best].semi {
				v[n].best = best
			}
			v[n].ancestor = v[a].ancestor
		}
		return v[n].best
	}
	for n := len(v) - 1; n > 0; n-- {
		for _, pred := range v[n].preds {
			if pred > n {
				pred = v[lowest(pred)].semi
			}
			v[n].semi = min(v[n].semi, pred)
		}
		parent := v[n].parent
		v[v[n].semi].bucket = append(v[v[n].semi].bucket, n)
		v[n].ancestor = parent
		for _, m := range v[parent].bucket {
			v[m].idom = parent
			if best := lowest(m); v[best].semi < v[m].semi {
				v[m].idom = best
			}
		}
		v[parent].bucket = nil
	}
	for n := 1; n < len(v); n++ {
		if v[n].idom != v[n].semi {
			v[n].idom = v[v[n].idom].idom
		}
	}
}

func (t *DomTree) numberFrom(id uint32, next int) int {
	t.nodes[id].enter = next
	next++
	for _, child := range t.nodes[id].children {
		next = t.numberFrom(child.id, next)
	}
	t.nodes[id].exit = next
	return next
}
