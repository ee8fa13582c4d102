package bench

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// captured compiles two units under the flags, into the file "capture".
func captured(t *testing.T, d *testenv.Dir, flags string) *testenv.Dir {
	t.Helper()
	for _, name := range []string{"a.c", "lib/b.c"} {
		d.Write(name, testenv.ReadFile(t, "testdata/played.c"))
	}
	d.Gimbal(slices.Concat(strings.Fields("run --capture capture "+flags), []string{"--", testenv.GCC(t).CC, "-O1", "-c", "a.c", "lib/b.c"})...).OK()
	return d
}

// elsewhere moves a capture to a directory that has neither its sources nor a compiler.
func elsewhere(t *testing.T, from *testenv.Dir) *testenv.Dir {
	t.Helper()
	d := testenv.NewDir(t, map[string]string{"capture": from.Read("capture")})
	d.Env = []string{"PATH=" + d.Path, "GIMBAL_CACHE=" + d.Join("cache")}
	if err := os.RemoveAll(from.Path); err != nil {
		t.Fatal(err)
	}
	return d
}

// Between them these look, rewrite, ask, bring a runtime, take a unit, gather, filter and run late.
const everySortOfPass = "--pass stats --pass forbid-calls,names=strcpy,in=lib --pass lower-switch,all=true --pass licm,all=true --pass arg-usage " +
	"--pass loop-checks --pass promote-args,all=true --pass callgraph --pass split-critical-edges,at=late --only pick --only scale"

func TestSeededCampaignOnACapture(t *testing.T) {
	t.Parallel()
	d := elsewhere(t, captured(t, testenv.NewDir(t, nil), everySortOfPass))
	file, err := capture.Open(d.Join("capture"), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if unit, err := file.Unit(1); err != nil || len(unit.Exchanges) == 0 || len(unit.Runtimes) != 1 || string(unit.Path) != "lib/b.c" {
		t.Fatalf("want lib/b.c with questions and a runtime: %v, %v", unit, err)
	}

	r := runBench(t, d, "chaos", "--capture capture --seed 7 --mixed 500").Chaos
	mixed := r.Rows[len(r.Rows)-1]
	if len(r.Rows) != len(fault.All())+1 || len(mixed.Kinds) != len(fault.All()) || mixed.Injected < 500 || mixed.Memory.End == 0 {
		t.Errorf("want each kind, then 500 mixed faults in one engine: %+v", r.Rows)
	}
	sum := 0
	for _, kind := range mixed.Kinds {
		if sum += kind.Injected; kind.Injected == 0 || kind.Recovered != kind.Injected {
			t.Errorf("%+v", kind)
		}
	}
	if sum != mixed.Injected || !strings.Contains(d.Read("out.html"), "The whole campaign") {
		t.Errorf("the kinds sum to %d of %d, or the page has no timeline", sum, mixed.Injected)
	}
	if left := d.Files("*.dot"); len(left) > 0 {
		t.Errorf("a play has run a whole-build step: %v", left)
	}
	if entries, _ := os.ReadDir(d.Join("cache")); slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.IsDir() && entry.Name() != "answers" }) {
		t.Errorf("a play has left more than its log and the checksum of gimbal in the cache: %v", entries)
	}
}

func TestAMillionHasAThousandOfEachKind(t *testing.T) {
	_, specs := (&playedCapture{}).rates(2000, 1e6)
	injector, counts := fault.NewInjector(specs, 1, false), map[string]int{}
	// A tenth of it is enough to show the shares, for each of the three costs.
	for round, hits := uint64(0), 0; hits < 1e5; round++ {
		if hit := injector.Roll(fault.Attempt{Round: round}); hit != nil {
			counts[hit.Name()]++
			hits++
		}
	}
	for _, spec := range specs {
		if n := counts[spec.Name()]; n < 100 || costsRestart(spec) && n > 200 {
			t.Errorf("%s comes %d times in 100,000", spec.Name(), n)
		}
	}
}

func TestLatencyOfACapture(t *testing.T) {
	t.Parallel()
	d := elsewhere(t, captured(t, testenv.NewDir(t, nil), everySortOfPass))
	r := runBench(t, d, "latency", "--capture capture --duration 40ms --clients 1,4 --rate 500").Latency
	const targets = 5
	if len(r.BySize) < targets || len(r.ByClients) != 2*targets || len(r.FixedRate) != 2*targets || len(r.Hops) != 2 {
		t.Errorf("rows are missing: %+v", r)
	}
	checkHistograms(t, r)
}

func TestACaptureForOtherPassesIsRefused(t *testing.T) {
	t.Parallel()
	d := captured(t, testenv.NewDir(t, nil), "--pass forbid-calls,names=strcpy,in=lib")
	for flags, want := range map[string]string{
		"chaos --pass stats":                                    "made with forbid-calls, not with stats",
		"latency --pass forbid-calls,names=gets,in=lib":         "forbid-calls had names=strcpy, not names=gets",
		"chaos --pass forbid-calls,names=strcpy,in=lib,at=late": "ran at early, not at late",
		"chaos --pass forbid-calls,names=strcpy":                `had in="lib"`,
	} {
		d.Gimbal(strings.Fields("bench "+flags+" --capture capture")...).Fails().Says("the capture is for other passes", want)
	}
}

func TestOtherRepliesAreNotBlamedOnAFault(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	server := testenv.Build(t, "./bench/testdata/unsteady")
	d.Env = []string{"LUCK=x"}
	captured(t, d, "--pass "+server)
	d.Gimbal("bench", "chaos", "--capture", "capture").Fails().Says("not a built-in pass")

	d.Env = nil
	d.Gimbal("bench", "chaos", "--capture", "capture", "--pass", server).Fails().Says("not deterministic", `a.c: in '`, `the counter "luck" is`, "--twice")
	d.Gimbal("bench", "latency", "--capture", "capture", "--pass", server, "--duration", "4ms").Fails().Says(`the counter "luck" is`)
	d.Gimbal("bench", "chaos", "--pass", server, "--clean", "true", "--", testenv.GCC(t).CC, "-c", "a.c").Fails().
		Says("not deterministic", `the counter "luck" of unsteady is`, "--twice")

	d.Env = []string{"LUCK=xx"}
	d.Write("rebuilt", "#!/bin/sh\nexec "+server+"\n")
	if err := os.Chmod(d.Join("rebuilt"), 0o755); err != nil {
		t.Fatal(err)
	}
	d.Gimbal("bench", "chaos", "--capture", "capture", "--pass", "./rebuilt").Fails().Says("the passes have changed", "is 2 where the capture has 1")
}

func TestWhatCannotBePlayedIsNotCaptured(t *testing.T) {
	t.Parallel()
	d := captured(t, testenv.NewDir(t, map[string]string{"bad.c": "int f(void) { return x; }"}), "--pass stats")
	before := d.Read("capture")
	for args, want := range map[string]string{
		"run --pass pin:./server -- true":   "cannot go with a PIN server",
		"run --pass stats --distcc -- true": "cannot go with --distcc",
		"run -- true":                       "needs a --pass",
		"serve --pass stats --socket s":     "needs 'gimbal run'",
	} {
		d.Gimbal(slices.Insert(strings.Fields(args), 1, "--capture", "capture")...).Fails().Says(want)
	}
	run := []string{"run", "--pass", "stats", "--capture", "capture", "--", testenv.GCC(t).CC, "-c", "bad.c"}
	if d.Gimbal(run...).Fails().Says("the capture is not written"); d.Read("capture") != before {
		t.Error("a run without a unit has replaced the last capture")
	}
	d.Gimbal(append(run, "a.c")...).Fails().Says("the capture leaves out 1 unit")
	d.Gimbal("run", "--pass", "arg-usage", "--max-findings", "1", "--on-failure", "skip", "--capture", "capture", "--", testenv.GCC(t).CC, "-c", "a.c").
		OK().Says("the capture is not written")
}
