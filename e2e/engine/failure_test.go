package engine

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// causes says how each misbehaviour is explained.
func causes() map[string]string {
	return map[string]string{
		"refuses": "returned an error: 100% unwilling %s",
		"panics":  `panic: oh no \(at .*main_test.go:\d+\)`,
		"exits":   `exit status 3; its stderr:\s+my last words`,
		"hangs":   "timed out after 1s",
		"botches": "invalid patch",
	}
}

// failingProject has a unit for each misbehaviour, and one that is sound.
func failingProject(t *testing.T, causes map[string]string) *testenv.Dir {
	sources := map[string]string{"sound.c": source("sound")}
	for name := range causes {
		sources[name+".c"] = source("before", name, "after")
	}
	return project(t, sources)
}

func expectErrors(t *testing.T, dir *testenv.Dir, stderr string, causes map[string]string) {
	t.Helper()
	for name, cause := range causes {
		pattern := fmt.Sprintf(`%s.c:2:5: error: gimbal: pass 'scripted' failed on function '%[1]s'.*%s`, name, cause)
		if !regexp.MustCompile(pattern).MatchString(stderr) {
			t.Errorf("nothing matches %s in:\n%s", pattern, stderr)
		}
	}
	testenv.Equal(t, "errors", strings.Count(stderr, " error: gimbal"), len(causes))
	testenv.Equal(t, "internal compiler errors", strings.Count(stderr, "internal compiler error"), 0)
	testenv.Equal(t, "objects", slices.Collect(maps.Keys(dir.Files("*.o"))), []string{"sound.o"})
}

func TestFailingServerGivesCompilerErrors(t *testing.T) {
	dir := failingProject(t, causes())
	result := run(dir, "--timeout 1s --retries 0 --pass", testenv.Self(t), "--", "make", "-sk", "-j8").Fails()
	expectErrors(t, dir, result.Stderr, causes())
	testenv.Equal(t, "failed units", dir.Report().FailedUnits, len(causes()))
}

func TestFailingPassInTheEngineGivesCompilerErrors(t *testing.T) {
	causes := causes()
	delete(causes, "exits") // only built-in passes run in the engine
	dir := failingProject(t, causes)
	settings, local := config.Default(), scripted().Host()
	settings.Passes, settings.Timeout, settings.Log = []config.Pass{{Local: &local}}, time.Second, dir.Join("log")
	engine, err := app.Start(t.Context(), app.Options{Settings: settings, Self: testenv.Binary(t)})
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	build := dir.Command("make", "-sk", "-j8")
	_, err = engine.Build(app.Command{Args: build.Args, Dir: build.Dir, Env: build.Env, Stderr: &stderr})
	if _, stopErr := engine.Stop(); err != nil || stopErr != nil {
		t.Fatal(err, stopErr)
	}
	expectErrors(t, dir, stderr.String(), causes)
}

func TestSkipLeavesTheFunctionAsItWas(t *testing.T) {
	failing := slices.Sorted(maps.Keys(causes()))
	all := slices.Concat([]string{"before"}, failing, []string{"after"})
	main := "int printf(const char *, ...);\nint main(void) {\n"
	for _, name := range all {
		main += fmt.Sprintf("  printf(\"%%d \", %s(5, 2));\n", name)
	}
	dir := project(t, map[string]string{"a.c": source(all...) + main + "}\n"})
	// Neither flag may touch the warnings.
	result := run(dir, "--on-failure skip --timeout 1s --retries 0 --pass", testenv.Self(t), "--", testenv.GCC(t).CC, "-fchecking", "-w", "-Werror", "a.c").OK()
	for _, name := range failing {
		result.Says("warning: gimbal: pass 'scripted' failed on function '" + name + "', and is skipped there")
	}
	result.Says("gimbal: warning: scripted failed on 5 functions")
	testenv.Equal(t, "output", dir.Run("./a.out").OK().Stdout, "3 7 7 7 7 7 3 ")
	pass := dir.Report().Passes[0]
	testenv.Equal(t, "functions, changed, skipped, seen", []int{pass.Functions, pass.Changed, pass.Skipped, int(pass.Counters["seen"])}, []int{3, 2, 5, 3})
}

func TestFailureThatTheBuildHidesIsTold(t *testing.T) {
	dir := project(t, map[string]string{"probe.c": source("panics")})
	run(dir, "--pass", testenv.Self(t), "--", "sh", "-c", "make 2>/dev/null; true").OK().Says("gimbal: warning: 1 unit failed")
}

func TestServerOutputGoesToTheLog(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("chatters")})
	result := run(dir, "--pass "+testenv.Self(t), compile(t, "-S", "-o", "-", "a.c")...).OK()
	if !strings.Contains(result.Stdout, "sub") || strings.Contains(result.Stdout+result.Stderr, "chatter on") {
		t.Errorf("want rewritten assembly, and no chatter:\n%.2000s\n%.2000s", result.Stdout, result.Stderr)
	}
	if !strings.Contains(dir.Read("log"), "chatter on stdout") {
		t.Error("the log lacks the server's output")
	}
}

func TestCulpritFailsAlone(t *testing.T) {
	sources := map[string]string{}
	for unit := range 8 {
		var functions []string
		for i := range 100 {
			functions = append(functions, fmt.Sprint("f", i))
		}
		if unit == 3 {
			functions[50] = "exits"
		}
		sources[fmt.Sprint(unit, ".c")] = source(functions...)
	}
	dir := project(t, sources)
	run(dir, "--retries 1 --pass", testenv.Self(t), "--", "make", "-sk", "-j8").Fails().Says("function 'exits' 2 times")
	report := dir.Report()
	testenv.Equal(t, "objects, failed units, retries", []int{len(dir.Files("*.o")), report.FailedUnits, report.Passes[0].Retries}, []int{7, 1, 1})
}

func TestServerThatStopsStartingEndsTheBuild(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("exits"), "b.c": source("f"), "c.c": source("f")})
	dir.Write("once", fmt.Sprintf("#!/bin/sh\n[ -e starts ] || { echo >starts; exec '%s'; }\necho >>starts; echo no licence >&2; exit 1\n", testenv.Self(t)))
	result := run(dir, "--pass ./once -- make -sk a.o b.o c.o").Fails().Says("the server ./once cannot start")
	testenv.Equal(t, "units that tell its stderr", strings.Count(result.Stderr, "no licence"), 3)
	testenv.Equal(t, "starts", len(dir.Read("starts")), 1+4)
}

// The pass has an hour, so only the engine's death can end the compiler.
func TestKilledEngineTakesAllWithIt(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("signals")})
	if err := unix.Mkfifo(dir.Join("inside"), 0o600); err != nil {
		t.Fatal(err)
	}
	private, err := os.MkdirTemp("", "") // which a killed engine cannot empty
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(private) }()
	dir.Env = []string{"TMPDIR=" + private}
	engine := dir.Command(testenv.Binary(t), "run", "--timeout=1h", "--log=log", "--pass", testenv.Self(t), "--", "make", "-s")
	stderr, err := engine.StderrPipe()
	if err = errors.Join(err, engine.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Wait() }()
	pid, _ := strconv.Atoi(dir.Read("inside"))
	server, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Close(server) }()
	// Stopped, it cannot even see its input end.
	if err := errors.Join(unix.PidfdSendSignal(server, syscall.SIGSTOP, nil, 0), engine.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	killed := time.Now()

	said, _ := io.ReadAll(stderr) // until make and the compiler have ended
	t.Log("the build ended after", time.Since(killed))
	if !strings.Contains(string(said), "lost the connection to the engine") || len(dir.Files("*.o")) > 0 {
		t.Errorf("want an error and no object, got %d objects and:\n%s", len(dir.Files("*.o")), said)
	}
	ended := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		ended, err = unix.Poll([]unix.PollFd{{Fd: int32(server), Events: unix.POLLIN}}, 60_000)
	}
	if ended != 1 {
		t.Error("the server has survived", err, unix.PidfdSendSignal(server, syscall.SIGKILL, nil, 0))
	}
}
