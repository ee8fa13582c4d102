package model

import "slices"

// A loop is a node of GCC's loop tree, as the pass has edited it. Unlike ir's
// loops it is not recomputed when edges change: the pass sets headers, latches and
// members by hand, and reads them back. GCC finds the loops anew after a patch.
type loop struct {
	id            uint64
	fn            *function
	number        uint32
	parent        *loop
	children      []*loop
	header, latch *block
	size          int // blocks, with those of its children
}

// ID is 0 for no loop.
func (l *loop) ID() uint64 {
	if l == nil {
		return 0
	}
	return l.id
}

func (l *loop) grow(blocks int) {
	for ; l != nil; l = l.parent {
		l.size += blocks
	}
}

func (b *block) moveTo(l *loop) {
	b.loop.grow(-1)
	b.loop = l
	l.grow(1)
}

// moveTo makes l the first child of parent, which may be nil.
func (l *loop) moveTo(parent *loop) {
	if old := l.parent; old != nil {
		old.grow(-l.size)
		old.children = slices.DeleteFunc(old.children, func(child *loop) bool { return child == l })
	}
	if l.parent = parent; parent != nil {
		parent.grow(l.size)
		parent.children = slices.Insert(parent.children, 0, l)
	}
}

func (l *loop) contains(inner *loop) bool {
	for inner != nil && inner != l {
		inner = inner.parent
	}
	return inner != nil
}

func (l *loop) innermostFirst() []*loop {
	var loops []*loop
	for _, child := range l.children {
		loops = append(append(loops, child.innermostFirst()...), child)
	}
	return loops
}

// body lists the header, and then the blocks that lead back to it and that belong.
// Passes see the order, which is GCC's and not a preorder: all of a block's
// predecessors are listed before any of theirs.
func (l *loop) body(belongs func(*block) bool) []*block {
	if l.header == nil {
		refuse("loop %d has no header", l.id)
	}
	body, seen := []*block{l.header}, map[*block]bool{l.header: true}
	for stack := []*block{l.header}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, pred := range b.preds {
			if !seen[pred] && belongs(pred) {
				seen[pred], body, stack = true, append(body, pred), append(stack, pred)
			}
		}
	}
	return body
}

// exits lists the edges that leave the loop, as source and destination.
func (l *loop) exits() [][2]*block {
	var exits [][2]*block
	for _, b := range l.body(func(b *block) bool { return l.contains(b.loop) }) {
		for _, e := range b.succs {
			if !l.contains(e.to.loop) {
				exits = append(exits, [2]*block{b, e.to})
			}
		}
	}
	return exits
}

// inDominatorOrder lists the loop's blocks, each after its stored dominator, and
// those that dominate the latch after their siblings.
func (l *loop) inDominatorOrder() []*block {
	parents, children := l.fn.storedDominators(forward), map[*block][]*block{}
	var roots []*block
	for _, b := range l.fn.blocks {
		switch parent := parents[b]; {
		case !l.contains(b.loop):
		case b == l.header:
			roots = slices.Insert(roots, 0, b)
		case parent != nil && l.contains(parent.loop):
			children[parent] = append(children[parent], b)
		default:
			roots = append(roots, b)
		}
	}
	toLatch := dominatorChain(parents, l.latch)
	next := func(b *block) []*block {
		list := children[b]
		if n := len(list); n > 1 { // GCC's ring of children starts at the last one added
			list = slices.Concat(list[n-1:], list[:n-1])
		}
		if i := slices.IndexFunc(list, func(child *block) bool { return slices.Contains(toLatch, child) }); i >= 0 {
			list = slices.Concat(list[:i], list[i+1:], list[i:i+1])
		}
		return list
	}
	return l.fn.graph(next).Preorder(roots...)
}
