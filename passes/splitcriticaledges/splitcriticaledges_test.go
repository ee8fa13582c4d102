package splitcriticaledges_test

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/splitcriticaledges"
)

func criticalEdges(fn *ir.Func) (splittable, fixed int) {
	for _, b := range fn.Blocks() {
		for _, edge := range b.Succs() {
			switch {
			case !edge.IsCritical():
			case edge.IsFixed():
				fixed++
			default:
				splittable++
			}
		}
	}
	return splittable, fixed
}

func TestOnlyFixedEdgesStayCritical(t *testing.T) {
	// When optimising, GCC has itself split them all by "late".
	for at, level := range map[string]string{"early": "-O2", "late": "-O0"} {
		t.Run(at, func(t *testing.T) {
			t.Parallel()
			cfg := testenv.Passtest(t, testenv.GCC(t), level)
			cfg.Options = "at=" + at
			r := cfg.Run(t, splitcriticaledges.Pass, "testdata/edges.c")
			split := 0
			for _, fn := range r.Funcs {
				before, _ := criticalEdges(fn.Before)
				if after, _ := criticalEdges(fn.After); after != 0 || fn.Changed != (before > 0) {
					t.Errorf("had %d critical edges, has %d, changed: %v\n%v", before, after, fn.Changed, fn.After)
				}
				split += before
			}
			if !r.Func("skips").Changed || r.Func("straight").Changed || r.Counters["edges split"] != split {
				t.Errorf("changed %v and counted %v, for %d edges", r.Changed(), r.Counters, split)
			}
			if _, fixed := criticalEdges(r.Func("jumps").After); fixed == 0 || r.Counters["declined: label edge"] != fixed {
				t.Errorf("the asm goto's edge was not declined: %v\n%v", r.Counters, r.Func("jumps").After)
			}
		})
	}
}
