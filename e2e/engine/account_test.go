package engine

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestWrongCallsAreRefusedBeforeTheBuild(t *testing.T) {
	dir := project(t, map[string]string{"typo.toml": "retires = 1\n"})
	for flags, want := range map[string]string{
		"--pass lower-swich":                  `did you mean "lower-switch"?`,
		"--pass STATS":                        `did you mean "stats"?`,
		"--pass lower-switch,mod=tree":        `did you mean "mode"?`,
		"--pass lower-switch,mode=liner":      `did you mean "linear"?`,
		"--pass forbid-calls":                 "needs the option names",
		"--pass forbid-calls,names=gets,puts": "join the items of a list with +",
		"--isolated":                          `did you mean "--isolate"?`,
		"--on-failure skp":                    `did you mean "skip"?`,
		"--fault crsh":                        `did you mean "crash"?`,
		"--config typo.toml":                  `typo.toml: unknown key "retires"; did you mean "retries"?`,
		"--config missing.toml":               "missing.toml: no such file",
		"--report missing/report.json":        "cannot write the report",
		"--sarif missing/x.sarif":             "cannot write the SARIF file",
		"--log missing/log":                   "cannot write the log",
		"--sarif ./report.json":               "cannot be both the report and the SARIF file",
		"--isolate true":                      `"true" stands before --`,
		"-pass stats":                         `did you mean "--pass"?`,
	} {
		testenv.Equal(t, flags+": status", run(dir, flags, "--", "touch", "built.o").Says(want).Status, 2)
	}
	for args, want := range map[string]string{
		"help rnu":               `unknown command "rnu"`,
		"completion bsh":         `unknown command "bsh"`,
		"new":                    "usage: gimbal new DIR",
		"run --pass stats":       "no command to run; usage: gimbal run",
		"--pass stats -- make":   "flags follow the command",
		"run -- no-such-program": `"no-such-program": executable file not found`,
	} {
		testenv.Equal(t, args+": status", dir.Gimbal(strings.Fields(args)...).Says(want).Status, 2)
	}
	testenv.Equal(t, "what was built", len(dir.Files("*.o")), 0)
}

// switches has ten functions to a unit, each with a finding, and half with a switch.
func switches(t *testing.T, units int) *testenv.Dir {
	text := "int system(const char *);\n"
	for i := range 5 {
		text += fmt.Sprintf("int plain%d(void) { return system(\"\"); }\n", i)
		text += fmt.Sprintf("int choice%d(int x) { switch (x) { case 1: return 7; case 4: return system(\"\"); case 9: return 1; } return 0; }\n", i)
	}
	sources := map[string]string{}
	for unit := range units {
		sources[fmt.Sprint(unit, ".c")] = text
	}
	return project(t, sources)
}

const threePasses = "--pass stats --pass forbid-calls,names=system --pass lower-switch "

func TestReportHasThePromisedKeys(t *testing.T) {
	dir := switches(t, 2)
	run(dir, threePasses+"-- sh -c", "make -s && "+testenv.GCC(t).CC+" -E 0.c").OK()
	var report map[string]any
	dir.ReadJSON("report.json", &report)
	for key, want := range map[string]any{"version": 1, "units": 2, "failed_units": 0, "functions": 20, "restarts": 0, "faults": 0} {
		testenv.Equal(t, key, report[key], want)
	}
	for i, keys := range []map[string]any{
		{"name": "stats", "at": "early", "functions": 20, "changed": 0, "findings": 0, "retries": 0, "skipped": 0},
		{"name": "forbid-calls", "functions": 20, "changed": 0, "findings": 20},
		{"name": "lower-switch", "functions": 20, "changed": 10, "findings": 0},
	} {
		for key, want := range keys {
			testenv.Equal(t, fmt.Sprint("pass ", i, ": ", key), report["passes"].([]any)[i].(map[string]any)[key], want)
		}
	}
}

func TestFaultsRepeatAndChangeNeitherObjectsNorCounts(t *testing.T) {
	dir := switches(t, 6)
	run(dir, threePasses+"-- make -s").OK()
	cleanObjects, clean := dir.Files("*.o"), dir.Report()

	flags := threePasses + "--seed 1 --retries 20"
	for _, spec := range fault.All() {
		if spec.Kind != fault.Hang && spec.Kind != fault.Drop { // a timeout that is short could also strike by chance
			flags += " --fault " + spec.String()
		}
	}
	var hits []string
	for _, jobs := range []string{"-j1", "-j6"} {
		result := run(dir, flags, "--", "make", "-sB", jobs).OK().Says("--seed 1 repeats them")
		testenv.Equal(t, "same objects", maps.Equal(dir.Files("*.o"), cleanObjects), true)
		testenv.Equal(t, "warnings", strings.Count(result.Stderr, "[forbid-calls]"), 60)
		report := dir.Report()
		hits = append(hits, fmt.Sprint(report.Faults, report.Passes))
		retries := 0
		for i := range report.Passes {
			retries += report.Passes[i].Retries
			report.Passes[i].Retries = 0
		}
		testenv.Equal(t, "sums", report.Passes, clean.Passes)
		testenv.Equal(t, "there were faults, restarts and retries", min(report.Faults, report.Restarts, retries) > 0, true)
	}
	testenv.Equal(t, "faults and retries at -j6", hits[1], hits[0])
}

func TestPositionThatNeverCameIsTold(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("f", "g")})
	run(dir, "--pass stats,at=after:pre", compile(t, "-O0", "a.c")...).OK().Says("stats did not run on 2 functions, such as 'f'", "after:pre")
	pass := dir.Report().Passes[0]
	testenv.Equal(t, "functions and skipped", []int{pass.Functions, pass.Skipped}, []int{0, 2})
}

func TestFunctionOverFourMegabytes(t *testing.T) {
	const size = 5 << 20
	text := "int puts(const char *);\nint f(int a, int b) { return a + b; }\nint main(int n, char **v) { return puts(\"" + strings.Repeat("x", size) + "\") < 0 ? 9 : n + 1; }\n"
	dir := project(t, map[string]string{"a.c": text})
	run(dir, "--pass", testenv.Self(t), "--", testenv.GCC(t).CC, "-fchecking", "a.c").OK()
	testenv.Equal(t, "bytes printed by a main that now returns 1 - 1", len(dir.Run("./a.out").OK().Stdout), size+1)
	// That shows little unless the string travels.
	testenv.Equal(t, "the dump has the string", len(dir.Gimbal(append([]string{"dump"}, compile(t, "a.c")...)...).OK().Stdout) > size, true)
}

func TestProgressShowsOnlyOnATerminal(t *testing.T) {
	dir := switches(t, 2)
	const line = "gimbal: 2 units done, 20 findings"
	build := strings.Fields("run --pass forbid-calls,names=system -- make -sB")
	if piped := dir.Gimbal(build...).OK(); strings.Contains(piped.Stdout+piped.Stderr, "units done") || strings.Contains(piped.Stdout+piped.Stderr, "\x1b") {
		t.Errorf("a pipe got: %q", piped.Stdout+piped.Stderr)
	}

	screen, terminal := openTerminal(t)
	dir.Env = []string{"TERM=xterm"}
	// The build goes on until the line has been seen.
	command := dir.Command(testenv.Binary(t), "run", "--quiet", "--pass", "forbid-calls,names=system", "--", "sh", "-c", "make -sB && cat")
	command.Stderr = terminal
	input, err := command.StdinPipe()
	if err := errors.Join(err, command.Start(), terminal.Close()); err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	for !strings.Contains(shown.String(), line) {
		if _, err := io.CopyN(&shown, screen, 1); err != nil {
			t.Fatalf("no %q in %q", line, shown.String())
		}
	}
	_ = input.Close()
	rest, _ := io.ReadAll(screen)
	if err := command.Wait(); err != nil || !strings.HasSuffix(string(rest), "\x1b[1;24r\x1b[24;1H\x1b[2K\x1b8") {
		t.Errorf("the last row was not given back: %v, %q", err, rest)
	}
}

func openTerminal(t *testing.T) (screen, terminal *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = screen.Close() })
	fd := int(screen.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	if err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return screen, terminal
}
