package limits

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const memoryNote = "may take 200 MiB of memory; --server-memory changes that"

func TestServerMemoryIsLimited(t *testing.T) {
	dir := project(t, "hoards")
	dir.Write("gimbal.toml", "server-memory = '200MiB'\nretries = 0")
	dir.Write("wrapper", "#!/bin/sh\n$PASS\nexit $?\n")
	for _, server := range []string{unruly(t), "./wrapper"} {
		dir.Gimbal("run", "--pass", server, "--", "make", "-s", "hoards.o").Fails().Says("failed on function 'hoards'", memoryNote)
	}
}

func TestGarbageDoesNotMeetTheLimit(t *testing.T) {
	run(t, project(t, "litters"), "--server-memory 500MiB --retries 0 -- make -s").OK()
}

func TestPINServerMemoryIsLimited(t *testing.T) {
	dir := project(t, "quiet")
	dir.Gimbal("run", "--pass", "pin:"+dir.InstallPIN("pin", "hoard"), "--server-memory", "200MiB", "--retries", "0", "--", "make", "-s").
		Fails().Says(memoryNote)
}

func TestFindingsAreLimited(t *testing.T) {
	dir := project(t, "floods", "rambles", "nags")
	dir.Write("many.c", source(numbered("nags", 4)...))
	run(t, dir, "-- make -s floods.o").Fails().Says("failed on function 'floods': it has 200000 findings, and --max-findings is 100000")
	run(t, dir, "--max-findings 11 -- make -s rambles.o").Fails().Says("count as 21, with one more for each KiB of text, and --max-findings is 11")

	refused := run(t, dir, "--max-findings 11 --sarif x.sarif -- make -sk many.o nags.o").Fails().
		Says("error: gimbal: pass 'unruly' failed on the unit 'many.c': it has 12 findings, and --max-findings is 11")
	testenv.Equal(t, "findings printed", strings.Count(refused.Stderr, "[unruly]"), 3)
	testenv.Equal(t, "findings in the SARIF file", strings.Count(dir.Read("x.sarif"), "complaint"), 3)

	run(t, dir, "--max-findings 11 --on-failure skip -- make -s many.o").OK().Says("and is skipped there: it has 12 findings")
	if r := dir.Report(); r.Complete || r.Passes[0].Skipped != 4 || r.Passes[0].Findings != 0 {
		t.Errorf("want an incomplete run with 4 functions skipped: %+v", r)
	}
	for _, limit := range []string{"12", "0"} {
		run(t, dir, "--max-findings "+limit+" -- make -sB many.o").OK()
		testenv.Equal(t, "findings", dir.Report().Passes[0].Findings, 12)
	}
}

func TestWholeBuildFindingsAreLimited(t *testing.T) {
	dir := project(t)
	dir.Write("a.c", "void b(void), d(void); void a(void) { b(); } void c(void) { d(); }")
	dir.Write("b.c", "void a(void), c(void); void b(void) { a(); } void d(void) { c(); }")
	dir.Gimbal("run", "--pass", "callgraph", "--max-findings", "1", "--", "make", "-s").Fails().Says("on the whole build: it has", "--max-findings is 1")
}

func TestAddressSpace(t *testing.T) {
	dir := project(t, "quiet")
	dir.Env = append(dir.Env, "GIMBAL="+testenv.BuildPlain(t, "./cmd/gimbal")) // the race detector needs terabytes
	const build = "$GIMBAL run --isolate --pass stats -- make -sB"
	script(dir, build).OK() // in case the shim has to be built
	// What Go reserves depends on the machine, so each may either work or be refused.
	for _, limit := range []string{"900000", "1000000", "1400000"} {
		if result := script(dir, "ulimit -v "+limit+"; "+build); result.Status != 0 {
			testenv.Matches(t, result.Stderr, `\Agimbal: the limit on address space is `+limit+` KiB, .*'ulimit -v' to 2000000 or more\n\z`)
		}
	}
	script(dir, "ulimit -v 2000000; "+build).OK()
}
