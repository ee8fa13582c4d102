package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// session prepares gimbal to lead a session, which then holds all that it starts.
func session(t *testing.T, d *testenv.Dir, args []string) (*exec.Cmd, *strings.Builder) {
	t.Helper()
	var stderr strings.Builder
	cmd := d.Command(testenv.Binary(t), args...)
	cmd.SysProcAttr, cmd.Stderr = &syscall.SysProcAttr{Setsid: true}, &stderr
	return cmd, &stderr
}

func wantSessionEmpty(t *testing.T, leader int) {
	t.Helper()
	left, err := proc.InSession(leader)
	// A process that has been sent its signal may need a moment to go.
	for deadline := time.Now().Add(5 * time.Second); len(left) > 0 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
		left, err = proc.InSession(leader)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range left {
		command, _ := p.CmdLine()
		t.Errorf("left running: %q", command)
		_ = syscall.Kill(p.PID, syscall.SIGKILL)
	}
}

func TestSignalsLeaveNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal syscall.Signal
		group  bool
	}{
		"Ctrl-C":          {syscall.SIGINT, true},
		"SIGINT":          {syscall.SIGINT, false},
		"SIGTERM":         {syscall.SIGTERM, false},
		"SIGTERM, to all": {syscall.SIGTERM, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := project(t)
			d.Write("pick.c", pickSource+`#include "fifo"`+"\n")
			temp := t.TempDir()
			d.Env = []string{"TMPDIR=" + temp, "XDG_RUNTIME_DIR=" + temp}
			if err := syscall.Mkfifo(d.Join("fifo"), 0o600); err != nil {
				t.Fatal(err)
			}
			cmd, stderr := session(t, d, runArgs(allThree, "make", "pick.o"))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ended, opened := make(chan error, 1), make(chan *os.File, 1)
			go func() { ended <- cmd.Wait() }()
			go func() {
				fifo, _ := os.OpenFile(d.Join("fifo"), os.O_WRONLY, 0)
				opened <- fifo
			}()
			select {
			case fifo := <-opened: // cc1 is now stuck in its source
				defer func() { _ = fifo.Close() }()
			case err := <-ended:
				t.Fatalf("ended early: %v\n%s", err, stderr)
			}

			target := cmd.Process.Pid
			if c.group {
				target = -target
			}
			if err := syscall.Kill(target, c.signal); err != nil {
				t.Fatal(err)
			}
			select {
			case err := <-ended:
				t.Log("the build ended with", err)
			case <-time.After(time.Minute):
				t.Error("the build goes on")
			}
			wantSessionEmpty(t, cmd.Process.Pid)
			if t.Failed() {
				return
			}
			// make gives 2 if the signal comes just as it has reaped a child.
			if status := cmd.ProcessState.ExitCode(); status != 128+int(c.signal) && !strings.Contains(stderr.String(), "No child processes") {
				t.Errorf("%v, want the signal's status\n%s", cmd.ProcessState, stderr)
			}
			if left, _ := filepath.Glob(temp + "/*"); len(left) > 0 {
				t.Errorf("left behind: %q", left)
			}
		})
	}
}

func TestASignalReachesTheBuildOnce(t *testing.T) {
	t.Parallel()
	// The script's cleaning up takes a while, and a second signal would cut it short.
	const script = `trap 'trap - INT TERM; sleep 0.3; echo cleaned; exit 7' INT TERM; echo ready; while :; do sleep 0.01; done`
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, direction := range []int{-1, 1} { // to the process group, and to gimbal alone
			cmd, stderr := session(t, testenv.NewDir(t, nil), runArgs(forbid, "sh", "-c", script))
			lines := startWithLines(t, cmd)
			lines.Scan()
			awaitSignalDetector(t, cmd.Process.Pid)
			if err := syscall.Kill(direction*cmd.Process.Pid, signal); err != nil {
				t.Fatal(err)
			}
			cleaned := lines.Scan()
			if _ = cmd.Wait(); !cleaned || cmd.ProcessState.ExitCode() != 7 {
				t.Errorf("%v to %d: %v, want the script's own end\n%s", signal, direction, cmd.ProcessState, stderr)
			}
		}
	}
}

// awaitSignalDetector waits for the process by which gimbal tells a signal to its
// group, and which starts just after the build.
func awaitSignalDetector(t *testing.T, leader int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		members, _ := proc.InSession(leader)
		for _, p := range members {
			if command, _ := p.CmdLine(); slices.Contains(command, "read -r line") {
				return
			}
		}
	}
	t.Fatal("gimbal started no process to detect signals to its group")
}

func TestSignalWhileTheShimIsBuilt(t *testing.T) {
	t.Parallel()
	d := project(t)
	bin := relocate(t, d)
	d.Run("mkfifo", "started").OK()
	d.Run("rm", bin+"/g++").OK()
	d.Write("moved/bin/g++", "#!/bin/sh\ncase $* in *unit.cc*) echo >"+d.Join("started")+"; sleep 600; esac\n")
	d.Env = []string{"GIMBAL_CACHE=" + d.Join("cache")}
	cmd, _ := session(t, d, runArgs(forbid, "sh", "-c", `(cat started; exec sleep 600) & "$0" -c pick.c; kill $!`, bin+"/gcc"))
	if !startWithLines(t, cmd).Scan() {
		t.Fatal("the shim's build did not start")
	}
	if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	wantSessionEmpty(t, cmd.Process.Pid)
	if left, _ := filepath.Glob(d.Join("cache/shims/*/gimbal*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func startWithLines(t *testing.T, cmd *exec.Cmd) *bufio.Scanner {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return bufio.NewScanner(stdout)
}

func TestKillingThePassServerChangesNoObject(t *testing.T) {
	t.Parallel()
	const units, functions = 32, 40
	d := manyUnits(t, units, functions)
	run(t, d, allThree, "make", "-j8")
	want := d.Take("*.o")

	cmd, stderr := session(t, d, runArgs(allThree+" --report report.json", "make", "-j8"))
	// make prints a line as it starts each unit.
	for lines, started := startWithLines(t, cmd), 0; lines.Scan(); started++ {
		if started == 10 || started == 22 {
			servers, _ := proc.PassServers(cmd.Process.Pid)
			for _, server := range servers {
				_ = syscall.Kill(server.PID, syscall.SIGKILL)
			}
		}
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	wantSameObjects(t, d.Take("*.o"), want)
	r := readReport(t, d)
	r.want(t, units, units*functions)
	if r.Restarts == 0 || r.changed("lower-switch") != units*functions {
		t.Errorf("want a restart, and each function changed once: %+v", r)
	}
	wantSessionEmpty(t, cmd.Process.Pid)
}
