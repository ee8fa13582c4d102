package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes"
)

// A new pass with a required option fails here until builtInPasses gives it a value.
func TestEveryBuiltInPassRunsOnEveryShape(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	args := []string{"run", "--report", "report.json"}
	for _, pass := range builtInPasses() {
		args = append(args, "--pass", pass)
	}
	args = slices.Concat(args, []string{"--", testenv.GCC(t).CC, "-c", "-fchecking", laterToo}, strings.Fields(GrowthCFlags))
	for _, shape := range workload.Shapes() {
		d.Write(shape.Name+".c", shape.Source(3))
		args = append(args, shape.Name+".c")
		if factor := len(shape.Source(2000)) / len(shape.Source(200)); factor < 9 || factor > 11 {
			t.Errorf("ten times the size makes %s %d times as long", shape.Name, factor)
		}
	}
	d.Gimbal(args...).OK()
	r := d.Report()
	for _, p := range passes.All() {
		if !slices.ContainsFunc(r.Passes, func(ran report.Pass) bool { return ran.Name == p.Name && ran.Functions > 0 }) {
			t.Errorf("the benchmark leaves out %s", p.Name)
		}
	}
}

func TestGrowthHasTheChosenRows(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	d.Gimbal("bench", "scale", "--cc", testenv.GCC(t).CC, "--json", "out.json", "--rounds", "1",
		"--pass", "forbid-calls,names=g", "--shapes", "calls=3").OK().Prints("The worst shape of each pass")
	var r Result
	d.ReadJSON("out.json", &r)
	if rows := r.Scale.Passes; len(r.Scale.Units) > 0 || len(rows) != 1 || rows[0].Findings != 30 || rows[0].Small == 0 || rows[0].Large == 0 {
		t.Errorf("want one row, with the findings of 30 calls: %+v", r.Scale)
	}
}

func TestWorstShapeIsNamed(t *testing.T) {
	const ms = time.Millisecond
	worst := growthSections([]growthRow{
		{Pass: "a", Shape: "x", Small: 10 * ms, Large: 120 * ms}, {Pass: "a", Shape: "y", Small: 10 * ms, Large: 130 * ms},
		{Pass: "a", Shape: "too quick", Small: ms / 10, Large: 5 * ms},
		{Pass: "b", Shape: "x", Failure: "timed out"}, {Pass: "b", Shape: "y", Small: 10 * ms, Large: 50 * ms},
	})[1].Rows
	if want := [][]string{{"a", "y", "13.00x", "y"}, {"b", "x", "-", "x"}}; !slices.EqualFunc(worst, want, slices.Equal) {
		t.Errorf("got %q, want %q", worst, want)
	}
}
