package resident

import (
	"bufio"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const program = `
int pick(int n) { switch (n) { case 1: return 7; case 2: return 9; case 5: return 0; } return 1; }
int main(int argc, char **argv) { return pick(argc + 4); }
`

// A user has a working directory and a runtime directory of their own.
type user struct {
	*testenv.Dir
	t       *testing.T
	runtime string
	cc      string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	runtime, err := os.MkdirTemp("", "run") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(runtime) })
	u := &user{testenv.NewDir(t, map[string]string{"a.c": program}), t, runtime, testenv.GCC(t).CC}
	u.Env = []string{directoryVariable + "=" + runtime}
	return u
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) flags(args ...string) []string {
	u.t.Helper()
	line := u.Gimbal(append([]string{"flags", "--cc", u.cc}, args...)...).OK().Stdout
	return strings.Split(strings.TrimSpace(u.Run("sh", "-c", `printf '%s\n' `+line).OK().Stdout), "\n")
}

func (u *user) compile(flags []string, args ...string) testenv.Result {
	u.t.Helper()
	return u.Run(u.cc, slices.Concat(flags, []string{"-fchecking"}, args)...)
}

// hold starts a compiler that stays in its engine until finish, which returns
// how it ended.
func (u *user) hold(flags []string) (finish func() error) {
	u.t.Helper()
	u.Write("held.c", "#include \"pipe.h\"\n")
	u.must(syscall.Mkfifo(u.Join("pipe.h"), 0o600))
	compiler := u.Command(u.cc, slices.Concat(flags, []string{"held.c", "-o", "held"})...)
	u.must(compiler.Start())
	pipe, err := os.OpenFile(u.Join("pipe.h"), os.O_WRONLY, 0)
	u.must(err)
	for !strings.Contains(u.Gimbal("status").OK().Stdout, "held.c") { // until its hello has been read
	}
	return func() error {
		_, _ = pipe.WriteString(program)
		_ = pipe.Close()
		return compiler.Wait()
	}
}

func (u *user) wantNoSockets() {
	u.t.Helper()
	entries, err := os.ReadDir(u.runtime)
	u.must(err)
	for _, entry := range entries {
		if text, _ := os.ReadFile(filepath.Join(u.runtime, entry.Name())); entry.Name() != "crashes.log" || len(text) > 0 {
			u.t.Errorf("%s is left behind\n%s", entry.Name(), text)
		}
	}
}

type service struct {
	*exec.Cmd
	t      *testing.T
	stderr *bufio.Reader
	said   string
}

func (u *user) serve(args ...string) *service {
	u.t.Helper()
	s := &service{Cmd: u.Command(testenv.Binary(u.t), append([]string{"serve"}, args...)...), t: u.t}
	s.Env = append(s.Env, "TMPDIR="+u.t.TempDir()) // which a killed engine leaves untidy
	stderr, err := s.StderrPipe()
	u.must(err)
	u.must(s.Start())
	u.t.Cleanup(func() { _ = s.Wait() })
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

func TestFlagsReachTheEngineFromAScrubbedEnvironment(t *testing.T) {
	u := newUser(t)
	flags := u.flags("--pass", "lower-switch")
	u.compile(flags, "-c", "a.c").Fails().Says("cannot reach the engine")
	u.Gimbal("status").Fails().Says("no engine is running")

	engine := u.serve("--pass", "lower-switch", "--isolate", "--report", "report.json")
	if asked := u.flags(); !slices.Equal(asked, flags) {
		t.Errorf("the engine's flags are %q, and those of its passes %q", asked, flags)
	}
	u.Run("env", slices.Concat([]string{"-i", "PATH=/usr/bin", u.cc, "-fchecking", "a.c"}, flags)...).OK().Quiet()
	u.Run("./a.out").OK()
	u.compile(u.flags("--pass", "lower-switch,at=late"), "-c", "a.c").Fails().Says("flags are for other passes")
	u.compile(flags[:2], "-c", "a.c").Fails().Says("flags are for other passes")

	testenv.Matches(t, u.Gimbal("status").OK().Stdout, `1 unit done, 2 failed, 0 server restarts`,
		`server\S* +0 +0 +0 +of the built-in passes: ready`, `handlers\S* .* 0 of \d+ workers busy`, `lower-switch +early +2 +1 `, `^  pass +[1-9]\d* +\S+s `)
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
	testenv.Matches(t, u.Read("report.json"), `"changed": 1`)
	u.wantNoSockets()
}

func TestSignalDrains(t *testing.T) {
	u := newUser(t)
	engine, flags := u.serve("--pass", "lower-switch"), u.flags()
	finish := u.hold(flags)
	engine.signal(syscall.SIGTERM)
	engine.await("waiting for 1 compiler")
	u.compile(flags, "-c", "a.c").Fails().Says("cannot reach the engine")

	successor := u.serve("--pass", "lower-switch")
	u.must(finish())
	u.Run("./held").OK()
	engine.wantExit(0)
	u.compile(flags, "-c", "a.c").OK()
	testenv.Matches(t, u.Gimbal("status").OK().Stdout, "1 unit done")
	successor.signal(syscall.SIGTERM)
	successor.wantExit(0)
}

func TestSecondSignalFailsTheCompilers(t *testing.T) {
	u := newUser(t)
	engine := u.serve("--pass", "lower-switch")
	finish := u.hold(u.flags())
	engine.signal(syscall.SIGTERM)
	engine.await("waiting for")
	engine.signal(syscall.SIGTERM)
	engine.wantExit(1)
	if finish() == nil {
		t.Error("the compiler succeeded without its pass")
	}
}

func TestOneEngineHoldsASocket(t *testing.T) {
	u := newUser(t)
	args := []string{"--pass", "stats", "--socket", u.runtime + "/a b"}
	engine := u.serve(args...)
	u.Gimbal(append([]string{"serve"}, args...)...).Fails().Says("already listens")
	engine.signal(syscall.SIGKILL)
	engine.wantExit(-1)

	engine = u.serve(args...)
	u.compile(u.flags(args...), "-c", "a.c").OK()
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)

	u.Gimbal("serve", "--pass", "stats", "--socket", "a.c").Fails()
	if u.Read("a.c") != program {
		t.Error("a file was replaced by the socket")
	}
}

func TestPassThatDidNotRunIsReportedByTheCompiler(t *testing.T) {
	u := newUser(t)
	engine, flags := u.serve("--pass", "identity,at=after:phiopt", "--pass", "identity,at=late"), u.flags()
	u.compile(flags, "-O0", "-c", "a.c").OK().Says("identity did not run on 2 functions")
	u.compile(flags, "-O2", "-flto", "-c", "a.c").OK().Says("the link needs gimbal's flags too")
	u.compile(flags, "-O2", "-flto", "a.o").OK()
	u.compile(flags, "-O2", "-flto", "-c", "a.c").OK().Quiet()
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
}

func TestRefusals(t *testing.T) {
	u := newUser(t)
	for _, command := range [][]string{{"flags", "--pass", "stats"}, {"flags", "--pin"}, {"serve", "--pass", "stats"}} {
		u.Gimbal(append(command, "--on-failure", "skip")...).Fails().Says("--on-failure skip needs 'gimbal run'")
	}
	u.Gimbal("flags").Fails().Says("no --pass is given, and no engine is running")
	u.Gimbal("flags", "--pin", "--pass", "stats").Fails().Says("--pass does not go with --pin")
	u.Gimbal("serve", "--pass", "stats", "--socket", u.runtime+"/"+strings.Repeat("x", 100)).Fails().Says("over the limit")
	u.must(os.Chmod(u.runtime, 0o755))
	u.Gimbal("serve", "--pass", "stats").Fails().Says("mode 0700")
}

func TestSocketAdmitsOnlyItsOwner(t *testing.T) {
	u := newUser(t)
	engine, flags := u.serve("--pass", "stats"), u.flags()
	socket := filepath.Join(u.runtime, "engine")
	for _, path := range []string{socket, socket + statusSuffix} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if os.Geteuid() == 0 { // only root can be another user
		shim, err := os.ReadFile(strings.TrimPrefix(flags[0], "-fplugin="))
		u.must(err)
		u.must(os.WriteFile(u.runtime+"/gimbal.so", shim, 0o755))
		u.must(os.Chmod(u.runtime, 0o755))
		u.must(os.Chmod(socket, 0o666))
		otherUser := u.Command(u.cc, "-fplugin="+u.runtime+"/gimbal.so", flags[1], flags[2], "-S", "-o", "-", "-xc", "-")
		otherUser.Dir, otherUser.Stdin = u.runtime, strings.NewReader(program)
		otherUser.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
		if said, err := otherUser.CombinedOutput(); err == nil || !strings.Contains(string(said), "lost the connection") {
			t.Errorf("another user's compiler: %v\n%s", err, said)
		}
	}
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
}

func TestMetricsAndProfiles(t *testing.T) {
	u := newUser(t)
	engine := u.serve("--pass", "lower-switch", "--pass", "lower-switch", "--metrics", "localhost:0", "--pprof", ":0")
	u.compile(u.flags(), "-c", "a.c").OK()
	sites := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindAllString(engine.said, -1)
	if len(sites) != 2 {
		t.Fatal(engine.said)
	}
	get := func(url string) string {
		reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
		u.must(err)
		defer func() { _ = reply.Body.Close() }()
		body, _ := io.ReadAll(reply.Body)
		return string(body)
	}
	scraped := get(sites[0] + "/metrics")
	testenv.Matches(t, scraped, `^gimbal_units_total 1$`, `^gimbal_pass_changed_total\{pass="lower-switch",step="1"\} 1$`,
		`^gimbal_pass_changed_total\{pass="lower-switch",step="2"\} 0$`, `^gimbal_queue_length\{actor="handlers"\} 0$`, `^gimbal_hop_seconds`, `^go_goroutines`,
		`^# HELP gimbal_hop_seconds Deprecated`, `^# TYPE gimbal_hop_seconds gauge$`, `^gimbal_hop_seconds\{hop="pass",quantile="0.99"\} `,
		`^# TYPE gimbal_hop_duration_seconds histogram$`)
	for _, hop := range []string{"queue", "pass", "verify", "reply"} {
		checkHopHistogram(t, scraped, hop)
	}
	testenv.Matches(t, get(sites[0]+"/debug/pprof/"), "404")
	testenv.Matches(t, get(sites[1]+"/debug/pprof/goroutine?debug=1"), "goroutine profile")
	engine.signal(syscall.SIGTERM)
	engine.wantExit(0)
}

// checkHopHistogram checks that a hop's buckets, count and sum agree with each other.
func checkHopHistogram(t *testing.T, scraped, hop string) {
	t.Helper()
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	series := func(suffix, labels string) [][]string {
		lines := regexp.MustCompile(`(?m)^gimbal_hop_duration_seconds_`+suffix+`\{hop="`+hop+`"`+labels+`\} (.*)$`).FindAllStringSubmatch(scraped, -1)
		if lines == nil {
			t.Fatalf("%s has no %s:\n%s", hop, suffix, scraped)
		}
		return lines
	}
	var bound, count, least, most float64 // the last two bound the sum
	for _, line := range series("bucket", `,le="(.*)"`) {
		nextBound, nextCount := number(line[1]), number(line[2])
		if nextBound <= bound || nextCount < count {
			t.Errorf("%s is not cumulative", line[0])
		}
		if added := nextCount - count; added > 0 {
			least, most = least+added*bound, most+added*nextBound
		}
		bound, count = nextBound, nextCount
	}
	if total := number(series("count", "")[0][1]); total == 0 || total != count || !math.IsInf(bound, 1) {
		t.Errorf("%s: the count is %v, and the last bucket has %v up to %v", hop, total, count, bound)
	}
	if sum := number(series("sum", "")[0][1]); sum <= least || sum > most {
		t.Errorf("%s: the sum is %v, and the buckets put it between %v and %v", hop, sum, least, most)
	}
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
