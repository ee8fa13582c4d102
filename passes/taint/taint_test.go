package taint

import (
	"regexp"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestAcrossFiles(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0", "-w").Run(t, Pass, "testdata/flows.c", "testdata/lib.c")
	})
}

func TestWhenFortified(t *testing.T) {
	testenv.Passtest(t, testenv.GCC(t), "-O2", "-D_FORTIFY_SOURCE=2", "-w").Run(t, Pass, "testdata/flows.c", "testdata/lib.c")
}

func TestCXX(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0", "-w").Compile(t, Pass, "testdata/strings.cpp")
	})
}

// Each program has its own handle, and only one of those runs what it is given.
func TestTwoProgramsAndThePath(t *testing.T) {
	const caller = "char *getenv(const char *); void handle(char *);\nint main(void) { handle(getenv(\"A\")); }\n"
	d := testenv.NewDir(t, map[string]string{
		"a.c": caller, "runs.c": "int system(const char *);\nvoid handle(char *text) { system(text); }\n",
		"b.c": caller, "ignores.c": "void handle(char *text) {}\n",
	})
	cc := testenv.GCC(t).CC
	r := d.Gimbal("run", "--pass", "taint", "--", "sh", "-c", cc+" -o a a.c runs.c && "+cc+" -o b b.c ignores.c").OK()
	r.Says("runs.c:2:27: warning: input from getenv reaches the command of system, by way of main [CWE-78] [taint/command]")
	testenv.Equal(t, "the path", regexp.MustCompile(`(?m)^\w+\.c:\d+:\d+: note: .*`).FindAllString(r.Stderr, -1), []string{
		"a.c:2:25: note: (1) input comes from getenv", "a.c:2:18: note: (2) calls handle", "runs.c:2:27: note: (3) system runs it",
	})
}

// With no link to go by, a name means the definition in the nearest directory, or none.
func TestProgramsThatAreNotLinked(t *testing.T) {
	const (
		prelude = "char *getenv(const char *), *saved; int system(const char *); void handle(char *);\n"
		caller  = prelude + "int main(void) { system(saved); handle(saved = getenv(\"A\")); }\n"
	)
	d := testenv.NewDir(t, map[string]string{
		"a/a.c": caller, "a/runs.c": prelude + "void handle(char *text) { system(text); }\n",
		"b/b.c": caller, "b/ignores.c": "void handle(char *text) {}\n", "c.c": caller,
	})
	r := d.Gimbal("run", "--pass", "taint", "--", testenv.GCC(t).CC, "-c", "a/a.c", "a/runs.c", "b/b.c", "b/ignores.c", "c.c").OK()
	r.Says("a/a.c:2:33: note: (2) calls handle", "1  cut short: too many definitions of a callee", " 1 finding")
}

func TestRulesAndBadOnes(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{
		"x.c":       "char *fetch(void), *escape(char *); void sql(int, char *);\nvoid f(void) { sql(0, escape(fetch()));\nsql(0, fetch()); }\n",
		"wrong.c":   "__attribute__((gimbal(\"sink=first\"), gimbal(\"another pass's\"))) void f(char *p) {}\n",
		"ok.rules":  "fetch: source\nescape: cleans\nsql: sink=2\nslq: sink\n",
		"bad.rules": "fetch: source\nsql: sink=two\n",
	})
	run := func(pass, file string) testenv.Result {
		return d.Gimbal("run", "--pass", pass, "--", testenv.GCC(t).CC, "-c", file)
	}
	run("taint,rules=ok.rules", "x.c").OK().Says("x.c:3:1: warning: input from fetch reaches the command of sql", " 1 finding", "1  rules that match no function: slq")
	run("taint,rules=bad.rules", "x.c").Fails().Says(`bad.rules: line 2: sink=two: "two" is not an argument`)
	run("taint", "wrong.c").Fails().Says(`wrong.c:1:70: error: the annotation of f: sink=first: "first" is not an argument`)
}
