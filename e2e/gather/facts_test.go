package gather

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
)

func TestEachFactComesOnceAndInOrder(t *testing.T) {
	const units, functions = 16, 8
	sources, want := map[string]string{}, ""
	for u := range units {
		file := fmt.Sprintf("u%02d.c", u)
		for f := range functions {
			name := fmt.Sprintf("f%d_%d", u, functions-f)
			sources[file] += source(name)
			want += file + " " + name + "\n"
		}
	}
	dir := project(t, sources)
	for _, args := range []string{
		"-- make -B -j1",
		"--pass identity -- make -B -j16 CFLAGS=-g",
		"--seed 1 --retries 9 --timeout 500ms --fault crash,rate=0.03 --fault duplicate,rate=0.2 --fault drop,rate=0.02 " +
			"--fault panic,actor=unit,rate=0.03 -- make -B -j16",
	} {
		dir.Write("roster.txt", "stale")
		run(t, dir, "", args).OK()
		expect(t, args, dir.Read("roster.txt"), want)
		all := sums(t, dir)
		own := all.Passes[0]
		expect(t, "counter", own.Counters["ones"], units*functions)
		expect(t, "outcome", fmt.Sprint(*own.WholeBuild), fmt.Sprintf("{complete %d [roster.txt]}", 2*units*functions))
		expect(t, "faults that needed a retry", all.Faults > 10 && all.Restarts > 0 && own.Retries > 0, strings.Contains(args, "--fault"))
	}
}

func TestUnitsAreNamedFromTheWorkingDirectory(t *testing.T) {
	cc := testenv.GCC(t).CC
	dir := project(t, map[string]string{
		"src/x.c": "#include \"../x.h\"\nint NAME(void) { return 0; }\n", "x.h": "\n" + source("dubious"), "out/keep": "",
		"build": "#!/bin/sh\ncd link && " + cc + " -S -DNAME=second ../src/x.c && " + cc + " -S -DNAME=first ../src/x.c\n",
	})
	if err := os.Symlink("out", dir.Join("link")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "", "-- ./build").OK().Says(strings.Repeat("x.h:2:5: warning: 100% dubious [roster]\n", 2))
	expect(t, "one file compiled twice", dir.Read("roster.txt"), "src/x.c dubious\nsrc/x.c first\nsrc/x.c dubious\nsrc/x.c second\n")
}

func TestFactsUnderLTO(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "b.c": source("b")})
	link := "-- " + testenv.GCC(t).CC + " -flto=2 -flto-partition=max -shared -fPIC -nostdlib b.c a.c"
	run(t, dir, "", link).OK()
	expect(t, "early", dir.Read("roster.txt"), "a.c a\nb.c b\n")
	run(t, dir, ",at=late", link).OK()
	expect(t, "late", dir.Read("roster.txt"), " a\n b\n")
	run(t, dir, ",at=late", "-- make CFLAGS=-flto").OK().Says("incomplete: no LTO link has run it")
}

func TestACompilerCacheHidesNoUnit(t *testing.T) {
	testenv.Need(t, "ccache")
	dir := project(t, map[string]string{"a.c": source("a")})
	dir.Env = []string{"CCACHE_DIR=" + dir.Join("cache")}
	self, _ := os.Executable()
	for range 2 { // without --report, which would have the same effect
		dir.Write("roster.txt", "stale")
		dir.Gimbal("run", "--pass", self, "--", "ccache", testenv.GCC(t).CC, "-c", "a.c").OK()
		expect(t, "list", dir.Read("roster.txt"), "a.c a\n")
	}
}

func TestAnIncompleteResultSaysSo(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "b.c": source("b", "refuses"), "bad.txt": "int c(void) { return x; }"})
	run(t, dir, "", "-- make -k").Fails().Says("the result of roster for the whole build is incomplete: the build failed; 1 unit did not compile")
	expect(t, "after a failed unit", dir.Read("roster.txt"), "a.c a\nand more\n")

	run(t, dir, "", "--on-failure skip -- make -B").OK().Says("incomplete: it did not run on 1 function")
	expect(t, "after a skipped function", dir.Read("roster.txt"), "a.c a\nb.c b\nand more\n")

	dir.Write("b.c", dir.Read("bad.txt"))
	run(t, dir, "", "--sarif out.sarif -- make -B -i").OK().Says("incomplete: 1 unit did not compile")
	expect(t, "result", sums(t, dir).Passes[0].WholeBuild.Result, report.Incomplete)
	expect(t, "SARIF tells", strings.Contains(dir.Read("out.sarif"), `"executionSuccessful": false`), true)

	run(t, dir, "", "-- make a.o").OK().Says("roster has no result for the whole build, since no unit was compiled")
	expect(t, "the last list", dir.Read("roster.txt"), "a.c a\nand more\n")
}

func TestFactsPastTheLimitAreRefused(t *testing.T) {
	testenv.Long(t)
	dir := project(t, map[string]string{"a.c": source("floods"), "b.c": source("floods"), "roster.txt": "old"})
	run(t, dir, "", "-- make").Fails().Says("pass 'roster' failed on the whole build: its facts take 131 MiB, and the limit is 128 MiB")
	expect(t, "list", dir.Read("roster.txt"), "old")
	run(t, dir, "", "-- make -B a.o").OK()
}

func TestPasstestChecksTheWholeBuildStep(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "b.c": "int dubious(void) { return 0; } // want `100% dubious`\n" + source("main")})
	result := testenv.Passtest(t, testenv.GCC(t)).Run(t, roster(), dir.Join("a.c"), dir.Join("b.c"))
	expect(t, "outputs", strings.ReplaceAll(result.Outputs["out"], dir.Path+"/", ""), "a.c a\nb.c dubious\nb.c main\n")
	expect(t, "counter", result.Counters["ones"], 3)
	expect(t, "findings", fmt.Sprint(result.Findings), fmt.Sprint([]passtest.Finding{{Pos: result.Func("dubious").Before.Pos(), Severity: "warning", Message: "100% dubious"}}))
	if _, err := os.Stat("roster.txt"); err == nil {
		t.Error("the test has written into its package")
	}
}
