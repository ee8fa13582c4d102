package dump

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// randomGraph returns blocks in which each is reached from an earlier one, with
// back edges to any that leads to it.
func randomGraph(r *rand.Rand) []block {
	blocks, parents := make([]block, 1+r.IntN(30)), []int{0}
	link := func(from, to int) { blocks[from].Succs = append(blocks[from].Succs, edge{To: fmt.Sprint("b", to)}) }
	for n := range blocks {
		blocks[n].Name = fmt.Sprint("b", n)
		for range r.IntN(4) {
			blocks[n].Instrs = append(blocks[n].Instrs, instr{Text: strings.Repeat("é x"[:2+r.IntN(3)], r.IntN(90))})
		}
		if n > 0 {
			parents = append(parents, r.IntN(n))
			link(parents[n], n)
			link(r.IntN(n), n)
			link(n, []int{n, parents[n], parents[parents[n]]}[r.IntN(3)])
		}
	}
	return blocks
}

func TestBoxesNeitherOverlapNorLeaveTheDrawing(t *testing.T) {
	for seed := range uint64(200) {
		d := draw(randomGraph(rand.New(rand.NewPCG(seed, 0))), func(instr) line { return line{} })
		for n, a := range d.Boxes {
			if a.X < 0 || a.X+a.Width > d.Width || a.Y+a.Height > d.Height {
				t.Fatalf("seed %d: %s is outside", seed, a.Name)
			}
			for _, b := range d.Boxes[:n] {
				if a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height {
					t.Fatalf("seed %d: %s overlaps %s", seed, a.Name, b.Name)
				}
			}
		}
	}
}
