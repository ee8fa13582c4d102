package lab

// Traces and captures are written while the build runs.

import (
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestABuildMayRemoveTheirDirectory(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("plain"), "build/old": ""})
	dir.Gimbal(append(strings.Fields("run --pass stats --trace build/trace --capture build/capture -- sh -c"), "rm -r build && mkdir build && make -s")...).OK()
	files := dir.Files("build/*")
	testenv.Equal(t, "files", len(files), 2)
	testenv.Contains(t, files["build/trace"], `"function":"plain"`)
	testenv.Contains(t, files["build/capture"], "gimbal capture 1")
}

func TestAKilledRunLeavesNoPartOfThem(t *testing.T) {
	dir := project(t, map[string]string{"build/trace": "old"})
	dir.Env = []string{"TMPDIR=" + t.TempDir()}
	dir.Gimbal(append(strings.Fields("run --pass stats --trace build/trace --capture build/capture -- sh -c"), "kill -9 $PPID")...).Fails()
	testenv.Equal(t, "files", dir.Files("build/*"), map[string]string{"build/trace": "old"})
}

func TestASignalEndsARunWhoseTraceIsNotRead(t *testing.T) {
	var functions []string
	for i := range 3000 {
		functions = append(functions, "f"+strconv.Itoa(i))
	}
	dir := project(t, map[string]string{"a.c": source(functions...)})
	dir.Run("mkfifo", "pipe").OK()
	var stderr strings.Builder
	gimbal := dir.Command(testenv.Binary(t), "run", "--pass", "identity", "--trace", "pipe", "--", "make")
	gimbal.Stderr = &stderr
	if err := gimbal.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(dir.Join("pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pipe.Close() }()
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 4096) // less than is left of the first full batch
	_, _ = io.CopyN(io.Discard, pipe, 20_000)
	_ = gimbal.Process.Signal(syscall.SIGTERM)
	if gimbal.Wait() == nil {
		t.Error("the run has succeeded")
	}
	testenv.Contains(t, stderr.String(), "cannot write the trace: pipe: the run was interrupted")
}

func TestTheConfigFilesCaptureIsForRunsAlone(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("plain"), "gimbal.toml": `capture = "capture"`})
	dir.Gimbal("dump", "--", testenv.GCC(t).CC, "-c", "a.c").OK()
	testenv.Equal(t, "captures", len(dir.Files("capture")), 0)
	run(dir, "--pass stats").OK()
	testenv.Equal(t, "captures", len(dir.Files("capture")), 1)
}
