package bench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A target is a process that answers round trips.
type target struct {
	name   string
	floors []string // the targets whose sum is the least it could take
	dial   func(payload) (client, error)
	stop   func() error
}

// serve starts gimbal as a server that prints its socket's path, and ends with
// its standard input.
func (h *harness) serve(ctx context.Context, args ...string) (socket string, stop func() error, err error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, h.Gimbal, args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // on Ctrl-C it is stopped in order
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", nil, err
	}
	cmd.Cancel = stdin.Close
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() error {
		_ = stdin.Close()
		if err := cmd.Wait(); err != nil && ctx.Err() == nil {
			return fmt.Errorf("%w\n%s", err, strings.TrimSpace(stderr.String()))
		}
		return nil
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("%s did not start", cmd), stop())
	}
	return strings.TrimSuffix(line, "\n"), stop, nil
}

func (h *harness) startSocketFloor(ctx context.Context) (target, error) {
	socket, stop, err := h.serve(ctx, "__floor", socketFloor, h.path("socket"))
	return target{name: socketFloor, stop: stop, dial: func(p payload) (client, error) { return dialFakeCompiler(socket, p) }}, err
}

func (h *harness) startGRPCFloor(ctx context.Context) (target, error) {
	socket, stop, err := h.serve(ctx, "__floor", grpcFloor, h.path("grpc"))
	if err != nil {
		return target{}, err
	}
	conn, err := dialGRPC(socket)
	if err != nil {
		return target{}, errors.Join(err, stop())
	}
	return target{
		name: grpcFloor,
		dial: func(p payload) (client, error) { return openStream(ctx, conn, p) },
		stop: func() error { return errors.Join(conn.Close(), stop()) },
	}, nil
}

// An engineTarget is an engine with one pass.
type engineTarget struct {
	name    string
	pass    string
	isolate bool
}

// startEngine starts an engine that writes its reports under reportName.
func (h *harness) startEngine(ctx context.Context, e engineTarget, reportName string, flags ...string) (target, error) {
	t := target{name: e.name, floors: []string{socketFloor}}
	if e.isolate {
		t.floors, flags = append(t.floors, grpcFloor), append(flags, "--isolate")
	}
	socket, stop, err := h.serve(ctx, slices.Concat([]string{"__engine", "--pass", e.pass}, h.reportFlags(reportName), flags)...)
	t.stop = stop
	t.dial = func(p payload) (client, error) {
		c, err := dialFakeCompiler(socket, p)
		if err != nil {
			return nil, err
		}
		if err := c.sendHello(); err != nil {
			return nil, errors.Join(err, c.close())
		}
		return c, nil
	}
	return t, err
}
