// Package flowgraph searches a control-flow graph and finds its dominators, both
// for ir and for the copy of a function that a PIN server edits.
package flowgraph

import "iter"

// A Graph describes nodes of type N, joined by edges of type E. It need not be a
// valid function: nodes may be unreachable, or have no path to an exit.
type Graph[N, E any] struct {
	Nodes  []N         // an edge to any other node is ignored
	Size   int         // more than any node's Index
	Index  func(N) int // unique, and not negative
	Edges  func(N) []E // those that leave a node, in the order to follow them
	Target func(E) N
}

// A vertex is a node that the search has reached. Vertices refer to each other
// by their depth-first numbers, and 0 is an added root above the real ones.
type vertex[N any] struct {
	node                               N
	parent, semi, idom, best, ancestor int
	bucket, nextInBucket               int // a linked list of those whose semidominator this is; 0 ends it
	preds                              []int
}

// Preorder lists the nodes that can be reached from the roots, depth first.
func (g Graph[N, E]) Preorder(roots ...N) []N {
	var order []N
	for _, v := range g.search(roots)[1:] {
		order = append(order, v.node)
	}
	return order
}

// Dominators yields the nodes in preorder, each with its immediate dominator, or
// with the zero N if it has none. A root is ignored if an earlier one reaches it.
//
// It is the simple form of Lengauer and Tarjan, "A fast algorithm for finding
// dominators in a flowgraph" (1979).
func (g Graph[N, E]) Dominators(roots ...N) iter.Seq2[N, N] {
	vertices := g.search(roots)
	findImmediateDominators(vertices)
	return func(yield func(node, dominator N) bool) {
		for _, v := range vertices[1:] {
			if !yield(v.node, vertices[v.idom].node) {
				return
			}
		}
	}
}

func (g Graph[N, E]) search(roots []N) []vertex[N] {
	const ignored, unvisited = 0, -1
	numbers := make([]int, g.Size)
	for _, node := range g.Nodes {
		numbers[g.Index(node)] = unvisited
	}
	vertices := make([]vertex[N], 1, len(g.Nodes)+1)
	vertices[0].ancestor = -1
	var visit func(node N, from int)
	visit = func(node N, from int) {
		number := &numbers[g.Index(node)]
		if *number == unvisited {
			*number = len(vertices)
			vertices = append(vertices, vertex[N]{node: node, parent: from, semi: from, best: *number, ancestor: -1})
			for _, edge := range g.Edges(node) {
				visit(g.Target(edge), *number)
			}
		} else if *number != ignored && from != 0 {
			vertices[*number].preds = append(vertices[*number].preds, from)
		}
	}
	for _, root := range roots {
		visit(root, 0)
	}
	return vertices
}

func findImmediateDominators[N any](v []vertex[N]) {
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
		v[n].nextInBucket, v[v[n].semi].bucket = v[v[n].semi].bucket, n
		v[n].ancestor = parent
		for m := v[parent].bucket; m != 0; m = v[m].nextInBucket {
			v[m].idom = parent
			if best := lowest(m); v[best].semi < v[m].semi {
				v[m].idom = best
			}
		}
		v[parent].bucket = 0
	}
	for n := 1; n < len(v); n++ {
		if v[n].idom != v[n].semi {
			v[n].idom = v[v[n].idom].idom
		}
	}
}
