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

// findDominators takes the graph as it is, valid or not.
func (fn *function) findDominators(way direction) map[*block]*block {
	parents := map[*block]*block{}
	if len(fn.blocks) == 0 {
		return parents
	}
	roots := []*block{fn.entry()}
	if way == backward {
		// As in GCC, what cannot reach the exit is treated as if it had an edge there:
		// dead ends first, then endless loops.
		deadEnds := slices.DeleteFunc(slices.Clone(fn.blocks), func(b *block) bool { return len(b.succs) > 0 })
		roots = append(slices.Concat(fn.preorder(), deadEnds), fn.exit())
		slices.Reverse(roots)
	}
	ahead, _ := way.edges()
	for b, parent := range fn.graph(ahead).Dominators(roots...) {
		parents[b] = cmp.Or(parent, roots[0])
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

// recompute derives a block's immediate dominator from those stored for its
// neighbours, as GCC's recompute_dominator does. It cannot use findDominators,
// since the answer must follow from what the pass has stored, right or wrong.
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
