package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/gimbal-gcc/gimbal/app"
)

// A process is a gimbal that prints its socket's path, and serves until its standard input ends.
type process struct {
	socket string
	leaked int // processes that have outlived it

	ctx    context.Context
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr strings.Builder
}

// An engine that takes this long to answer a line or to stop is stuck, and is killed.
const stuckAfter = time.Minute

func (h *harness) serve(ctx context.Context, args ...string) (_ *process, err error) {
	cmd := exec.CommandContext(ctx, h.Gimbal, args...)
	p := &process{ctx: ctx, cmd: cmd}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // on Ctrl-C it is stopped in order, and what it leaves can be found
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	cmd.Cancel = p.stdin.Close
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.stdout = bufio.NewReader(stdout)
	line, err := p.stdout.ReadString('\n')
	if err == nil {
		p.socket = strings.TrimSuffix(line, "\n")
		return p, nil
	}
	err = p.stop()
	if reason, refused := strings.CutPrefix(p.stderr.String(), "gimbal: "); refused {
		return nil, errors.New(strings.TrimSpace(reason))
	}
	return nil, errors.Join(context.Cause(ctx), fmt.Errorf("%s did not start", cmd), err)
}

// killIfStuck lasts until its result is called.
func (p *process) killIfStuck() func() bool {
	return time.AfterFunc(stuckAfter, func() { _ = p.cmd.Process.Kill() }).Stop
}

func (p *process) stop() error {
	defer p.killIfStuck()()
	_ = p.stdin.Close()
	err := p.cmd.Wait()
	p.leaked = endSession(p.cmd.Process.Pid)
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) && p.ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, strings.TrimSpace(p.stderr.String()))
	}
	return nil
}

// progress asks an engine what has happened since the last call.
func (p *process) progress() (progress app.Progress, err error) {
	defer p.killIfStuck()()
	var line []byte
	if _, err = io.WriteString(p.stdin, "\n"); err == nil {
		line, err = p.stdout.ReadBytes('\n')
	}
	if err != nil {
		return progress, fmt.Errorf("the engine has ended, or is stuck: %w", err)
	}
	return progress, json.Unmarshal(line, &progress)
}

// residentSize is 0 once the process has ended.
func (p *process) residentSize() int64 {
	self, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0
	}
	status, _ := self.NewStatus()
	return int64(status.VmRSS)
}
