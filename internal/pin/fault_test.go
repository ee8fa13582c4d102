package pin_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// firstTime reports whether no process of this test's server has come here before.
func firstTime() bool { return os.Mkdir("been-here", 0o700) == nil }

func faultScripts() map[string]script {
	hooks := []string{"2 1 0"}
	halfEdit := func(signal syscall.Signal) func(*caller) {
		return func(c *caller) {
			if fmt.Println("reached", c.name()); c.name() == "op0" {
				e := newEditor(c)
				e.open(e.entry())
				_ = syscall.Kill(os.Getpid(), signal)
				select {}
			}
		}
	}
	changing := hooks
	if _, err := os.Stat("been-here"); err == nil {
		changing = []string{"4"}
	}
	count := func(c *caller) { fmt.Println("function", c.firings, c.name()) }
	return map[string]script{
		"killed":  {hooks: hooks, run: halfEdit(syscall.SIGKILL)},
		"stopped": {hooks: hooks, run: halfEdit(syscall.SIGSTOP)},
		"count":   {hooks: hooks, run: count},
		"crash once": {hooks: hooks, run: func(c *caller) {
			if count(c); c.firings == 1 && c.body().v != nil && firstTime() {
				os.Exit(1)
			}
		}},
		"erratic": {hooks: hooks, run: func(c *caller) {
			if _, err := os.Stat("been-here"); err == nil {
				c.call("IsLtoOptimize")
			}
			if c.firings == 1 && firstTime() {
				os.Exit(1)
			}
		}},
		"cannot bind once": {hooks: hooks, run: count, before: func() {
			if firstTime() {
				os.Exit(0)
			}
		}},
		"starts a child": {hooks: hooks, run: count, before: func() {
			child := exec.Command("sleep", "600")
			check(child.Start())
			check(os.WriteFile("child", fmt.Append(nil, child.Process.Pid), 0o600))
		}},
		"other hooks": {hooks: changing, run: func(*caller) {
			firstTime()
			os.Exit(1)
		}},
		"asks once": {hooks: hooks, run: func(c *caller) {
			if count(c); c.firings == 1 && firstTime() {
				c.call("IsLtoOptimize")
			}
		}},
		"cannot start":   {before: func() { die("libpin_user.so is missing") }},
		"registers late": {hooks: hooks, run: count, late: 3},
		"slow":           {hooks: hooks, run: func(*caller) { time.Sleep(100 * time.Millisecond) }},
		"fetch":          {hooks: hooks, run: func(c *caller) { c.body() }},
		"fetch and name": {hooks: hooks, run: func(c *caller) { c.body(); count(c) }},
		"slow to exit": {hooks: hooks, run: func(*caller) { check(os.WriteFile("port", []byte(os.Args[0]), 0o600)) }, end: func() {
			word, _ := os.ReadFile("fifo")
			fmt.Printf("last words: %s", word)
		}},
	}
}

func small(t *testing.T, script string, flags ...string) *project {
	t.Helper()
	r := newProject(t, script, map[string]string{"a.c": twoFunctions})
	r.flags = flags
	return r
}

const counted = "function 0 op0\nfunction 1 main\n"

func TestKilledInMidRewrite(t *testing.T) {
	t.Parallel()
	r := small(t, "killed")
	r.compile("-c", "a.c").Fails().Says("failed on function 'op0' 3 times", "signal: killed")
	testenv.Equal(t, "the restarts", r.Report().Restarts, 2)
	r.flags = []string{"--on-failure", "skip"}
	r.compile("-c", "a.c", "-Werror").OK().Says("is skipped there", "reached main")
	r.leavesAlone("a.c")
	r.counts(1, 0, 1)
}

func TestStoppedServer(t *testing.T) {
	t.Parallel()
	small(t, "stopped", "--timeout", "2s", "--retries", "0").compile("-c", "a.c").Fails().Says("function 'op0'", "timed out after 2s")
}

func TestRestartedServerRegainsItsState(t *testing.T) {
	t.Parallel()
	r := small(t, "crash once")
	testenv.Equal(t, "what was printed", r.compile("-c", "a.c").OK().Stderr, counted)
	testenv.Equal(t, "the retries", r.Report().Passes[0].Retries, 1)
	r.counts(2, 0, 0)
}

func TestRestartedServerMustRepeatItself(t *testing.T) {
	t.Parallel()
	small(t, "erratic").compile("-c", "a.c").Fails().Says("has lost its state", "IsLtoOptimize")
}

func TestRestartedServerMustRegisterTheSameHooks(t *testing.T) {
	t.Parallel()
	r := small(t, "other hooks")
	r.compile("-c", "a.c").Fails().Says("registered other hooks after a restart")
	testenv.Equal(t, "the restarts", r.Report().Restarts, 1)
}

func TestBumpyStarts(t *testing.T) {
	for _, script := range []string{"cannot bind once", "registers late"} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			testenv.Equal(t, "what was printed", small(t, script).compile("-c", "a.c").OK().Stderr, counted)
		})
	}
}

func TestServerThatCannotStart(t *testing.T) {
	t.Parallel()
	r := small(t, "cannot start")
	r.compile("-c", "a.c").Fails().Says("cannot start", "libpin_user.so is missing")
	r.flags = []string{"--on-failure", "skip"}
	r.compile("-c", "a.c").OK().Says("failed on this unit, and is skipped there")
	r.counts(0, 0, 2)
}

func TestChildrenEndWithTheServer(t *testing.T) {
	t.Parallel()
	r := small(t, "starts a child")
	r.compile("-c", "a.c").OK()
	pid, _ := strconv.Atoi(r.Read("child"))
	if child, err := unix.PidfdOpen(pid, 0); err == nil { // or it has been reaped already
		defer func() { _ = unix.Close(child) }()
		for ended := 0; ended <= 0; { // a signal may interrupt the wait
			if ended, err = unix.Poll([]unix.PollFd{{Fd: int32(child), Events: unix.POLLIN}}, 60_000); err == nil && ended == 0 {
				_ = unix.PidfdSendSignal(child, syscall.SIGKILL, nil, 0)
				t.Fatal("the server's child outlives it")
			}
		}
	}
}

func TestErrorInTheSource(t *testing.T) {
	t.Parallel()
	r := newProject(t, "count", map[string]string{"a.c": "int f(void) { return missing; }"})
	stderr := r.compile("-c", "a.c").Fails().Says("'missing' undeclared").Stderr
	testenv.Equal(t, "whether gimbal takes the blame", strings.Contains(stderr, "gimbal"), false)
}

func TestChecksum(t *testing.T) {
	t.Parallel()
	r := small(t, "count")
	r.build("sh", "-c", "echo more >> '"+serverDir+"libpin_user.so' && "+r.cc+" -c a.c").Fails().Says("libpin_user.so has changed")
	r.compile("-c", "a.c").Fails().Says("libpin_user.so", "checksum")
}

func TestPrintsStayOutOfThePipe(t *testing.T) {
	t.Parallel()
	r := small(t, "count")
	result := r.compile("-pipe", "-c", "a.c").OK()
	testenv.Equal(t, "the output", result.Stdout+"|"+result.Stderr, "|"+counted)
	r.leavesAlone("a.c")
}

func TestOwnTimeoutOnlyWarns(t *testing.T) {
	t.Parallel()
	r := small(t, "slow")
	r.options = ""
	r.Write(serverDir+"pin-gcc-client.json", `{"timeout": 50}`)
	testenv.Equal(t, "the warnings", strings.Count(r.compile("-c", "a.c").OK().Stderr, "than the timeout of 50ms"), 1)
	r.counts(2, 0, 0)
}

func TestFunctionPastTheServersLimit(t *testing.T) {
	t.Parallel()
	r := newProject(t, "fetch", map[string]string{"a.c": "volatile int v; void big(void) {" + strings.Repeat("v = v + 1;", 8000) + "}"})
	r.compile("-O0", "-S", "a.c").Fails().Says("function 'big'", "limit of 4 MiB")
	testenv.Equal(t, "the retries", r.Report().Passes[0].Retries, 0)
}

// The server cannot exit until the command after the compiler has run.
func TestCompilerDoesNotWaitForTheExit(t *testing.T) {
	t.Parallel()
	r := small(t, "slow to exit")
	r.build("sh", "-c", "mkfifo fifo && "+r.cc+" -c a.c && timeout 60 sh -c 'echo compiled >fifo'").OK().Says("last words: compiled")
	if _, err := os.Stat(semaphore(r.Read("port"))); err == nil {
		t.Error("the server's semaphore is left behind")
	}
}

func TestInjectedFaults(t *testing.T) {
	kinds := []string{"crash", "slow-start", "delay", "duplicate", "garbage", "bad-patch", "disconnect", "port-taken", "hang", "drop",
		"slow-link", "slow-link,socket=compiler", "torn-frame", "torn-frame,socket=compiler"}
	for _, actor := range []string{"ports", "server", "watchdog", "handlers", "log", "unit"} {
		kinds = append(kinds, "panic,actor="+actor)
	}
	const source = "int printf(const char *, ...); int out; volatile int never;\n" +
		"#define F(name) void name(int a, int b) { if (never) { out = a; never = b; } }\nF(op0) F(op1) F(op2)\n" +
		`int main(void) { op0(1, 2); op1(out, 7); op2(out, 5); printf("%d\n", out); }`
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newProject(t, "edits", map[string]string{"a.c": source})
			r.flags = []string{"--fault", kind + ",rate=0.4", "--seed", "1", "--retries", "9", "--timeout", "1s"}
			r.compile("a.c").OK()
			r.prints("-20")
			r.counts(4, 3, 0)
			if r.Report().Faults == 0 {
				t.Error("no fault was injected")
			}
		})
	}
}

// The server dies if it gets the function's body twice, and the name after it must take the fault.
func TestDuplicateSparesAResultThatTheServerWouldAppend(t *testing.T) {
	t.Parallel()
	r := small(t, "fetch and name", "--fault", "duplicate,rate=1", "--retries", "0")
	r.compile("-c", "a.c").OK().Says(counted)
	testenv.Equal(t, "the faults", r.Report().Faults, 2)
}

func TestTwiceComparesTheCallsOfTwoProcesses(t *testing.T) {
	t.Parallel()
	got := small(t, "count", "--twice", "--fault", "crash,function=main,attempt=1").compile("-c", "a.c").OK().Says(counted)
	testenv.Equal(t, "what the servers printed", strings.Count(got.Stderr, "function 0"), 1)
	small(t, "asks once", "--twice").compile("-c", "a.c").Fails().Says("on function 'main': it is not deterministic", "IsLtoOptimize")
}

// No process is started on the port that is taken.
func TestTakenPortCostsOneRestart(t *testing.T) {
	t.Parallel()
	r := small(t, "count", "--fault", "port-taken,rate=1")
	r.compile("-c", "a.c").OK().Says(counted)
	testenv.Equal(t, "the faults and restarts", fmt.Sprint(r.Report().Faults, r.Report().Restarts), "2 2")
}

// With the original, about one unit in 150 is compiled without its passes.
func TestNoUnitIsSkippedInAParallelBuild(t *testing.T) {
	for _, units := range []int{64, 1000} {
		t.Run(fmt.Sprint(units), func(t *testing.T) {
			if units > 64 {
				testenv.Long(t)
			}
			r := small(t, "count")
			r.Write("Makefile", fmt.Sprintf(".PHONY: all\nall: $(addsuffix .s,$(shell seq %d))\n%%.s:\n\t@%s -S -o $@ a.c\n", units, r.cc))
			testenv.Equal(t, "the firings", strings.Count(r.build("make", "-j64").OK().Stderr, " op0\n"), units)
			r.counts(2*units, 0, 0)
		})
	}
}
