package looptest

import (
	"fmt"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/internal/testenv/generator"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/interchangeloops"
	"github.com/gimbal-gcc/gimbal/passes/licm"
	"github.com/gimbal-gcc/gimbal/passes/splitloops"
)

type trial struct {
	pass      *pass.Pass
	at        string
	flags     []string
	before    []string // passes
	functions int
}

func trials() []trial {
	return []trial{
		{interchangeloops.Pass, "early", []string{"-O0"}, nil, 250},
		{licm.Pass, "early", []string{"-O0", "-g"}, nil, 60},
		{splitloops.Pass, "early", []string{"-O2", "-g"}, []string{"interchange-loops", "licm"}, 25},
		{splitloops.Pass, "late", []string{"-O3"}, []string{"interchange-loops,at=late", "licm,at=late"}, 15},
		{licm.Pass, "before:pre", []string{"-O2", "-fwrapv"}, []string{"split-loops"}, 20},
	}
}

func testRandomNests(t *testing.T, from, to uint64) {
	for seed := from; seed < to; seed++ {
		trial := trials()[seed%uint64(len(trials()))]
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			config := testenv.Passtest(t, testenv.GCC(t), append(trial.flags, "-w")...)
			config.Options = "all=true,at=" + trial.at
			for _, name := range trial.before {
				config.Args = append(config.Args, "--pass", name+",all=true")
			}
			dir := testenv.NewDir(t, map[string]string{"nests.c": generator.Nests(seed, trial.functions)})
			changed := len(config.Run(t, trial.pass, dir.Join("nests.c")).Changed())
			t.Logf("%s changed %d of %d functions", trial.pass.Name, changed, trial.functions)
			if changed < trial.functions/10 {
				t.Error("that is too few to show much")
			}
		})
	}
}

func TestRandomNests(t *testing.T) { testRandomNests(t, 0, 5) }

func TestManyRandomNests(t *testing.T) {
	testenv.Long(t)
	testRandomNests(t, 5, 80)
}
