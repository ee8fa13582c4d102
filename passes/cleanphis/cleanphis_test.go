package cleanphis_test

import (
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/cleanphis"
)

func tangled(fn *ir.Func) bool {
	for phi := range fn.InstrsOf(ir.Phi) {
		for _, arg := range phi.Args() {
			if arg.Def() != phi && slices.Contains(phi.Block().Phis(), arg.Def()) {
				return true
			}
		}
	}
	return false
}

// Phis come to read each other only once GCC has propagated copies.
func TestNoPhiReadsAnother(t *testing.T) {
	for _, at := range []string{"after:copyprop#1", "late"} {
		t.Run(at, func(t *testing.T) {
			t.Parallel()
			cfg := testenv.Passtest(t, testenv.GCC(t), "-O2")
			cfg.Options = "at=" + at
			r := cfg.Run(t, cleanphis.Pass, "testdata/phis.c")
			if got := r.Changed(); !slices.Equal(got, []string{"fibonacci", "swap"}) {
				t.Errorf("changed %v", got)
			}
			for _, fn := range r.Funcs {
				if tangled(fn.After) || tangled(fn.Before) != fn.Changed {
					t.Errorf("before:\n%v\nafter:\n%v", fn.Before, fn.After)
				}
			}
		})
	}
}

func TestResolverIsDeclined(t *testing.T) {
	cfg := testenv.Passtest(t, testenv.GCC(t), "-O2")
	cfg.Options = "at=late"
	r := cfg.Run(t, cleanphis.Pass, "testdata/resolver.c")
	if fn := r.Func("resolve"); fn.Changed || !tangled(fn.Before) || r.Counters["declined: ifunc resolver"] != 1 {
		t.Errorf("counted %v for\n%v", r.Counters, fn.After)
	}
}
