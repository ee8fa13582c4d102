package analysis

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A Problem is a dataflow problem whose facts are of type T. Its functions must not change
// the facts that they are given. They must be monotone, over a lattice of finite height,
// or [Solve] may not end.
type Problem[T any] struct {
	// Backward makes facts flow against the edges.
	Backward bool
	// Boundary holds on entry, or going backward at the end of each block without successors.
	Boundary T
	// Bottom is the fact of a block that nothing has reached: joining it changes nothing.
	Bottom T
	Join   func(a, b T) T
	Equal  func(a, b T) bool
	// Transfer returns what holds after a block, given what holds before. Going backward, it is the reverse.
	Transfer func(b *ir.Block, fact T) T
	// Edge, if set, changes a fact as it crosses an edge: for a branch's condition, or for phis.
	Edge func(e *ir.Edge, fact T) T
}

// A Solution has the facts at the start and the end of each of [ir.Func.Blocks], whichever way they flow.
type Solution[T any] struct{ Start, End map[*ir.Block]T }

// Solve returns the least solution of a problem. It transfers each block at least once,
// so also a loop that has no way out.
func Solve[T any](fn *ir.Func, p Problem[T]) Solution[T] {
	blocks := fn.Blocks()
	in, out := make(map[*ir.Block]T, len(blocks)), make(map[*ir.Block]T, len(blocks))
	solution, sources, targets, far := Solution[T]{in, out}, (*ir.Block).Preds, (*ir.Block).Succs, (*ir.Edge).To
	if p.Backward {
		slices.Reverse(blocks)
		solution, sources, targets, far = Solution[T]{out, in}, targets, sources, (*ir.Edge).From
	}
	stale := make(map[*ir.Block]bool, len(blocks))
	for _, b := range blocks {
		in[b], stale[b] = p.Bottom, true
		if len(sources(b)) == 0 {
			in[b] = p.Boundary
		}
	}
	for len(stale) > 0 {
		for _, b := range blocks {
			if !stale[b] {
				continue
			}
			delete(stale, b)
			out[b] = p.Transfer(b, in[b])
			for _, e := range targets(b) {
				old, reachable := in[far(e)]
				if !reachable {
					continue
				}
				fact := out[b]
				if p.Edge != nil {
					fact = p.Edge(e, fact)
				}
				if fact = p.Join(old, fact); !p.Equal(old, fact) {
					in[far(e)], stale[far(e)] = fact, true
				}
			}
		}
	}
	return solution
}
