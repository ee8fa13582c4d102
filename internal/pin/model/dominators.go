package model

import (
	"cmp"
	"slices"
)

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

func (dir direction) edges() (next, previous func(*block) []*block) {
	if dir == forward {
		return (*block).successors, (*block).predecessors
	}
	return (*block).predecessors, (*block).successors
}

// storedDominators returns the immediate dominators as GCC would keep them: edits leave
// them alone, and it is for the pass to correct them.
func (fn *function) storedDominators(dir direction) map[*block]*block {
	if fn.dominators[dir] == nil {
		fn.dominators[dir] = fn.findDominators(dir)
	}
	return fn.dominators[dir]
}

// findDominators takes the graph as it is, valid or not.
func (fn *function) findDominators(dir direction) map[*block]*block {
	parents := map[*block]*block{}
	if len(fn.blocks) == 0 {
		return parents
	}
	roots := []*block{fn.entry()}
	if dir == backward {
		// As in GCC, what cannot reach the exit is treated as if it had an edge there:
		// dead ends first, then endless loops.
		deadEnds := slices.DeleteFunc(slices.Clone(fn.blocks), func(b *block) bool { return len(b.succs) > 0 })
		roots = append(slices.Concat(fn.preorder(), deadEnds), fn.exit())
		slices.Reverse(roots)
	}
	next, _ := dir.edges()
	for b, parent := range fn.graph(next).Dominators(roots...) {
		parents[b] = cmp.Or(parent, roots[0])
	}
	delete(parents, fn.entry()) // GCC gives neither a dominator, in either direction
	delete(parents, fn.exit())
	return parents
}

// dominatorChain lists b and its dominators, nearest first.
func dominatorChain(parents map[*block]*block, b *block) []*block {
	var chain []*block
	for ; b != nil; b = parents[b] {
		chain = append(chain, b)
	}
	return chain
}

// recompute derives a block's immediate dominator from those stored for its
// neighbours, as GCC's recompute_dominator does. It cannot use findDominators,
// since the answer must follow from what the pass has stored, right or wrong.
func (b *block) recompute(dir direction) *block {
	_, previous := dir.edges()
	var common []*block
	for _, neighbour := range previous(b) {
		chain := dominatorChain(b.fn.storedDominators(dir), neighbour)
		if slices.Contains(chain, b) {
			continue
		}
		if common != nil {
			chain = slices.DeleteFunc(chain, func(above *block) bool { return !slices.Contains(common, above) })
		}
		if common = chain; len(common) == 0 {
			break
		}
	}
	if len(common) == 0 {
		return nil
	}
	return common[0]
}
