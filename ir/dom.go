package ir

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/flowgraph"
)

// A DomTree is a function's dominator or post-dominator tree, as of when it was
// asked for. Blocks made since, and unreachable ones, are not in it.
type DomTree struct {
	nodes []domNode // by block id; 0 is a root above the real ones
}

type domNode struct {
	parent      *Block
	children    []*Block
	skip        *Block // an ancestor, or the block itself at the top; see highest
	depth       int
	enter, exit int // of a walk over the tree; 0 if the block is not in it
}

// Dominators returns the tree in which a block dominates another if every path
// from the entry to the other passes through it.
func (f *Func) Dominators() *DomTree {
	if f.analyses.dom == nil {
		f.analyses.dom = f.buildDomTree(func(b *Block) []*Edge { return b.succs }, (*Edge).To, f.Entry())
	}
	return f.analyses.dom
}

// PostDominators returns the tree in which a block dominates another if every
// path from the other out of the function passes through it. The exits are
// the blocks without successors, and one block of each endless loop; a call
// that throws past this function, or exits, is not counted.
func (f *Func) PostDominators() *DomTree {
	if f.analyses.postDom == nil {
		// The real exits come first, then all blocks in postorder. Since a root is ignored
		// if an earlier one reaches it, that adds one block of each endless loop.
		exits := slices.DeleteFunc(slices.Clone(f.order()), func(b *Block) bool { return len(b.succs) > 0 })
		roots := slices.Concat(f.order(), exits)
		slices.Reverse(roots)
		f.analyses.postDom = f.buildDomTree(func(b *Block) []*Edge { return b.preds }, (*Edge).From, roots...)
	}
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

func (f *Func) buildDomTree(edges func(*Block) []*Edge, target func(*Edge) *Block, roots ...*Block) *DomTree {
	t := &DomTree{nodes: make([]domNode, len(f.blocks)+1)}
	g := flowgraph.Graph[*Block, *Edge]{Nodes: f.order(), Size: len(t.nodes), Index: (*Block).ID, Edges: edges, Target: target}
	for b, parent := range g.Dominators(roots...) {
		above := &t.nodes[0]
		if parent != nil {
			above = &t.nodes[parent.id]
		}
		t.nodes[b.id], above.children = t.below(parent, b), append(above.children, b)
	}
	t.numberFrom(0, 1)
	return t
}

// below returns the node for a child of parent. Skips have the lengths of skew-binary
// digits, as in Myers, "An applicative random-access stack" (1983).
func (t *DomTree) below(parent, b *Block) domNode {
	if parent == nil {
		return domNode{skip: b}
	}
	above := t.node(parent)
	node, far := domNode{parent: parent, skip: parent, depth: above.depth + 1}, t.node(above.skip)
	if above.depth-far.depth == far.depth-t.node(far.skip).depth {
		node.skip = far.skip
	}
	return node
}

// highest climbs from b for as long as a condition holds, in logarithmic time, and
// returns the last block reached. Above a block where it fails, it must fail too.
func (t *DomTree) highest(b *Block, holds func(*Block) bool) *Block {
	for {
		switch node := t.node(b); {
		case node.parent == nil || !holds(node.parent):
			return b
		case holds(node.skip):
			b = node.skip
		default:
			b = node.parent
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
