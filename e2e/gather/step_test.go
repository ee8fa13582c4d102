package gather

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestFindingsArePrintedCountedAndLogged(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("dubious", "wrong")})
	got := run(t, dir, "", "--sarif out.sarif -- make").
		Says("a.c:1:5: warning: 100% dubious [listing]\na.c:2:5: error: wrong [listing]\ngimbal: note: nowhere [listing]\n")
	testenv.Equal(t, "status", got.Status, 1)
	testenv.Equal(t, "findings", dir.Report().Passes[0].Findings, 3)
	var log struct {
		Runs []struct {
			Results []struct {
				Level     string
				Locations []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	dir.ReadJSON("out.sarif", &log)
	testenv.Equal(t, "SARIF", fmt.Sprint(log.Runs[0].Results), "[{note [{{{} {0}}}]} {warning [{{{a.c} {1}}}]} {error [{{{a.c} {2}}}]}]")
}

// timeoutFor gives a short time only where it is to run out, so that a busy machine fails no test.
func timeoutFor(failure string) string {
	if strings.Contains(failure, "timed out") {
		return "--timeout 500ms "
	}
	return ""
}

func TestAFailedStepLeavesNoResult(t *testing.T) {
	for then, want := range map[string]string{
		"refuse": ": returned an error: unwilling",
		"panic":  ": panic: oh no (at ",
		"exit":   " 2 times: its server ",
		"hang":   " 2 times: timed out after 500ms",
		"repeat": " 2 times: invalid output: there are two for the option out",
		"stray":  ` 2 times: invalid output: "then" is not one of its options of type OUTPUT`,
	} {
		t.Run(then, func(t *testing.T) {
			dir := project(t, map[string]string{"a.c": source("dubious"), "listing.txt": "old"})
			got := run(t, dir, ",then="+then, timeoutFor(want)+"--retries 1 -- make").Says("gimbal: error: pass 'listing' failed on the whole build" + want)
			testenv.Equal(t, "status", got.Status, 1)
			own := dir.Report().Passes[0]
			testenv.Equal(t, "result", fmt.Sprint(own.WholeBuild.Result, own.Findings, own.Counters, dir.Read("listing.txt")), fmt.Sprint(report.Failed, 0, map[int]int{}, "old"))
			if then == "exit" {
				got.Says("my last words")
				run(t, dir, ",then=exit", "--on-failure skip -- make -B").OK().Says("warning: pass 'listing' failed on the whole build 3 times, and is skipped there")
			}
		})
	}
}

// A unit without functions makes no request, so every fault hits the whole-build step.
func TestInjectedFaultsHitTheStep(t *testing.T) {
	for kind, failure := range map[string]string{
		"crash": "crashed", "disconnect": "crashed", "hang": "timed out", "drop": "timed out", "garbage": "cannot be decoded", "bad-patch": "invalid output",
		"delay": "", "duplicate": "", "slow-start": "", "port-taken": "", "slow-link": "", "torn-frame": "crashed", "panic,actor=watchdog": "",
	} {
		t.Run(kind, func(t *testing.T) {
			dir := project(t, map[string]string{"a.c": "int a;"})
			if failure == "" {
				run(t, dir, "", "--fault "+kind+",rate=1 -- make").OK()
				testenv.Equal(t, "faults", dir.Report().Faults, 1)
				return
			}
			run(t, dir, "", timeoutFor(failure)+"--retries 0 --fault "+kind+",rate=1 -- make").Fails().Says("failed on the whole build", failure)
			run(t, dir, "", timeoutFor(failure)+"--retries 9 --seed 2 --fault "+kind+",rate=0.5 -- make -B").OK()
			own := dir.Report().Passes[0]
			testenv.Equal(t, "recovered", own.Retries > 0 && own.WholeBuild.Result == report.Complete, true)
		})
	}
}

func TestAStepInsideTheEngineIsContained(t *testing.T) {
	for want, gather := range map[string]func(*pass.Build){
		"panic: oh no":             func(*pass.Build) { panic("oh no") },
		"it called runtime.Goexit": func(*pass.Build) { runtime.Goexit() },
		"timed out after 500ms":    func(b *pass.Build) { <-b.Done() },
	} {
		t.Run(want, func(t *testing.T) {
			dir := project(t, map[string]string{"a.c": "int a;"})
			p := listing()
			p.Gather = func(b *pass.Build) error { gather(b); return nil }
			hosted, settings := p.Host(), config.Default()
			settings.Passes, settings.Timeout = []config.Pass{{Local: &hosted, Options: map[string]string{"out": ""}}}, time.Second/2
			engine, err := app.Start(t.Context(), app.Options{Settings: settings, Self: testenv.Binary(t)})
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = engine.Stop() }()
			status, err := engine.Build(app.Command{Args: []string{testenv.GCC(t).CC, "-S", "a.c"}, Dir: dir.Path})
			if status != 0 || err != nil {
				t.Fatal(status, err)
			}
			var stderr strings.Builder
			if engine.Gather(t.Context(), status, &stderr) != 1 || !strings.Contains(stderr.String(), want) {
				t.Errorf("the run went on, or said %q", &stderr)
			}
		})
	}
}

func TestOutputPaths(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "sub/real": "old"})
	for options, want := range map[string]string{
		",out=missing/x":     "pass listing, option out: cannot write missing/x: no such file",
		",out=a.c/x":         "not a directory",
		",out=sub":           "it is a directory",
		",out=./report.json": "already written by --report",
	} {
		testenv.Equal(t, options, run(t, dir, options, "-- make").Says(want).Status, 2)
	}
	testenv.Equal(t, "a stream", run(t, dir, ",out=/dev/stdout", "-- make").OK().Stdout, "a.c a\n")

	if err := os.Symlink("sub/real", dir.Join("link")); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(dir.Join("link"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	run(t, dir, ",out=link", "-- make -B").OK()
	testenv.Equal(t, "through a link", dir.Read("sub/real"), "a.c a\n")
	testenv.Equal(t, "for an earlier reader", testenv.ReadFile(t, fmt.Sprint("/proc/self/fd/", reader.Fd())), "old")

	run(t, dir, ",out=", "-- make -B").OK()
	testenv.Equal(t, "files", len(dir.Report().Passes[0].WholeBuild.Files), 0)

	dir.Write("build", "#!/bin/sh\nmake -B && rm -r sub\n")
	run(t, dir, ",out=sub/x", "--on-failure skip -- ./build").Fails().Says("cannot write sub/x")
}

func TestServeRefusesTheStep(t *testing.T) {
	dir := project(t, nil)
	self := testenv.Self(t)
	dir.Gimbal("serve", "--socket", dir.Join("s"), "--pass", self).Fails().Says("pass listing has a whole-build step, so it needs 'gimbal run'")
}
