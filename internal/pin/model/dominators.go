package model

import "slices"

// A direction tells dominators from post-dominators.
type direction int

const (
	forward direction = iota
	backward
)

func directionOf(dir number) direction {
	if dir != 1 && dir != 2 {
		refuse("dir is 1 or 2, not %d", dir)
	}
	return direction(dir - 1)
}

func (way direction) edges() (ahead, behind func(*block) []*block) {
	if way == forward {
		return (*block).successors, (*block).predecessors
	}
	return (*block).predecessors, (*block).successors
}

// stored returns the immediate dominators as GCC would keep them: edits leave
// them alone, and it is for the pass to put them right.
func (fn *function) stored(way direction) map[*block]*block {
	if fn.dominators[way] == nil {
		fn.dominators[way] = fn.findDominators(way)
	}
	return fn.dominators[way]
}

// findDominators takes the graph as it is, valid or not. It iterates as in
// Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm" (2001).
func (fn *function) findDominators(way direction) map[*block]*block {
	parents := map[*block]*block{}
	if len(fn.blocks) == 0 {
		return parents
	}
	ahead, behind := way.edges()
	var order []*block
	seen, rank := map[*block]bool{}, map[*block]int{}
	visit := func(from *block) {
		walk(from, ahead, seen, func(*block) {}, func(b *block) { rank[b], order = len(order), append(order, b) })
	}
	root, ends := fn.entry(), map[*block]bool{}
	if way == backward {
		// What cannot reach the exit is given an edge there: dead ends first, then endless loops.
		root = fn.exit()
		seen[root] = true
		deadEnds := slices.DeleteFunc(slices.Clone(fn.blocks), func(b *block) bool { return len(b.succs) > 0 })
		for _, b := range slices.Backward(slices.Concat(fn.preorder(), deadEnds, root.preds)) {
			if !seen[b] {
				ends[b] = true
				visit(b)
			}
		}
	}
	visit(root)
	parents[root] = root
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(order[:len(order)-1]) {
			var parent *block
			if ends[b] {
				parent = root
			}
			for _, other := range behind(b) {
				if parents[other] == nil {
					continue
				}
				for parent != nil && parent != other {
					if rank[parent] < rank[other] {
						parent = parents[parent]
					} else {
						other = parents[other]
					}
				}
				parent = other
			}
			changed, parents[b] = changed || parents[b] != parent, parent
		}
	}
	delete(parents, fn.entry()) // GCC gives neither a dominator, in either direction
	delete(parents, fn.exit())
	return parents
}

// ancestry lists b and its dominators, nearest first.
func ancestry(parents map[*block]*block, b *block) []*block {
	var line []*block
	for ; b != nil; b = parents[b] {
		line = append(line, b)
	}
	return line
}

// recompute derives a block's immediate dominator from those stored for its neighbours.
func (b *block) recompute(way direction) *block {
	_, behind := way.edges()
	var common []*block
	for _, neighbour := range behind(b) {
		line := ancestry(b.fn.stored(way), neighbour)
		if slices.Contains(line, b) {
			continue
		}
		if common != nil {
			line = slices.DeleteFunc(line, func(above *block) bool { return !slices.Contains(common, above) })
		}
		if common = line; len(common) == 0 {
			break
		}
	}
	if len(common) == 0 {
		return nil
	}
	return common[0]
}
