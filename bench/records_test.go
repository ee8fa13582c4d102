package bench

import (
	"io"
	"math"
	"testing"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func smallTree(t *testing.T) (*testenv.Dir, workload.Build) {
	t.Helper()
	testenv.Need(t, "ninja")
	d := testenv.NewDir(t, nil)
	build, err := workload.Tree(workload.Options{Dir: d.Path, CC: testenv.GCC(t).CC, Jobs: 1}, 2, workload.OneLine)
	if err != nil {
		t.Fatal(err)
	}
	return d, build
}

func TestRecordsTimeTheLinksOfOwnCommand(t *testing.T) {
	t.Parallel()
	d, _ := smallTree(t)
	r := runBench(t, d, "records", "--rounds 1 --pass callgraph -- ninja").Records
	if len(r.Clean) != 1 || r.Clean[0].Added == nil || r.NoOp != nil || r.Strict != nil {
		t.Fatalf("want only the clean build: %+v", r)
	}
	without, with := r.Clean[0].Variants[0].Runs[0], r.Clean[0].Variants[1].Runs[0]
	if without.EngineCPU == 0 || without.Links != 0 || with.EngineCPU == 0 || with.Links != 1 || with.LinkCPU == 0 {
		t.Errorf("without records %+v, and with them %+v", without, with)
	}
}

func TestRecordsHaveEachTreeAndStrict(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ninja")
	r := runBench(t, testenv.NewDir(t, nil), "records", "--parts no-op,strict --units 1,3 --strict-units 2 --rounds 1").Records
	for i, units := range []int{1, 3} {
		if tree := r.NoOp.Trees[i]; tree.Units != units || len(tree.Ninja) != 1 || tree.WallShare == 0 || (tree.WallGrowth != nil) != (i > 0) {
			t.Errorf("%+v, want the costs of %d units", tree, units)
		}
	}
	if strict := r.Strict.Variants[1]; strict.Name != "gimbal --pass stats --strict" || strict.Functions != 2 || strict.Wall == nil {
		t.Errorf("%+v", strict)
	}
}

func TestARunThatCompilesIsNoNoOp(t *testing.T) {
	t.Parallel()
	_, build := smallTree(t)
	h := &harness{Setup: Setup{Gimbal: testenv.Binary(t), Progress: io.Discard}, dir: t.TempDir(), env: []string{"GIMBAL_CACHE=" + testenv.Cache()}}
	_, _, err := checkedVariant(h, []string{"--pass", "stats", "--tree", "."}, 2, report.Reused).run(t.Context(), build)
	if err == nil {
		t.Fatal("a clean build passed for a no-op")
	}
	testenv.Contains(t, err.Error(), "2 compiled, 0 reused")
}

func TestAddedCPUIgnoresTheCompilers(t *testing.T) {
	r := addedCPU([]usage{{CPU: 1200, EngineCPU: 13, LinkCPU: 2}}, []usage{{CPU: 1000, EngineCPU: 10}})
	if math.Abs(r.Mean-1.005) > 1e-9 || r.excess() != "+0.50%" {
		t.Errorf("got %v, or %s", r, r.excess())
	}
}
