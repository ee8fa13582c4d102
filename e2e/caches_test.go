package e2e

import (
	"bufio"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// cached is the project, with a ccache of its own.
type cached struct {
	*testenv.Dir
	t       *testing.T
	compile []string
}

func newCached(t *testing.T, cc ...string) *cached {
	t.Helper()
	testenv.Need(t, "ccache")
	c := &cached{project(t), t, append(cc, "-O0", "-fchecking", "-c", "pick.c")}
	c.Env = []string{"CCACHE_DIR=" + c.Join("ccache"), "CCACHE_LOGFILE=" + c.Join("log")}
	// ccache distrusts a source as new as the compile.
	if err := os.Chtimes(c.Join("pick.c"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	return c
}

const hit, miss = true, false

// want runs a command, which must succeed, and checks what ccache made of it.
func (c *cached) want(want bool, command ...string) testenv.Result {
	c.t.Helper()
	c.Write("log", "")
	result := c.Run(command[0], command[1:]...).OK()
	if got := strings.Contains(c.Read("log"), "Succeeded getting cached result"); got != want || c.Read("log") == "" {
		c.t.Errorf("%s: hit is %t, want %t", strings.Join(command, " "), got, want)
	}
	return result
}

func (c *cached) under(want bool, flags string) testenv.Result {
	c.t.Helper()
	return c.want(want, append([]string{testenv.Binary(c.t)}, runArgs(flags, c.compile...)...)...)
}

func TestCcacheKeepsEachListOfPassesApart(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, c *cached) {
		c.want(miss, c.compile...).Quiet()
		plain := c.Read("pick.o")
		c.under(miss, forbid+" --pass lower-switch").Says(pickFinding)
		rewritten := c.Read("pick.o")
		c.want(hit, c.compile...).Quiet()
		if c.Read("pick.o") != plain || rewritten == plain {
			t.Error("the plain build's object is not its own")
		}
		c.under(hit, "--isolate "+forbid+" --pass lower-switch").Says(pickFinding)
		if c.Read("pick.o") != rewritten {
			t.Error("the hit is not the rewritten object")
		}
		c.under(miss, forbid+" --pass lower-switch,mode=linear").Says(pickFinding)
		c.under(miss, forbid).Says(pickFinding)
	}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) { check(t, newCached(t, "ccache", c.CC)) })
	t.Run("a relocated GCC behind ccache's links", func(t *testing.T) {
		t.Parallel()
		c := newCached(t, "sh", "-c", `gcc "$@"`, "sh")
		c.Env = append(c.Env, "PATH=/usr/lib/ccache:"+relocate(t, c.Dir)+":"+os.Getenv("PATH"))
		check(t, c)
	})
}

func TestCcacheHidesNoSkippedPass(t *testing.T) {
	t.Parallel()
	c := newCached(t, "ccache", testenv.GCC(t).CC)
	c.Env = append(c.Env, "CCACHE_NOREADONLY=1")
	// The faults are no part of the key.
	c.under(miss, forbid+" --on-failure skip --retries 0 --fault crash,rate=1").Says("was skipped")
	c.under(miss, forbid+" --on-failure skip").Says(pickFinding)
	c.under(miss, forbid).Says(pickFinding)
	c.under(hit, forbid+" --on-failure skip").Says(pickFinding)

	c.under(miss, forbid+",at=after:pre").Says("without reaching after:pre")
	c.under(hit, forbid+",at=after:pre").Says("without reaching after:pre")
}

func TestSumsAreCompleteOnAWarmCcache(t *testing.T) {
	t.Parallel()
	c := newCached(t, "ccache", testenv.GCC(t).CC)
	c.under(miss, forbid)
	c.under(hit, forbid+" --report report.json")
	readReport(t, c.Dir).want(t, 1, 1)
	c.under(hit, forbid+" --sarif findings.sarif")
	testenv.Contains(t, c.Read("findings.sarif"), "pick.c", `"executionSuccessful": true`)
	for _, want := range []bool{miss, hit} {
		c.under(want, "--pass stats").Says("stats, over 1 unit")
	}
}

func TestCcacheMissesWithAnotherShim(t *testing.T) {
	t.Parallel()
	testenv.Long(t)
	c := newCached(t, "ccache", testenv.GCC(t).CC)
	// A built-in pass's digest would change with the executable anyway.
	pass := "--pass " + testenv.Build(t, "./e2e/scramble")
	c.under(miss, pass)
	c.under(hit, pass)
	const comment = "// The plugin's entry point"
	c.Write("other", strings.Replace(testenv.ReadFile(t, testenv.Binary(t)), comment, strings.ToUpper(comment), 1))
	c.Run("chmod", "+x", "other").OK()
	c.want(miss, append([]string{"./other"}, runArgs(pass, c.compile...)...)...)
}

func TestCcacheWithFlagsAndServe(t *testing.T) {
	t.Parallel()
	cc := testenv.GCC(t).CC
	c := newCached(t, "ccache", cc)
	c.want(miss, c.compile...)
	// serving compiles once for each of wants, with an engine of its own.
	serving := func(settings string, wants ...bool) {
		t.Helper()
		args := append(strings.Fields(settings), "--socket", c.Join("s"))
		engine := c.Command(testenv.Binary(t), append([]string{"serve"}, args...)...)
		stderr, err := engine.StderrPipe()
		if err != nil || engine.Start() != nil {
			t.Fatal("cannot start the engine", err)
		}
		for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "serving at"); {
		}
		flags := strings.Fields(c.Gimbal(append([]string{"flags", "--cc", cc}, args...)...).OK().Stdout)
		for _, want := range wants {
			c.want(want, slices.Concat(c.compile, flags)...).Says(pickFinding)
		}
		_ = engine.Process.Signal(syscall.SIGTERM)
		if err := engine.Wait(); err != nil {
			t.Error(err)
		}
	}
	serving(forbid, miss, hit)
	serving(forbid, hit)
	serving(forbid+"+gets", miss)
	c.want(hit, c.compile...).Quiet()

	c.Env = append(c.Env, "CCACHE_RECACHE=1")
	serving(forbid+" --report report.json", miss)
	readReport(t, c.Dir).want(t, 1, 1)
}

func TestSccacheIsRefused(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sccache")
	d := project(t)
	d.Write("compile", "#!/bin/sh\nexec sccache "+testenv.GCC(t).CC+" \"$@\"\n")
	d.Gimbal(runArgs(forbid, "make", "CC=./compile")...).Fails().Says("gimbal refuses sccache")
	// Also where the build hides the compiler's messages.
	d.Gimbal(runArgs(forbid, "sh", "-c", "sccache gcc -c pick.c 2>/dev/null")...).Fails().Says("uses sccache, which gimbal refuses")

	testenv.Need(t, "meson")
	d.Write("meson.build", "project('p', 'c')\n")
	d.Run("env", "-uCC", "-uCXX", testenv.Binary(t), "run", "--", "meson", "setup", "out").Fails().Says("Meson picks sccache")
}
