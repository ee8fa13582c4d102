package resident

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const program = `
int pick(int n) { switch (n) { case 1: return 7; case 2: return 9; case 5: return 0; } return 1; }
int main(int argc, char **argv) { return pick(argc + 4); }
`

// A home is a user with a runtime directory of their own.
type home struct {
	*testenv.Dir
	t       *testing.T
	runtime string
	cc      string
}

func newHome(t *testing.T) *home {
	t.Parallel()
	runtime, err := os.MkdirTemp("", "run") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(runtime) })
	h := &home{testenv.NewDir(t, map[string]string{"a.c": program}), t, runtime, testenv.GCC(t).CC}
	h.Env = []string{directoryVariable + "=" + runtime}
	return h
}

func (h *home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) flags(args ...string) []string {
	h.t.Helper()
	line := h.Gimbal(append([]string{"flags", "--cc", h.cc}, args...)...).OK().Stdout
	return strings.Split(strings.TrimSpace(h.Run("sh", "-c", `printf '%s\n' `+line).OK().Stdout), "\n")
}

func (h *home) compile(flags []string, args ...string) testenv.Result {
	h.t.Helper()
	return h.Run(h.cc, slices.Concat(flags, []string{"-fchecking"}, args)...)
}

// hold starts a compiler that stays in its engine until finish, which returns
// how it ended.
func (h *home) hold(flags []string) (finish func() error) {
	h.t.Helper()
	h.Write("held.c", "#include \"pipe.h\"\n")
	h.must(syscall.Mkfifo(h.Join("pipe.h"), 0o600))
	compiler := h.Command(h.cc, slices.Concat(flags, []string{"held.c", "-o", "held"})...)
	h.must(compiler.Start())
	pipe, err := os.OpenFile(h.Join("pipe.h"), os.O_WRONLY, 0)
	h.must(err)
	for !strings.Contains(h.Gimbal("status").OK().Stdout, "held.c") { // until its hello has been read
	}
	return func() error {
		_, _ = pipe.WriteString(program)
		_ = pipe.Close()
		return compiler.Wait()
	}
}

func (h *home) wantNoSockets() {
	h.t.Helper()
	entries, err := os.ReadDir(h.runtime)
	h.must(err)
	for _, entry := range entries {
		if text, _ := os.ReadFile(filepath.Join(h.runtime, entry.Name())); entry.Name() != "crashes.log" || len(text) > 0 {
			h.t.Errorf("%s is left behind\n%s", entry.Name(), text)
		}
	}
}

type service struct {
	*exec.Cmd
	t      *testing.T
	stderr *bufio.Reader
	said   string
}

func (h *home) serve(args ...string) *service {
	h.t.Helper()
	s := &service{Cmd: h.Command(testenv.Binary(h.t), append([]string{"serve"}, args...)...), t: h.t}
	s.Env = append(s.Env, "TMPDIR="+h.t.TempDir()) // which a killed engine leaves untidy
	stderr, err := s.StderrPipe()
	h.must(err)
	h.must(s.Start())
	h.t.Cleanup(func() { _ = s.Wait() })
	s.stderr = bufio.NewReader(stderr)
	s.await("serving at")
	return s
}

func (s *service) await(text string) {
	s.t.Helper()
	for !strings.Contains(s.said, text) {
		line, err := s.stderr.ReadString('\n')
		if s.said += line; err != nil {
			s.t.Fatalf("the engine ended without saying %q:\n%s", text, s.said)
		}
	}
}

func (s *service) signal(signal os.Signal) { _ = s.Process.Signal(signal) }

func (s *service) wantExit(status int) {
	s.t.Helper()
	rest, _ := io.ReadAll(s.stderr)
	if _ = s.Wait(); s.ProcessState.ExitCode() != status {
		s.t.Errorf("the engine ended with %v, not %d:\n%s%s", s.ProcessState, status, s.said, rest)
	}
}

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%s", pattern, text)
		}
	}
}

func TestFlagsReachTheEngineFromAScrubbedEnvironment(t *testing.T) {
	h := newHome(t)
	flags := h.flags("--pass", "lower-switch")
	h.compile(flags, "-c", "a.c").Fails().Says("cannot reach the engine")
	h.Gimbal("status").Fails().Says("no engine is running")

	engine := h.serve("--pass", "lower-switch", "--isolate", "--report", "report.json")
	if asked := h.flags(); !slices.Equal(asked, flags) {
		t.Errorf("the engine's flags are %q, and those of its passes %q", asked, flags)
	}
	h.Run("env", slices.Concat([]string{"-i", "PATH=/usr/bin", h.cc, "-fchecking", "a.c"}, flags)...).OK().Quiet()
	h.Run("./a.out").OK()
	h.compile(h.flags("--pass", "lower-switch,at=late"), "-c", "a.c").Fails().Says("flags are for other passes")
	h.compile(flags[:2], "-c", "a.c").Fails().Says("flags are for other passes")

	wantMatches(t, h.Gimbal("status").OK().Stdout, `1 unit done, 2 failed, 0 server restarts`,
		`server\S* +0 +0 +0 +of the built-in passes: ready`, `handlers\S* .* 0 of \d+ workers busy`, `lower-switch +early +2 +1 `, `^  pass +[1-9]\d* +\S+s `)
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
	wantMatches(t, h.Read("report.json"), `"changed": 1`)
	h.wantNoSockets()
}

func TestSignalDrains(t *testing.T) {
	h := newHome(t)
	engine, flags := h.serve("--pass", "lower-switch"), h.flags()
	finish := h.hold(flags)
	engine.signal(syscall.SIGTERM)
	engine.await("waiting for 1 compiler")
	h.compile(flags, "-c", "a.c").Fails().Says("cannot reach the engine")

	successor := h.serve("--pass", "lower-switch")
	h.must(finish())
	h.Run("./held").OK()
	engine.wantExit(0)
	h.compile(flags, "-c", "a.c").OK()
	wantMatches(t, h.Gimbal("status").OK().Stdout, "1 unit done")
	successor.signal(syscall.SIGTERM)
	successor.wantExit(0)
}

func TestSecondSignalFailsTheCompilers(t *testing.T) {
	h := newHome(t)
	engine := h.serve("--pass", "lower-switch")
	finish := h.hold(h.flags())
	engine.signal(syscall.SIGTERM)
	engine.await("waiting for")
	engine.signal(syscall.SIGTERM)
	engine.wantExit(1)
	if finish() == nil {
		t.Error("the compiler succeeded without its pass")
	}
}

func TestOneEngineHoldsASocket(t *testing.T) {
	h := newHome(t)
	args := []string{"--pass", "stats", "--socket", h.runtime + "/a b"}
	engine := h.serve(args...)
	h.Gimbal(append([]string{"serve"}, args...)...).Fails().Says("already listens")
	engine.signal(syscall.SIGKILL)
	engine.wantExit(-1)

	engine = h.serve(args...)
	h.compile(h.flags(args...), "-c", "a.c").OK()
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)

	h.Gimbal("serve", "--pass", "stats", "--socket", "a.c").Fails()
	if h.Read("a.c") != program {
		t.Error("a file was replaced by the socket")
	}
}

func TestPassThatDidNotRunIsReportedByTheCompiler(t *testing.T) {
	h := newHome(t)
	engine, flags := h.serve("--pass", "identity,at=after:phiopt", "--pass", "identity,at=late"), h.flags()
	h.compile(flags, "-O0", "-c", "a.c").OK().Says("identity did not run on 2 functions")
	h.compile(flags, "-O2", "-flto", "-c", "a.c").OK().Says("the link needs gimbal's flags too")
	h.compile(flags, "-O2", "-flto", "a.o").OK()
	h.compile(flags, "-O2", "-flto", "-c", "a.c").OK().Quiet()
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
}

func TestRefusals(t *testing.T) {
	h := newHome(t)
	for _, command := range [][]string{{"flags", "--pass", "stats"}, {"flags", "--pin"}, {"serve", "--pass", "stats"}} {
		h.Gimbal(append(command, "--on-failure", "skip")...).Fails().Says("--on-failure skip needs 'gimbal run'")
	}
	h.Gimbal("flags").Fails().Says("no --pass is given, and no engine is running")
	h.Gimbal("flags", "--pin", "--pass", "stats").Fails().Says("--pass does not go with --pin")
	h.Gimbal("serve", "--pass", "stats", "--socket", h.runtime+"/"+strings.Repeat("x", 100)).Fails().Says("over the limit")
	h.must(os.Chmod(h.runtime, 0o755))
	h.Gimbal("serve", "--pass", "stats").Fails().Says("mode 0700")
}

func TestSocketAdmitsOnlyItsOwner(t *testing.T) {
	h := newHome(t)
	engine, flags := h.serve("--pass", "stats"), h.flags()
	socket := filepath.Join(h.runtime, "engine")
	for _, path := range []string{socket, socket + statusSuffix} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if os.Geteuid() == 0 { // only root can be another user
		shim, err := os.ReadFile(strings.TrimPrefix(flags[0], "-fplugin="))
		h.must(err)
		h.must(os.WriteFile(h.runtime+"/gimbal.so", shim, 0o755))
		h.must(os.Chmod(h.runtime, 0o755))
		h.must(os.Chmod(socket, 0o666))
		stranger := h.Command(h.cc, "-fplugin="+h.runtime+"/gimbal.so", flags[1], flags[2], "-S", "-o", "-", "-xc", "-")
		stranger.Dir, stranger.Stdin = h.runtime, strings.NewReader(program)
		stranger.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
		if said, err := stranger.CombinedOutput(); err == nil || !strings.Contains(string(said), "lost the connection") {
			t.Errorf("another user's compiler: %v\n%s", err, said)
		}
	}
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
}

func TestMetricsAndProfiles(t *testing.T) {
	h := newHome(t)
	engine := h.serve("--pass", "lower-switch", "--pass", "lower-switch", "--metrics", "localhost:0", "--pprof", ":0")
	h.compile(h.flags(), "-c", "a.c").OK()
	sites := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindAllString(engine.said, -1)
	if len(sites) != 2 {
		t.Fatal(engine.said)
	}
	get := func(url string) string {
		reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
		h.must(err)
		defer func() { _ = reply.Body.Close() }()
		body, _ := io.ReadAll(reply.Body)
		return string(body)
	}
	wantMatches(t, get(sites[0]+"/metrics"), `^gimbal_units_total 1$`, `^gimbal_pass_changed_total\{pass="lower-switch",step="1"\} 1$`,
		`^gimbal_pass_changed_total\{pass="lower-switch",step="2"\} 0$`, `^gimbal_queue_length\{actor="handlers"\} 0$`, `^gimbal_hop_seconds`, `^go_goroutines`)
	wantMatches(t, get(sites[0]+"/debug/pprof/"), "404")
	wantMatches(t, get(sites[1]+"/debug/pprof/goroutine?debug=1"), "goroutine profile")
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
}

// Nothing is bound here: the addresses are only read.
func TestOnlyLoopbackAddressesAreRead(t *testing.T) {
	for address, want := range map[string]bool{
		":1": true, "localhost:1": true, "127.0.0.2:1": true, "[::1]:1": true,
		net.JoinHostPort(net.IPv4zero.String(), "1"): false, "[::]:1": false, "192.0.2.1:1": false, "host.invalid:1": false, "9464": false,
	} {
		if at, err := loopback(address); (err == nil) != want {
			t.Errorf("%s: got %v, %v", address, at, err)
		}
	}
}
