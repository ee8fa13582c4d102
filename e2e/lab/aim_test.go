package lab

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

var faultRecord = regexp.MustCompile(`msg="fault injected" run=\d+ kind=(\S+) source=(\S+) function=(.+) pass=(\S+) attempt=(\d+) repeat=(.*)`)

// hits lists the log's records of faults, each as "kind source function pass attempt".
func hits(dir *testenv.Dir) (all []string) {
	for _, record := range faultRecord.FindAllStringSubmatch(dir.Read("log"), -1) {
		all = append(all, strings.Join(record[1:6], " "))
	}
	slices.Sort(all)
	return all
}

func TestAFaultHitsWhatItIsAimedAt(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("parse"), "src/a.c": source("parse", "print"), "lib/src/b.c": source("parse_all")})
	for aim, want := range map[string]string{
		"function=parse,unit=src/*,pass=stats":      "src/a.c parse stats",
		"function=p*t":                              "src/a.c print identity,src/a.c print stats",
		"unit=a.c,function=parse,pass=identity":     "a.c parse identity,src/a.c parse identity",
		"unit=./a.c,pass=stats":                     "a.c parse stats",
		"unit=" + dir.Join("lib/*") + ",pass=stats": "lib/src/b.c parse_all stats",
	} {
		run(dir, "--pass stats --pass identity", "--fault", "duplicate,"+aim).OK()
		testenv.Equal(t, aim, strings.Join(hits(dir), ","), "duplicate "+strings.ReplaceAll(want, ",", " 1,duplicate ")+" 1")
	}
}

func TestAimedFaultsFollowEachOtherByAttempt(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("parse", "print")})
	const first = "--pass identity --fault crash,function=parse,attempt=1 "
	run(dir, first+"--fault garbage,attempt=2 --fault delay,attempt=3,delay=2ms,jitter=1ms").OK()
	testenv.Equal(t, "the faults", hits(dir), []string{"crash a.c parse identity 1", "delay a.c parse identity 3", "garbage a.c parse identity 2"})
	testenv.Matches(t, dir.Read("log"), `"server ended".*killed after the injected fault crash`, `"attempt failed".*under the injected fault garbage`)
	if strings.Contains(dir.Read("log"), "signal: killed") {
		t.Error("an injected crash looks like an accident")
	}
	run(dir, "--pass identity --fault crash,function=parse").Fails().Says("failed on function 'parse' 3 times: under the injected fault crash")
}

func TestAnAimThatMissesIsReported(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("parse")})
	run(dir, "--pass stats --fault crash,function=prase").OK().Says("warning: --fault crash,function=prase has hit nothing")
	run(dir, "--pass stats --fault crash,pass=stat").Fails().Says(`this run has no pass "stat"`, `did you mean "stats"?`)
}

func TestSourcesOfOneNameMeetTheirOwnFaultsWhereverTheProjectIs(t *testing.T) {
	t.Parallel()
	sources := map[string]string{}
	for n := range 6 {
		sources[fmt.Sprint(n, "/main.c")] = source("a", "b", "c", "d", "e", "f", "g", "h")
	}
	const flags = "--pass stats --seed 1 --fault duplicate,rate=0.5"
	dir, elsewhere := testenv.NewDir(t, withMakefile(t, sources)), testenv.NewDir(t, sources)
	run(dir, flags).OK()
	functions := map[string]string{}
	for _, hit := range hits(dir) {
		functions[strings.Fields(hit)[1]] += strings.Fields(hit)[2]
	}
	testenv.Equal(t, "different sets of functions", len(slices.Compact(slices.Sorted(maps.Values(functions)))), 6)

	// CMake names sources from the root, by whatever path it was given.
	link := t.TempDir() + "/link"
	if err := os.Symlink(elsewhere.Path, link); err != nil {
		t.Fatal(err)
	}
	elsewhere.Write("Makefile", strings.Replace(sources["Makefile"], "$(<F)", link+"/$<", 1))
	run(elsewhere, flags).OK()
	testenv.Equal(t, "the faults in a copy", hits(elsewhere), hits(dir))
	for _, root := range []string{link, elsewhere.Path} {
		run(elsewhere, "--pass stats --fault duplicate,function=a,unit="+root+"/3/*").OK()
		testenv.Equal(t, "the faults under "+root, hits(elsewhere), []string{"duplicate 3/main.c a stats 1"})
	}
}

func TestEachRecordRepeatsItsFaultAlone(t *testing.T) {
	t.Parallel()
	dir := testenv.NewDir(t, map[string]string{"a,[1].cc": "int f(int a, int b) { return a; } int f(long) { return 1; }\n" +
		"struct S { int operator*(S); }; int S::operator*(S) { return 2; }"})
	build := func(fault string) string {
		_ = os.Remove(dir.Join("log"))
		dir.Gimbal("run", "--log", "log", "--pass", "stats", "--fault", fault, "--", testenv.GCC(t).CXX, "-c", "a,[1].cc").OK()
		return dir.Read("log")
	}
	records := faultRecord.FindAllStringSubmatch(build("duplicate,rate=1"), -1)
	testenv.Equal(t, "faults", len(records), 3)
	for _, record := range records {
		fault, _ := strconv.Unquote(record[6])
		again := faultRecord.FindAllStringSubmatch(build(fault), -1)
		if len(again) != 1 || again[0][6] != record[6] {
			t.Errorf("%s hit %q", fault, again)
		}
	}
}

func TestACutOnTheCompilersSocketFailsItsUnitAlone(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("parse"), "b.c": source("print")})
	for _, pass := range []string{"stats", "identity"} {
		run(dir, "--pass "+pass+" --fault torn-frame,socket=compiler,cut=true,function=parse").Fails().
			Says("lost the connection to the engine", "1 unit failed")
		testenv.Equal(t, "objects", slices.Collect(maps.Keys(dir.Take("*.o"))), []string{"b.o"})
	}
}

func TestEveryFrameMayBeSlowOrTorn(t *testing.T) {
	dir := project(t, map[string]string{"a.c": "int f(int a) { switch (a) { case 1: return 7; case 50: return 9; } return 0; }\n" + source("g", "h")})
	const passes = "--pass lower-switch --pass identity,at=late --retries 0 "
	run(dir, passes).OK()
	want := dir.Files("*.o")
	for _, socket := range []string{"server", "compiler"} {
		for _, fault := range []string{"slow-link,bandwidth=50kB", "torn-frame,cut=false,delay=2ms"} {
			run(dir, passes+"--fault "+fault+",rate=1,socket="+socket).OK()
			testenv.Equal(t, "same objects", maps.Equal(dir.Files("*.o"), want), true)
			testenv.Equal(t, "faults", dir.Report().Faults, 4)
		}
	}
}
