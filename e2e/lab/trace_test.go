package lab

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

type event struct {
	Name, Cat, Ph string
	TS, Dur       float64
	PID, TID      int
	ID2           struct{ Local int }
	Args          struct {
		Name, Request, Unit, Function, Pass, Fault, Outcome, Cause string
		Attempt                                                    int
	}
	track string // group/name
}

func nanos(micros float64) int64 { return int64(math.Round(micros * 1e3)) }

// readTrace returns the events in the order of time, once they meet what viewers require.
func readTrace(t *testing.T, dir *testenv.Dir) (events []event) {
	dir.ReadJSON("trace.json", &events)
	groups, tracks := map[int]string{}, map[int]string{}
	events = slices.DeleteFunc(events, func(e event) bool {
		switch e.Name {
		case "process_name":
			groups[e.PID] = e.Args.Name
		case "thread_name":
			tracks[e.TID] = e.Args.Name
		}
		return e.Ph == "M"
	})
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.TS, b.TS), cmp.Compare(b.Dur, a.Dur)) })
	open, ends := map[int]bool{}, map[int][]int64{}
	for i, e := range events {
		if events[i].track = groups[e.PID] + "/" + tracks[e.TID]; groups[e.PID] == "" || tracks[e.TID] == "" || e.TS < 0 || e.Dur < 0 {
			t.Errorf("%+v has no track, or no time", e)
		}
		switch e.Ph {
		case "b":
			open[e.ID2.Local] = true
		case "e":
			delete(open, e.ID2.Local)
		case "X":
			outer, end := slices.DeleteFunc(ends[e.TID], func(end int64) bool { return end <= nanos(e.TS) }), nanos(e.TS)+nanos(e.Dur)
			if len(outer) > 0 && end > slices.Min(outer) {
				t.Errorf("%+v does not nest", e)
			}
			ends[e.TID] = append(outer, end)
		}
	}
	testenv.Equal(t, "spans that do not end", len(open), 0)
	return events
}

// story lists what happened to the one request on a function, without the spans of faults.
func story(t *testing.T, events []event, function string) string {
	var names []string
	requests := map[string]bool{}
	for _, e := range events {
		if e.Args.Function == function && e.track != "faults/recoveries" {
			names, requests[e.Args.Request] = append(names, strings.TrimSpace(e.Name+" "+e.Args.Fault+e.Args.Outcome)), true
		}
	}
	if len(requests) != 1 || requests[""] {
		t.Errorf("%s has the request ids %v", function, requests)
	}
	return strings.Join(names, ", ")
}

func TestTraceTellsEachRequestsStory(t *testing.T) {
	dir := project(t, map[string]string{"src/a.c": source("plain", "crashes", "hangs", "botched", "panics")})
	run(dir, "--trace trace.json --pass identity,at=late --timeout 1s --fault crash,function=crashes,attempt=1 --fault hang,function=hangs,attempt=1 "+
		"--fault bad-patch,function=botched,attempt=1 --fault panic,actor=unit,function=panics").OK()
	events := readTrace(t, dir)
	for function, want := range map[string]string{
		"plain":   "queue, attempt, verify, reply",
		"crashes": "queue, attempt failed, fault crash, retry, attempt, verify, reply",
		"hangs":   "queue, attempt failed, fault hang, timeout, retry, attempt, verify, reply",
		"botched": "queue, attempt, fault bad-patch, verify failed, retry, attempt, verify, reply",
		"panics":  "queue, attempt, fault panic:unit, verify, reply",
	} {
		testenv.Equal(t, function, story(t, events, function), want)
	}
	counts := map[string]int{}
	for _, e := range events {
		if e.Ph != "e" {
			counts[strings.TrimRight(e.track, " 0123456789")+": "+e.Name]++
		}
	}
	for what, want := range map[string]int{
		"src/a.c/unit: unit": 1, "src/a.c/unit: queue": 5, "src/a.c/unit: actor restart": 1, "src/a.c/unit: Done": 6,
		"workers/worker: attempt": 8, "actors/handlers: Submit": 5, "faults/recoveries: hang": 1, "faults/recoveries: panic:unit": 1,
		"servers/server of the built-in passes: start": 3, "servers/server of the built-in passes: up": 3, "servers/server of the built-in passes: restart": 2,
	} {
		if counts[what] != want {
			t.Errorf("%d of %q, want %d, among %q", counts[what], what, want, slices.Sorted(maps.Keys(counts)))
		}
	}
}

func TestTraceOfABusyBuildHasEveryRequest(t *testing.T) {
	sources := map[string]string{}
	for _, unit := range []string{"a", "b", "c", "d"} {
		for _, function := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
			sources[unit+".c"] += source(unit+function+"1", unit+function+"2")
		}
	}
	dir := project(t, sources)
	for _, flags := range []string{"", "--twice --seed 1 --retries 9 --fault crash --fault garbage --fault torn-frame --fault panic,actor=handlers"} {
		run(dir, "--trace trace.json --pass identity --pass stats --pass callgraph "+flags).OK()
		verified := map[string]int{}
		for _, e := range readTrace(t, dir) {
			if e.Name == "verify" && e.Args.Outcome == "" {
				verified[e.Args.Pass]++
			}
		}
		testenv.Equal(t, "verified replies", verified, map[string]int{"identity": 208, "stats": 208, "callgraph": 4 + 1})
	}
}

func TestOnlyARunThatStartsReplacesTheTrace(t *testing.T) {
	dir := project(t, map[string]string{"trace.json": "old", "gimbal.toml": `trace = "trace.json"`})
	run(dir, "--pass nonesuch").Fails()
	dir.Gimbal("passes", testenv.Self(t)).OK()
	testenv.Equal(t, "the files", dir.Files("*trace*"), map[string]string{"trace.json": "old"})
	run(dir, "--pass stats --trace nowhere/trace.json").Fails().Says("cannot write the trace")
}
