package signature

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// SearchLimit is how many blocks or uses are looked at to answer one question about one
// parameter or call. Beyond it the answer is the careful one, so that time stays linear.
const SearchLimit = 64

// Reachable returns some blocks and all that they lead to. It stops once it has more than limit.
func Reachable(limit int, from ...*ir.Block) map[*ir.Block]bool {
	reached := map[*ir.Block]bool{}
	for work := slices.Clone(from); len(work) > 0 && len(reached) <= limit; work = work[1:] {
		if b := work[0]; !reached[b] {
			reached[b] = true
			for _, edge := range b.Succs() {
				work = append(work, edge.To())
			}
		}
	}
	return reached
}

// Following returns the instructions that may run after one that is picked.
func Following(fn *ir.Func, picked func(*ir.Instr) bool) map[*ir.Instr]bool {
	var instrs []*ir.Instr
	var next []*ir.Block
	blocks := fn.Blocks()
	for _, b := range blocks {
		if n := slices.IndexFunc(b.Instrs(), picked); n >= 0 {
			instrs = append(instrs, b.Instrs()[n+1:]...)
			for _, edge := range b.Succs() {
				next = append(next, edge.To())
			}
		}
	}
	for b := range Reachable(len(blocks), next...) {
		instrs = append(instrs, b.Instrs()...)
	}
	following := make(map[*ir.Instr]bool, len(instrs))
	for _, i := range instrs {
		following[i] = true
	}
	return following
}
