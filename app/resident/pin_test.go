package resident

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const argument = "-fplugin-arg-libpin_gcc_client-"

// newPINHome has a server in pin/, and returns the flags that run it. Its
// engines are stopped when the test ends.
func newPINHome(t *testing.T, settings ...string) (*home, []string) {
	h := newHome(t)
	t.Cleanup(func() {
		all, _ := AskAll(h.runtime)
		for _, status := range all {
			awaitEnd(t, status.PID, unix.SIGTERM)
		}
	})
	return h, append(h.flags(append(settings, "--pin")...), argument+"server_path="+h.InstallPIN("pin", "first"))
}

// awaitEnd sends the signal, unless it is 0, to an engine that the test has started.
func awaitEnd(t *testing.T, pid int, signal unix.Signal) {
	t.Helper()
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return // it has gone
	}
	defer func() { _ = unix.Close(process) }()
	_ = unix.PidfdSendSignal(process, signal, nil, 0)
	ended := 0
	for err = unix.EINTR; err == unix.EINTR; {
		ended, err = unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, 60_000)
	}
	if ended != 1 {
		_ = unix.PidfdSendSignal(process, unix.SIGKILL, nil, 0)
		t.Errorf("the engine %d did not exit", pid)
	}
}

// enginesIn counts the units that each engine has served, by what their servers printed.
func enginesIn(output string) map[int]int {
	engines := map[int]int{}
	for _, match := range regexp.MustCompile(`engine=(\d+)`).FindAllStringSubmatch(output, -1) {
		pid, _ := strconv.Atoi(match[1])
		engines[pid]++
	}
	return engines
}

func (h *home) engineOf(compile testenv.Result) int {
	h.t.Helper()
	for pid := range enginesIn(compile.OK().Stderr) {
		return pid
	}
	h.t.Fatalf("the pass did not run:\n%s", compile.Stderr)
	return 0
}

// makeUnits compiles so many units, and returns what was printed.
func (h *home) makeUnits(flags []string, units, jobs int) string {
	h.t.Helper()
	h.Write("one.c", "int one(void) { return 1; }\n")
	h.Write("Makefile", fmt.Sprintf("all: $(shell seq -f %%g.s %d)\n%%.s:\n\t+@%s '%s' -S one.c -o $@\n", units, h.cc, strings.Join(flags, "' '")))
	return h.Run("make", "-r", "-j"+strconv.Itoa(jobs)).OK().Stderr
}

func TestRacingCompilersStartOneEngine(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1h")
	engines := enginesIn(h.makeUnits(flags, 64, 64))
	for pid, units := range engines {
		if len(engines) != 1 || units != 64 {
			t.Errorf("units by engine: %v", engines)
		}
		wantMatches(t, h.Gimbal("status").OK().Stdout, fmt.Sprintf("process %d,", pid), "64 units done, 0 failed", `^  pass +64 `)
		awaitEnd(t, pid, unix.SIGTERM)
	}
	h.wantNoSockets()
}

func TestIdleExitLosesNoCompiler(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1ns")
	total := 0
	for pid, units := range enginesIn(h.makeUnits(flags, 24, 2)) {
		total += units
		awaitEnd(t, pid, 0)
	}
	if total != 24 {
		t.Errorf("the pass ran on %d units of 24", total)
	}

	finish := h.hold(flags) // a busy engine is not idle
	busy := h.engineOf(h.compile(flags, "-c", "a.c"))
	h.must(finish())
	awaitEnd(t, busy, 0)
	h.wantNoSockets()
}

func TestEngineHoldsNothingOfTheBuild(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1h")
	reader, writer, err := os.Pipe()
	h.must(err)
	defer func() { _ = reader.Close() }()
	compiler := h.Command(h.cc, append(flags, "-pipe", "a.c")...)
	compiler.Stdout, compiler.Stderr, compiler.ExtraFiles = writer, writer, []*os.File{writer, writer, 9: writer}
	h.must(compiler.Start())
	h.must(writer.Close())
	said, err := io.ReadAll(reader) // ends only when no process holds the pipe
	h.must(err)
	h.must(compiler.Wait())
	h.Run("./a.out").OK()

	engine := h.engineOf(h.compile(flags, "-c", "a.c"))
	if enginesIn(string(said))[engine] != 1 {
		t.Errorf("the engine %d is not the first compiler's:\n%s", engine, said)
	}
	session, _ := unix.Getsid(engine)
	if directory, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", engine)); session != engine || directory != "/" {
		t.Errorf("the engine %d is in session %d and in %s", engine, session, directory)
	}
}

func TestEachCompilerGetsItsOwnPass(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1h")
	h.must(os.Mkdir(h.Join("brief"), 0o700))
	first := h.Run("env", slices.Concat([]string{"TMPDIR=" + h.Join("brief"), "PIN_ECHO=early", h.cc, "-c", "a.c"}, flags)...)
	engine := h.engineOf(first.Says("pass=first args=null level=1 ", "env=early"))
	h.must(os.RemoveAll(h.Join("brief")))
	same := fmt.Sprint("engine=", engine)
	h.compile(flags, "-c", "a.c", argument+"bare", argument+"at=a,b -fPIE", argument+"log_level=2").OK().
		Says(`args={"at":"a,b -fPIE","bare":""} level=2`, "env= ", "hardening option -fPIE", same)

	for _, place := range []string{"x y", "z"} {
		h.InstallPIN(place+"/pin", place)
		h.Run("env", "-C", place, "PIN_ECHO=of "+place, h.cc, flags[0], argument+"server_path=pin/pin_server", "-c", "../a.c").OK().
			Says(fmt.Sprintf("pass=%s args=null level=1 in=%[1]s env=of %[1]s ", place), same)
	}
	for i := range 2 * spareEngines {
		h.compile(flags, "-c", "a.c", fmt.Sprint(argument, "n=", i)).OK().Says(fmt.Sprintf(`{"n":"%d"}`, i), same)
	}
	all, err := AskAll(h.runtime)
	h.must(err)
	if kept := len(all[0].Engines); kept > spareEngines+all[0].Compilers {
		t.Errorf("%d engines are kept", kept)
	}
}

func TestChangedFilesAreNoticed(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1h")
	compile := func() testenv.Result { return h.compile(flags, "-c", "a.c") }
	compile().OK().Says("pass=first")

	before, err := os.Stat(h.Join("pin/libpin_user.so"))
	h.must(err)
	h.Write("pin/libpin_user.so", "other")
	h.must(os.Chtimes(h.Join("pin/libpin_user.so"), before.ModTime(), before.ModTime()))
	compile().Fails().Says("libpin_user.so does not match its checksum")
	server := h.InstallPIN("pin", "other")
	compile().OK().Says("pass=other")

	h.Write("pin/pin-gcc-client.json", "\ufeff{\"//\": 1, // a\r\n\"//\": 2, \"sha256file\": \"stricter\", \"timeout\": 1}")
	h.Write("stricter", strings.Repeat("0", 64)+"  a.c\n")
	compile().Fails().Says("a.c does not match its checksum")
	h.must(os.Remove(h.Join("stricter")))
	compile().OK().Says("pass=other", `"timeout" is a whole number`, "no checksum file")

	h.Install("/bin/false", server)
	compile().Fails().Says("cannot start")
	h.must(os.Remove(h.Join("pin/libpin_user.sha256")))
	compile().Fails().Says("needs its checksum file")
	h.must(os.Remove(server))
	compile().Fails().Says("cannot be found")
}

func TestKilledEngineIsReplaced(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1h")
	engine := h.engineOf(h.compile(flags, "-c", "a.c"))
	finish := h.hold(flags)
	awaitEnd(t, engine, unix.SIGKILL)
	if finish() == nil {
		t.Error("the compiler succeeded without its pass")
	}
	if h.engineOf(h.compile(flags, "-c", "a.c")) == engine {
		t.Error("the same engine")
	}
}

func TestClientFile(t *testing.T) {
	h, flags := newPINHome(t, "--idle", "1h")
	h.compile(flags, "-E", "a.c").OK().Quiet()
	h.wantNoSockets()

	// An installed copy, under gimbal run, and with an object like plain GCC's.
	client := strings.TrimPrefix(flags[0], "-fplugin=")
	copied := h.Join("libpin_gcc_client.so")
	h.Install(client, copied)
	flags = []string{"-fplugin=" + copied, flags[1]}
	h.compile(nil, "-g", "-O2", "-c", "a.c", "-o", "plain.o").OK()
	h.Gimbal(slices.Concat([]string{"run", "--pass", "stats", "--", h.cc, "-fchecking", "-g", "-O2", "-c", "a.c"}, flags)...).OK().
		Says("pass=first", "stats, over 1 unit")
	if h.Read("a.o") != h.Read("plain.o") {
		t.Error("the object differs from plain GCC's")
	}

	alter := func(from, to string) {
		h.must(os.WriteFile(copied, bytes.Replace([]byte(testenv.ReadFile(t, client)), []byte(from), []byte(to), 1), 0o755))
	}
	digest, err := gcc.ShimDigest()
	h.must(err)
	alter(digest, strings.Repeat("0", len(digest)))
	h.compile(flags, "-c", "a.c").Fails().Says("from another version of gimbal")
	alter("/gimbal\x00__launch", "/absent\x00__launch")
	h.compile(flags, "-c", "a.c").Fails().Says("this plugin needs", "gimbal flags --pin")
}

func TestClientRefusesAnOpenDirectory(t *testing.T) {
	h, flags := newPINHome(t)
	h.must(os.Chmod(h.runtime, 0o777))
	h.compile(flags, "-c", "a.c").Fails().Says("mode 0700", "cannot start the engine")
	h.wantNoSockets()
}

func TestServeRunsAPINServer(t *testing.T) {
	h := newHome(t)
	engine := h.serve("--pass", "pin:"+h.InstallPIN("pin", "first"))
	h.compile(h.flags(), "-c", "a.c").OK().Says("pass=first")
	engine.signal(unix.SIGTERM)
	engine.wantExit(0)
}
