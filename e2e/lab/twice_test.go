package lab

import (
	"bufio"
	"maps"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestTwiceNamesTheFirstDifference(t *testing.T) {
	for function, difference := range map[string]string{
		"edits":   `the patched code's line \d+ is "_3: i32 = add a_1, \d+ // 2:36" in one, and "_3: i32 = add a_1, \d+ // 2:36" in the other`,
		"counts":  `the counter "process" is \d+ in one, and \d+ in the other`,
		"tallies": `the counter "serial" is 1 in one, and 2 in the other`,
		"emits":   `fact 1 is ".*" in one`,
		"numbers": `finding 1 is "a.c:2:\d+: warning: probe 1" in one, and "a.c:2:\d+: warning: probe 2" in the other`,
	} {
		t.Run(function, func(t *testing.T) {
			dir := project(t, map[string]string{"a.c": source("greets", function)})
			run(dir, "", "--pass", testenv.Self(t)).OK()
			dir.Take("a.o")
			got := run(dir, "--twice", "--pass", testenv.Self(t)).Fails()
			testenv.Matches(t, got.Stderr, "pass 'erratic' failed on function '"+function+"': it is not deterministic.*: "+difference)
			testenv.Equal(t, "advice to replay", strings.Contains(got.Stderr, " replay "), false)
			testenv.Equal(t, "objects", len(dir.Files("*.o")), 0)
		})
	}
}

func TestTwiceCoversTheWholeBuildStep(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("plain")})
	run(dir, "--twice", "--pass", testenv.Self(t)+",stamp=true,out=list").Fails().Says("failed on the whole build: it is not deterministic", "in the output out, line 2 is")
	testenv.Equal(t, "outputs", len(dir.Files("list")), 0)
}

func TestTwiceAllowsAnOrderThatNobodySees(t *testing.T) {
	dir := project(t, map[string]string{"a.c": "int shuffles(int a) {\n" + strings.Repeat("a = a * a + 1;\n", 12) + "return a; }"})
	got := run(dir, "--twice", "--pass", testenv.Self(t)).OK()
	testenv.Equal(t, "findings", strings.Count(got.Stderr, "sum [erratic]"), 12)
}

func TestTwiceChangesNothingElse(t *testing.T) {
	dir := project(t, map[string]string{
		"a.c": "int g(int); int f(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) switch (*p) { case 1: s += g(i); break; case 90: s--; } return s; }",
		"b.c": source("g", "h"),
	})
	const passes = "--pass stats --pass lower-switch --pass licm,all=true --pass forbid-calls,names=g --pass callgraph "
	want := run(dir, passes).OK()
	objects, report := dir.Files("*.o"), dir.Report()
	for _, flags := range []string{"--twice", "--twice --isolate", "--twice --fault crash,attempt=1,function=f"} {
		got := run(dir, passes+flags).OK()
		sums := dir.Report().Passes
		for i := range sums {
			sums[i].Retries, sums[i].WholeBuild = 0, report.Passes[i].WholeBuild
		}
		testenv.Equal(t, "same objects", maps.Equal(dir.Files("*.o"), objects), true)
		testenv.Equal(t, "sums", sums, report.Passes)
		testenv.Equal(t, "warnings", strings.Count(got.Stderr, "warning"), strings.Count(want.Stderr, "warning"))
	}
}

// listen starts a shared server on loopback, and returns its address.
func listen(t *testing.T, dir *testenv.Dir) string {
	server := dir.Command(testenv.Self(t), "listen", "127.0.0.1:0")
	stderr, _ := server.StderrPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString(',')
	return strings.TrimSuffix(strings.TrimPrefix(line, "gimbal: listening at "), ",")
}

func TestTwiceUsesAnotherSharedServerIfThereIsOne(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("counts"), "b.c": source("plain", "counts"), "c.c": source("counts")})
	one := "--twice --pass grpc://" + listen(t, dir)
	run(dir, one).OK()
	got := run(dir, one+"+"+listen(t, dir)).Fails()
	testenv.Equal(t, "units that failed", strings.Count(got.Stderr, `the counter "process"`), 3)
}

func TestTwiceSaysWhatItHasNotChecked(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("plain")})
	run(dir, "--pass stats --tree .").OK()
	dir.Gimbal("run", "--pass", "stats", "--tree", ".", "--twice", "--", "make").OK().Says("--twice has not checked 1 unit")
}
