package resident

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// newPINUser has a server in pin/, and returns the flags that run it. Its
// engines are stopped when the test ends.
func newPINUser(t *testing.T, settings ...string) (*user, []string) {
	u := newUser(t)
	t.Cleanup(func() {
		all, _ := AskAll(u.runtime)
		for _, status := range all {
			awaitEnd(t, status.PID, unix.SIGTERM)
		}
		// A background engine inherits no GORACE, so it reports races to its standard error.
		if said, _ := os.ReadFile(filepath.Join(u.runtime, "crashes.log")); bytes.Contains(said, []byte("DATA RACE")) {
			t.Errorf("a background engine had a data race:\n%s", said)
		}
	})
	return u, append(u.flags(append(settings, "--pin")...), argument+"server_path="+u.InstallPIN("pin", "first"))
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

func (u *user) engineOf(compile testenv.Result) int {
	u.t.Helper()
	for pid := range enginesIn(compile.OK().Stderr) {
		return pid
	}
	u.t.Fatalf("the pass did not run:\n%s", compile.Stderr)
	return 0
}

// makeUnits compiles so many units, and returns what was printed.
func (u *user) makeUnits(flags []string, units, jobs int) string {
	u.t.Helper()
	u.Write("one.c", "int one(void) { return 1; }\n")
	u.Write("Makefile", fmt.Sprintf("all: $(shell seq -f %%g.s %d)\n%%.s:\n\t+@%s '%s' -S one.c -o $@\n", units, u.cc, strings.Join(flags, "' '")))
	return u.Run("make", "-r", "-j"+strconv.Itoa(jobs)).OK().Stderr
}

func TestRacingCompilersStartOneEngine(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1h")
	engines := enginesIn(u.makeUnits(flags, 64, 64))
	for pid, units := range engines {
		if len(engines) != 1 || units != 64 {
			t.Errorf("units by engine: %v", engines)
		}
		testenv.Matches(t, u.Gimbal("status").OK().Stdout, fmt.Sprintf("process %d,", pid), "64 units done, 0 failed", `^  pass +64 `)
		awaitEnd(t, pid, unix.SIGTERM)
	}
	u.wantNoSockets()
}

func TestIdleExitLosesNoCompiler(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1ns")
	total := 0
	for pid, units := range enginesIn(u.makeUnits(flags, 24, 2)) {
		total += units
		awaitEnd(t, pid, 0)
	}
	if total != 24 {
		t.Errorf("the pass ran on %d units of 24", total)
	}

	finish := u.hold(flags) // a busy engine is not idle
	busy := u.engineOf(u.compile(flags, "-c", "a.c"))
	u.must(finish())
	awaitEnd(t, busy, 0)
	u.wantNoSockets()
}

func TestEngineHoldsNothingOfTheBuild(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1h")
	reader, writer, err := os.Pipe()
	u.must(err)
	defer func() { _ = reader.Close() }()
	compiler := u.Command(u.cc, append(flags, "-pipe", "a.c")...)
	compiler.Stdout, compiler.Stderr, compiler.ExtraFiles = writer, writer, []*os.File{writer, writer, 9: writer}
	u.must(compiler.Start())
	u.must(writer.Close())
	said, err := io.ReadAll(reader) // ends only when no process holds the pipe
	u.must(err)
	u.must(compiler.Wait())
	u.Run("./a.out").OK()

	engine := u.engineOf(u.compile(flags, "-c", "a.c"))
	if enginesIn(string(said))[engine] != 1 {
		t.Errorf("the engine %d is not the first compiler's:\n%s", engine, said)
	}
	session, _ := unix.Getsid(engine)
	if directory, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", engine)); session != engine || directory != "/" {
		t.Errorf("the engine %d is in session %d and in %s", engine, session, directory)
	}
}

func TestEachCompilerGetsItsOwnPass(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1h")
	u.must(os.Mkdir(u.Join("brief"), 0o700))
	first := u.Run("env", slices.Concat([]string{"TMPDIR=" + u.Join("brief"), "PIN_ECHO=early", u.cc, "-c", "a.c"}, flags)...)
	engine := u.engineOf(first.Says("pass=first args=null level=1 ", "env=early"))
	u.must(os.RemoveAll(u.Join("brief")))
	same := fmt.Sprint("engine=", engine)
	u.compile(flags, "-c", "a.c", argument+"bare", argument+"at=a,b -fPIE", argument+"log_level=2").OK().
		Says(`args={"at":"a,b -fPIE","bare":""} level=2`, "env= ", "hardening option -fPIE", same)

	for _, place := range []string{"x y", "z"} {
		u.InstallPIN(place+"/pin", place)
		u.Run("env", "-C", place, "PIN_ECHO=of "+place, u.cc, flags[0], argument+"server_path=pin/pin_server", "-c", "../a.c").OK().
			Says(fmt.Sprintf("pass=%s args=null level=1 in=%[1]s env=of %[1]s ", place), same)
	}
	for i := range 2 * maxIdleEngines {
		u.compile(flags, "-c", "a.c", fmt.Sprint(argument, "n=", i)).OK().Says(fmt.Sprintf(`{"n":"%d"}`, i), same)
	}
	all, err := AskAll(u.runtime)
	u.must(err)
	if kept := len(all[0].Engines); kept > maxIdleEngines+all[0].Compilers {
		t.Errorf("%d engines are kept", kept)
	}
}

func TestChangedFilesAreNoticed(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1h")
	compile := func() testenv.Result { return u.compile(flags, "-c", "a.c") }
	compile().OK().Says("pass=first")

	before, err := os.Stat(u.Join("pin/libpin_user.so"))
	u.must(err)
	u.Write("pin/libpin_user.so", "other")
	u.must(os.Chtimes(u.Join("pin/libpin_user.so"), before.ModTime(), before.ModTime()))
	compile().Fails().Says("libpin_user.so does not match its checksum")
	server := u.InstallPIN("pin", "other")
	compile().OK().Says("pass=other")

	u.Write("pin/pin-gcc-client.json", "\ufeff{\"//\": 1, // a\r\n\"//\": 2, \"sha256file\": \"stricter\", \"timeout\": 1}")
	u.Write("stricter", strings.Repeat("0", 64)+"  a.c\n")
	compile().Fails().Says("a.c does not match its checksum")
	u.must(os.Remove(u.Join("stricter")))
	compile().OK().Says("pass=other", `"timeout" is a whole number`, "no checksum file")

	u.Install("/bin/false", server)
	compile().Fails().Says("cannot start")
	u.must(os.Remove(u.Join("pin/libpin_user.sha256")))
	compile().Fails().Says("needs its checksum file")
	u.must(os.Remove(server))
	compile().Fails().Says("cannot be found")
}

func TestKilledEngineIsReplaced(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1h")
	engine := u.engineOf(u.compile(flags, "-c", "a.c"))
	finish := u.hold(flags)
	awaitEnd(t, engine, unix.SIGKILL)
	if finish() == nil {
		t.Error("the compiler succeeded without its pass")
	}
	if u.engineOf(u.compile(flags, "-c", "a.c")) == engine {
		t.Error("the same engine")
	}
}

func TestClientFile(t *testing.T) {
	u, flags := newPINUser(t, "--idle", "1h")
	u.compile(flags, "-E", "a.c").OK().Quiet()
	u.wantNoSockets()

	// An installed copy, under gimbal run, and with an object like plain GCC's.
	client := strings.TrimPrefix(flags[0], "-fplugin=")
	copied := u.Join("libpin_gcc_client.so")
	u.Install(client, copied)
	flags = []string{"-fplugin=" + copied, flags[1]}
	u.compile(nil, "-g", "-O2", "-c", "a.c", "-o", "plain.o").OK()
	u.Gimbal(slices.Concat([]string{"run", "--pass", "stats", "--", u.cc, "-fchecking", "-g", "-O2", "-c", "a.c"}, flags)...).OK().
		Says("pass=first", "stats, over 1 unit")
	if u.Read("a.o") != u.Read("plain.o") {
		t.Error("the object differs from plain GCC's")
	}

	alter := func(from, to string) {
		u.must(os.WriteFile(copied, bytes.Replace([]byte(testenv.ReadFile(t, client)), []byte(from), []byte(to), 1), 0o755))
	}
	digest, err := gcc.ShimDigest()
	u.must(err)
	alter(digest, strings.Repeat("0", len(digest)))
	u.compile(flags, "-c", "a.c").Fails().Says("from another version of gimbal")
	alter("/gimbal\x00__launch", "/absent\x00__launch")
	u.compile(flags, "-c", "a.c").Fails().Says("this plugin needs", "gimbal flags --pin")
}

func TestClientRefusesAnOpenDirectory(t *testing.T) {
	u, flags := newPINUser(t)
	u.must(os.Chmod(u.runtime, 0o777))
	u.compile(flags, "-c", "a.c").Fails().Says("mode 0700", "cannot start the engine")
	u.wantNoSockets()
}

func TestServeRunsAPINServer(t *testing.T) {
	u := newUser(t)
	engine := u.serve("--pass", "pin:"+u.InstallPIN("pin", "first"))
	u.compile(u.flags(), "-c", "a.c").OK().Says("pass=first")
	engine.signal(unix.SIGTERM)
	engine.wantExit(0)
}
