package bench

import (
	"context"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// These tests check what the benchmarks count and say, never how long anything takes.

func runBench(t *testing.T, d *testenv.Dir, name, flags string, command ...string) (r Result) {
	t.Helper()
	args := append([]string{"bench", name, "--cc", testenv.GCC(t).CC, "--json", "out.json", "--html", "out.html"}, strings.Fields(flags)...)
	table := d.Gimbal(append(args, command...)...).OK().Quiet().Stdout
	d.ReadJSON("out.json", &r)
	page := d.Read("out.html")
	for _, s := range r.sections() {
		if !strings.Contains(table, s.Title) || !strings.Contains(page, s.Title) {
			t.Errorf("the table or the page lacks %q", s.Title)
		}
	}
	if !strings.Contains(page, "<polyline") || strings.Contains(page, "NaN") || strings.Contains(page, "<script") {
		t.Errorf("want a page with plots and no script:\n%s", page)
	}
	return r
}

func smallBuild(t *testing.T, units, functions int) *testenv.Dir {
	t.Helper()
	d := testenv.NewDir(t, nil)
	if _, err := workload.Switches(workload.Options{Dir: d.Path, CC: testenv.GCC(t).CC, Flags: []string{"-fchecking"}}, units, functions); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestBuildVariantsSeeTheSameFunctions(t *testing.T) {
	t.Parallel()
	d := smallBuild(t, 3, 5)
	d.Write("vendor/prebuilt.o", "kept")
	r := runBench(t, d, "build", "--rounds 2", "--", "make", "X=<script>")
	if d.Read("vendor/prebuilt.o") != "kept" {
		t.Error("an object from before the benchmark was changed")
	}
	variants := r.Builds[0].Variants
	if len(variants) != 5 {
		t.Fatalf("want plain GCC, the plugin and three gimbals: %+v", variants)
	}
	for _, c := range variants[1:] {
		if c.Functions != 15 || len(c.Runs) != 2 || c.CPU == nil || c.Wall.Low > c.Wall.Mean || c.Wall.Mean > c.Wall.High {
			t.Errorf("%+v", c)
		}
	}
	for _, c := range variants[2:] {
		run := c.Runs[0]
		if own := run.Share; own.Shim <= 0 || own.Servers <= 0 || own.Waited <= 0 || own.Outside <= 0 || own.Outside >= run.Wall ||
			run.EngineCPU+own.Servers+own.Shim >= run.CPU {
			t.Errorf("%s: the parts %+v do not fit the whole, %+v", c.Name, own, run)
		}
	}
}

func TestRoundsGoOnUntilTheyArePrecise(t *testing.T) {
	for within, want := range map[float64]int{0: 3, 50: manyPairs, 2: 24} {
		calls := 0
		steady := variant{"steady", func(context.Context, workload.Build) (usage, int, error) { return usage{Wall: 100}, 0, nil }}
		unsteady := variant{"unsteady", func(context.Context, workload.Build) (usage, int, error) {
			calls++
			return usage{Wall: time.Duration(100 + 6*(calls%2))}, 0, nil
		}}
		b := Build{Rounds: 3, Within: within, Limit: time.Hour}
		if _, err := b.runRounds(t.Context(), &harness{Setup: Setup{Progress: io.Discard}}, workload.Build{}, []variant{steady, unsteady}); err != nil || calls != want {
			t.Errorf("within %v%%: %d rounds, want %d: %v", within, calls, want, err)
		}
	}
}

func TestWhatCannotBeMeasuredIsRefused(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"build -- true":                     "give --clean",
		"build -- false":                    "exit status 1",
		"build --workload stbb":             "stb",
		"build --rounds 0":                  "--rounds",
		"build --within -1":                 "--within",
		"latency --clients 0":               "--clients",
		"latency --pass statz":              "stats",
		"chaos --fault crush":               "crash",
		"chaos --workload switches,stb":     "one workload",
		"chaos --once":                      "needs a --fault",
		"chaos --capture x -- make":         "cannot go with a COMMAND",
		"chaos --capture Makefile":          "cannot play Makefile: it is not a capture",
		"latency --capture none":            "cannot play none: no such file",
		"records --parts noop":              "no-op",
		"records --units 0":                 "--units",
		"records --parts strict -- make":    "only the part clean",
		"scale --units -1 --statements 10":  "--units",
		"scale --shapes chian":              "chain",
		"scale --shapes chain=x":            "a number",
		"scale --shapes chain --pass statz": "stats",
	} {
		smallBuild(t, 1, 1).Gimbal(strings.Fields("bench " + args)...).Fails().Says(want)
	}
}

func TestLatencyHasEveryRow(t *testing.T) {
	t.Parallel()
	r := runBench(t, testenv.NewDir(t, nil), "latency", "--duration 40ms --statements 5,2000 --clients 1,16 --rate 500 --pass stats").Latency
	const targets = 6
	for _, rows := range [][]latencyRow{r.BySize, r.ByClients, r.FixedRate} {
		if len(rows) != 2*targets {
			t.Fatalf("%d rows, want %d", len(rows), 2*targets)
		}
		if rows[2].Floor != rows[0].P50 || rows[3].Floor != rows[0].P50+rows[1].P50 {
			t.Errorf("wrong floors: %+v", rows)
		}
	}
	for _, row := range r.FixedRate {
		if row.Requests != 20 {
			t.Errorf("500 a second for 40 ms is 20 requests: %+v", row)
		}
	}
	if len(r.Hops) != 3 || len(r.Hops[0].Hops) == 0 {
		t.Errorf("want hops for each engine: %+v", r.Hops)
	}
	checkHistograms(t, r)
}

// checkHistograms reads the log back, and compares it with each row and its buckets.
func checkHistograms(t *testing.T, r *latencyResult) {
	t.Helper()
	logged := map[string]*hdrhistogram.Histogram{}
	for log := hdrhistogram.NewHistogramLogReader(strings.NewReader(r.Log)); ; {
		h, err := log.NextIntervalHistogram()
		if err != nil {
			t.Fatal(err)
		} else if h == nil {
			break
		}
		logged[h.Tag()] = h
	}
	rows := slices.Concat(r.BySize, r.ByClients, r.FixedRate)
	for _, hops := range r.Hops {
		rows = append(rows, hops.Whole)
	}
	if len(logged) != len(rows) {
		t.Fatalf("the log has %d histograms for %d rows", len(logged), len(rows))
	}
	for _, row := range rows {
		listed := newSamples().latency
		for i, value := range row.Histogram.Values {
			_ = listed.RecordValues(value, row.Histogram.Counts[i])
		}
		h := logged[row.Histogram.Tag]
		if !h.Equals(listed) || h.TotalCount() != row.Requests || h.ValueAtQuantile(99) != int64(row.P99) {
			t.Errorf("%s: the log, the buckets and the row disagree", row.Histogram.Tag)
		}
	}
}

func TestScaleHasEveryPoint(t *testing.T) {
	t.Parallel()
	r := runBench(t, testenv.NewDir(t, nil), "scale", "--units 2,4 --functions 5,50 --statements 100,1000 --rounds 1").Scale
	points := slices.Concat(r.Units, r.Functions, r.Statements)
	for i, size := range []int{2, 4, 5, 50, 100, 1000} {
		if p := points[i]; p.Size != size || p.CPU == 0 || p.PeakRSS == 0 {
			t.Errorf("%+v, want the costs of size %d", p, size)
		}
	}
}

func TestSeededCampaignDoesNoHarm(t *testing.T) {
	t.Parallel()
	r := runBench(t, smallBuild(t, 4, 15), "chaos", "--seed 7 --mixed 100 --timeout 2s -- make -j8").Chaos
	if len(r.Rows) != len(fault.All())+1 || r.Rows[len(r.Rows)-1].Injected < 100 {
		t.Errorf("want each kind, then 100 mixed faults: %+v", r.Rows)
	}
	for _, row := range r.Rows {
		if row.Injected == 0 || row.Recovered != row.Injected || row.harmed() {
			t.Errorf("%+v", row)
		}
	}
}

// stalling answers at once, but for one long wait.
type stalling struct{ stall time.Duration }

func (s *stalling) close() error { return nil }

func (s *stalling) roundTrip() error {
	time.Sleep(s.stall)
	s.stall = 0
	return nil
}

func TestAStallWeighsOnEveryRequestItHeldUp(t *testing.T) {
	const stall, gap = 30 * time.Millisecond, time.Millisecond
	start := time.Now()
	waits, _, err := fixedRate(&stalling{stall}, start, gap, start.Add(40*gap))
	if err != nil || len(waits) != 40 {
		t.Fatalf("%d waits, %v", len(waits), err)
	}
	for i, trip := range waits {
		if least := stall - time.Duration(i)*gap; trip.wait < least {
			t.Errorf("request %d waited %v, want at least %v", i, trip.wait, least)
		}
	}
}

func TestRatioOfPairedRuns(t *testing.T) {
	wall := func(u usage) float64 { return float64(u.Wall) }
	baseline := []usage{{Wall: 100}, {Wall: 200}, {Wall: 400}}
	// The logarithms are 0, ln 2 and 2 ln 2: their mean and deviation are both ln 2.
	r := compare([]usage{{Wall: 100}, {Wall: 400}, {Wall: 1600}}, baseline, wall)
	spread := math.Pow(2, 4.303/math.Sqrt(3))
	if math.Abs(r.Mean-2)+math.Abs(r.Low-2/spread)+math.Abs(r.High-2*spread) > 1e-9 {
		t.Errorf("got %v", r)
	}
	// Of the logarithms -90, 1 to 8 and 90, the mean leaves out two at each end. As 2, 2, 2, 3 ... 7, 7, 7, their squared deviations are 42.5.
	var many, ones []usage
	for _, x := range []float64{90, 1, 2, 3, 4, 5, 6, 7, 8, -90} {
		many, ones = append(many, usage{Wall: time.Duration(1e12 * math.Exp(x/100))}), append(ones, usage{Wall: 1e12})
	}
	if r := compare(many, ones, wall); math.Abs(r.Mean-math.Exp(0.045))+math.Abs(r.High/r.Mean-math.Exp(2.571*math.Sqrt(42.5/30)/100)) > 1e-9 {
		t.Errorf("got %v for ten pairs", r)
	}
	if r := compare(make([]usage, 3), baseline, wall); r != nil {
		t.Errorf("got %v for what was not measured", r)
	}
	if got := median([]usage{{Wall: 30}, {Wall: 10}}, func(u usage) time.Duration { return u.Wall }); got != 20 {
		t.Errorf("the median of 10 and 30 is %d", got)
	}
	for freedom, want := range map[int]float64{6: 2.447, 9: 2.262, 30: 2.042} {
		if got := studentT(freedom); math.Abs(got-want) > 0.005 {
			t.Errorf("t for %d degrees of freedom is %.3f, want %.3f", freedom, got, want)
		}
	}
}

// Many machines count no instructions, but a software event is inherited alike.
func TestEventsOfGrandchildrenCount(t *testing.T) {
	// Ask the kernel, since a count of 0 could as well be a bug in countEvents.
	probe, err := unix.PerfEventOpen(&unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_TASK_CLOCK, Bits: unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		testenv.Skip(t, testenv.NoPerfEvents)
	}
	_ = unix.Close(probe)

	cmd := exec.Command("sh", "-c", `sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done'; true`)
	counted := countEvents(unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_TASK_CLOCK, func() {
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
	})
	if used := cmd.ProcessState.UserTime(); counted == 0 || time.Duration(counted) < used/2 {
		t.Errorf("counted %v of %v", time.Duration(counted), used)
	}
}
