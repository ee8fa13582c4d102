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
		dir.Write("listing.txt", "stale")
		run(t, dir, "", args).OK()
		testenv.Equal(t, args, dir.Read("listing.txt"), want)
		all := dir.Report()
		own := all.Passes[0]
		testenv.Equal(t, "counter", own.Counters["ones"], units*functions)
		testenv.Equal(t, "outcome", fmt.Sprint(*own.WholeBuild), fmt.Sprintf("{complete %d [listing.txt]}", 2*units*functions))
		testenv.Equal(t, "faults that needed a retry", all.Faults > 10 && all.Restarts > 0 && own.Retries > 0, strings.Contains(args, "--fault"))
	}
}

func TestUnitsAreNamedFromTheWorkingDirectory(t *testing.T) {
	cc := testenv.GCC(t).CC
	dir := project(t, map[string]string{
		"src/x.c": "#include \"../x.h\"\nint NAME(void) { return 0; }\n", "x.h": "\n" + source("dubious"), "out/keep": "",
		"build": "#!/bin/sh\ncd link && " + cc + " -S -DNAME=second ../src/x.c -o y.s && " + cc + " -S -DNAME=first ../src/x.c\n",
	})
	if err := os.Symlink("out", dir.Join("link")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "", "-- ./build").OK().Says("x.h:2:5: warning: 100% dubious [listing]\n", " 1 finding,")
	testenv.Equal(t, "one file compiled twice", dir.Read("listing.txt"), "src/x.c dubious\nsrc/x.c first\nsrc/x.c dubious\nsrc/x.c second\n")
}

func TestFactsUnderLTO(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "b.c": source("b")})
	link := "-- " + testenv.GCC(t).CC + " -flto=2 -flto-partition=max -shared -fPIC -nostdlib b.c a.c"
	run(t, dir, "", link).OK()
	testenv.Equal(t, "early", dir.Read("listing.txt"), "a.c a\nb.c b\n")
	run(t, dir, ",at=late", link).OK()
	testenv.Equal(t, "late", dir.Read("listing.txt"), " a\n b\n")
	run(t, dir, ",at=late", "-- make CFLAGS=-flto").OK().Says("incomplete: no LTO link has run it")
}

func TestACompilerCacheHidesNoUnit(t *testing.T) {
	testenv.Need(t, "ccache")
	dir := project(t, map[string]string{"a.c": source("a")})
	dir.Env = []string{"CCACHE_DIR=" + dir.Join("cache")}
	self := testenv.Self(t)
	for range 2 {
		dir.Write("listing.txt", "stale")
		dir.Gimbal("run", "--pass", self, "--", "ccache", testenv.GCC(t).CC, "-c", "a.c").OK()
		testenv.Equal(t, "list", dir.Read("listing.txt"), "a.c a\n")
	}
}

func TestAnIncompleteResultSaysSo(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "b.c": source("b", "refuses"), "bad.txt": "int c(void) { return x; }"})
	run(t, dir, "", "-- make -k").Fails().Says("the result of listing for the whole build is incomplete: the build failed; 1 unit did not compile")
	testenv.Equal(t, "after a failed unit", dir.Read("listing.txt"), "a.c a\nand more\n")

	run(t, dir, "", "--on-failure skip -- make -B").OK().Says("incomplete: it did not run on 1 function")
	testenv.Equal(t, "after a skipped function", dir.Read("listing.txt"), "a.c a\nb.c b\nand more\n")

	dir.Write("b.c", dir.Read("bad.txt"))
	run(t, dir, "", "--sarif out.sarif -- make -B -i").OK().Says("incomplete: 1 unit did not compile")
	testenv.Equal(t, "result", dir.Report().Passes[0].WholeBuild.Result, report.Incomplete)
	testenv.Equal(t, "SARIF tells", strings.Contains(dir.Read("out.sarif"), `"executionSuccessful": false`), true)

	run(t, dir, "", "-- make a.o").OK().Says("listing has no result for the whole build, since no unit was compiled")
	testenv.Equal(t, "the last list", dir.Read("listing.txt"), "a.c a\nand more\n")
}

func TestFactsPastTheLimitAreRefused(t *testing.T) {
	testenv.Long(t)
	dir := project(t, map[string]string{"a.c": source("floods"), "b.c": source("floods"), "listing.txt": "old"})
	run(t, dir, "", "-- make").Fails().Says("pass 'listing' failed on the whole build: its facts take 131 MiB, and the limit is 128 MiB")
	testenv.Equal(t, "list", dir.Read("listing.txt"), "old")
	run(t, dir, "", "-- make -B a.o").OK()
}

func TestPasstestChecksTheWholeBuildStep(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("a"), "b.c": "int dubious(void) { return 0; } // want `100% dubious`\n" + source("main")})
	result := testenv.Passtest(t, testenv.GCC(t)).Run(t, listing(), dir.Join("a.c"), dir.Join("b.c"))
	testenv.Equal(t, "outputs", strings.ReplaceAll(result.Outputs["out"], dir.Path+"/", ""), "a.c a\nb.c dubious\nb.c main\n")
	testenv.Equal(t, "counter", result.Counters["ones"], 3)
	testenv.Equal(t, "findings", fmt.Sprint(result.Findings), fmt.Sprint([]passtest.Finding{{Pos: result.Func("dubious").Before.Pos(), Severity: "warning", Message: "100% dubious"}}))
	if _, err := os.Stat("listing.txt"); err == nil {
		t.Error("the test has written into its package")
	}
}
