package limits

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// wantAllBuilt also fails if anything in the engine has lacked a descriptor.
func wantAllBuilt(t *testing.T, dir *testenv.Dir, objects int) {
	t.Helper()
	testenv.Equal(t, "objects", len(dir.Files("*.o")), objects)
	if log := dir.Read("log"); strings.Contains(log, "too many open files") {
		t.Errorf("descriptors have run out:\n%s", log)
	}
}

// withRuntimeDirectory gives resident engines a place whose path is short enough for a socket.
func withRuntimeDirectory(t *testing.T, dir *testenv.Dir) {
	path, err := os.MkdirTemp("", "run")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(path) })
	dir.Env = append(dir.Env, "GIMBAL_RUNTIME_DIR="+path, "CC="+testenv.GCC(t).CC)
}

func TestCompilersWaitForDescriptors(t *testing.T) {
	dir := project(t, numbered("dawdles", 80)...)
	script(dir, `ulimit -n 64; $GIMBAL run --pass $PASS --log log --report report.json --tree . \
		--fault 'crash,function=*0,attempt=1' -- make -sk -j80`).OK()
	wantAllBuilt(t, dir, 80)
	if r := dir.Report(); !r.Complete || r.Units != 80 || r.Restarts == 0 {
		t.Errorf("want 80 units, and restarts: %+v", r)
	}
}

// The driver is waited for on behalf of each unit, and starts the next compiler meanwhile.
func TestTheLimitThatARefusalNamesIsEnough(t *testing.T) {
	dir := project(t, numbered("quiet", 12)...)
	build := `; $GIMBAL run --pass $PASS --pass loop-checks --log log --report report.json -- ` + testenv.GCC(t).CC + ` -c *.c`
	refusal := script(dir, "ulimit -n 30"+build)
	needed := regexp.MustCompile(`^gimbal: the limit on open files is 30, and gimbal needs at least (\d+) .*'ulimit -n'\n$`).FindStringSubmatch(refusal.Stderr)
	if needed == nil || refusal.Status != 2 {
		t.Fatalf("status %d: %s", refusal.Status, refusal.Stderr)
	}
	script(dir, "ulimit -n "+needed[1]+build).OK()
	wantAllBuilt(t, dir, 12)
	testenv.Equal(t, "complete", dir.Report().Complete, true)
	script(dir, "ulimit -n 64"+strings.Replace(build, "--log", "--isolate --twice --log", 1)).OK() // four servers
	for _, limit := range []string{"6", "14"} {
		testenv.Matches(t, script(dir, "ulimit -n "+limit+build).Fails().Stderr, `\Agimbal: .*open files is `+limit+`, .*'ulimit -n'\n\z`)
	}
}

// serve starts an engine with 64 descriptors, whose id is then in $engine.
const serve = `set -e; mkfifo said; flags=$($GIMBAL flags --cc $CC --pass $PASS)
	(ulimit -n 64; exec $GIMBAL serve --pass $PASS --log log --report report.json 2>said) &
	engine=$!; exec 3<said; until [[ $line = *serving* ]]; do read -r line <&3; done
	`

func TestCompilersWaitForAResidentEngine(t *testing.T) {
	dir := project(t, numbered("dawdles", 80)...)
	withRuntimeDirectory(t, dir)
	script(dir, serve+`make -s -j80 CFLAGS="$flags"; $GIMBAL status; kill $engine; wait $engine`).OK()
	wantAllBuilt(t, dir, 80)
	testenv.Equal(t, "units", dir.Report().Units, 80)
}

func TestWaitingCompilersAreServedAfterASignal(t *testing.T) {
	dir := project(t)
	withRuntimeDirectory(t, dir)
	// A compiler has connected by the time that it opens its header, which is a pipe.
	script(dir, serve+`for i in {1..20}; do
			mkfifo $i.h; echo "#include \"$i.h\"" >$i.c; $CC $flags -c $i.c &
		done
		for i in {1..20}; do exec {header}>$i.h; headers+=($header); done
		kill $engine; until [[ $line = *waiting* ]]; do read -r line <&3; done
		for header in ${headers[@]}; do echo 'void quiet(void) {}' >&$header; exec {header}>&-; done
		wait $engine; wait`).OK()
	wantAllBuilt(t, dir, 20)
}

func TestCompilersWaitForPINServers(t *testing.T) {
	dir := project(t, numbered("quiet", 24)...)
	withRuntimeDirectory(t, dir)
	dir.InstallPIN("pin", "passes")
	script(dir, `ulimit -n 64; $GIMBAL run --pass pin:pin/pin_server --log log -- make -s -j24`).OK()
	wantAllBuilt(t, dir, 24)

	dir.Take("*.o")
	const flags = `flags="$($GIMBAL flags --cc $CC --pin --idle 1s --log log) -fplugin-arg-libpin_gcc_client-server_path=$PWD/pin/pin_server"; `
	script(dir, flags+`ulimit -n 30; $CC $flags -c quiet_0.c`).Fails().Says("the limit on open files is 30")
	// Each unit has other arguments, and so an engine of its own.
	script(dir, flags+`ulimit -n 64; make -s -j24 CFLAGS="$flags -fplugin-arg-libpin_gcc_client-unit=\$@"`).OK()
	wantAllBuilt(t, dir, 24)
}

func TestBenchmarkRefusesMoreClientsThanFit(t *testing.T) {
	script(project(t), "ulimit -n 512; $GIMBAL bench latency --clients 256 --duration 1ms").Fails().Says("clients, not 256; raise it with 'ulimit -n'")
}
