package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

// randomGotos returns functions with loops of all kinds: irreducible ones, and those with no way out.
func randomGotos(r *rand.Rand, count int) string {
	var text strings.Builder
	for f := range count {
		labels := 2 + r.IntN(9)
		fmt.Fprintf(&text, "int g(void); void f%d(void) {\n", f)
		for n := range labels {
			tail := []string{"", "", "return;", fmt.Sprintf("goto l%d;", r.IntN(labels))}[r.IntN(4)]
			fmt.Fprintf(&text, "l%d: if (g()) goto l%d; g(); %s\n", n, r.IntN(labels), tail)
		}
		text.WriteString("}\n")
	}
	return text.String()
}

// With sets that blocks add to and edges take from, a bit holds just where some path brings it.
func TestSolveAgreesWithASearchOfThePaths(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	d := testenv.NewDir(t, map[string]string{"random.c": randomGotos(r, 100)})
	nothing := &pass.Pass{Name: "nothing", Run: func(*pass.Context, *ir.Func) error { return nil }}
	funcs := testenv.Passtest(t, testenv.GCC(t)).Compile(t, nothing, d.Join("random.c")).Funcs
	testenv.Equal(t, "the functions", len(funcs), 100)
	for _, f := range funcs {
		for _, backward := range []bool{false, true} {
			fn, boundary := f.Before, r.Uint64()
			adds, takes := map[*ir.Block]uint64{}, map[*ir.Edge]uint64{}
			for _, b := range fn.Blocks() {
				adds[b] = r.Uint64() & r.Uint64() & r.Uint64()
				for _, e := range b.Succs() {
					takes[e] = r.Uint64() & r.Uint64()
				}
			}
			got := analysis.Solve(fn, analysis.Problem[uint64]{
				Backward: backward, Boundary: boundary,
				Join:     func(a, b uint64) uint64 { return a | b },
				Equal:    func(a, b uint64) bool { return a == b },
				Transfer: func(b *ir.Block, set uint64) uint64 { return set | adds[b] },
				Edge:     func(e *ir.Edge, set uint64) uint64 { return set &^ takes[e] },
			})
			before, after, in, out, far := got.Start, got.End, (*ir.Block).Preds, (*ir.Block).Succs, (*ir.Edge).To
			if backward {
				before, after, in, out, far = after, before, out, in, (*ir.Edge).From
			}
			want := map[*ir.Block]uint64{}
			var spread func(b *ir.Block, bit uint64)
			spread = func(b *ir.Block, bit uint64) {
				for _, e := range out(b) {
					if takes[e]&bit == 0 && want[far(e)]&bit == 0 {
						want[far(e)] |= bit
						spread(far(e), bit)
					}
				}
			}
			for _, b := range fn.Blocks() {
				if len(in(b)) == 0 {
					want[b] = boundary
				}
				for bit := uint64(1); bit != 0; bit <<= 1 {
					if (adds[b]|want[b])&bit != 0 {
						spread(b, bit)
					}
				}
			}
			for _, b := range fn.Blocks() {
				if before[b] != want[b] || after[b] != want[b]|adds[b] {
					t.Fatalf("backward=%v: %v has %x and %x, want %x first, in\n%v", backward, b, before[b], after[b], want[b], fn)
				}
			}
		}
	}
}

func TestSummarizeFindsAllThatARandomGraphReaches(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		nodes := r.Perm(1 + r.IntN(30))
		calls := make([][]int, len(nodes))
		for range r.IntN(2 * len(nodes)) {
			from := r.IntN(len(nodes))
			calls[from] = append(calls[from], r.IntN(len(nodes)))
		}
		callees := func(n int) []int { return calls[n] }
		got := analysis.Summarize(nodes, callees, func(n int, known map[int]uint64) uint64 {
			set := uint64(1) << n
			for _, callee := range calls[n] {
				set |= known[callee]
			}
			return set
		}, func(a, b uint64) bool { return a == b })
		components := analysis.Components(nodes, callees)
		componentOf := func(n int) int {
			return slices.IndexFunc(components, func(c []int) bool { return slices.Contains(c, n) })
		}
		for _, n := range nodes {
			want := uint64(1) << n
			for queue := []int{n}; len(queue) > 0; queue = queue[1:] {
				for _, callee := range calls[queue[0]] {
					if want&(1<<callee) == 0 {
						want, queue = want|1<<callee, append(queue, callee)
					}
				}
			}
			if got[n] != want {
				t.Fatalf("%d reaches %b, want %b, in %v", n, got[n], want, calls)
			}
			for _, m := range nodes {
				to, back := got[n]&(1<<m) != 0, got[m]&(1<<n) != 0
				if (componentOf(n) == componentOf(m)) != (to && back) || to && componentOf(m) > componentOf(n) {
					t.Fatalf("%v has %d and %d wrong, in %v", components, n, m, calls)
				}
			}
		}
	}
}
