package transport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// How long a dead server's children may keep its output open.
const outputGrace = 100 * time.Millisecond

// A Process is one life of a pass server, and the connection to it.
type Process struct {
	Passes []*wire.PassInfo // set by Connect

	address string
	command *exec.Cmd
	stdin   *os.File
	stdout  output
	stderr  output
	ready   chan struct{}
	exited  chan struct{}
	client  *grpc.ClientConn
	socket  net.Conn

	answered atomic.Bool
	ending   atomic.Bool

	mu     sync.Mutex
	reaped bool // so its id may belong to another process
}

// Start runs a server that is to listen at address. Its output goes to log.
func Start(command []string, address string, log *slog.Logger) (*Process, error) {
	p := &Process{address: address, ready: make(chan struct{}), exited: make(chan struct{})}
	announce := sync.OnceFunc(func() { close(p.ready) })
	p.stdout.line = func(line string) {
		if strings.HasSuffix(line, host.ReadyLine) { // what it printed before may lack a line break
			announce()
		} else {
			log.Info("server stdout", "line", line)
		}
	}
	p.stderr.line = func(line string) { log.Info("server stderr", "line", line) }

	stdin, keep, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	p.stdin = keep
	p.command = exec.Command(command[0], command[1:]...)
	p.command.Env = append(os.Environ(), host.SocketVariable+"="+address)
	p.command.Stdin, p.command.Stdout, p.command.Stderr = stdin, &p.stdout, &p.stderr
	p.command.WaitDelay = outputGrace
	// In a group of its own it is spared Ctrl-C, and its children die with it.
	// The signal covers a server too broken to see its input end.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go p.live(started)
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Process) live(started chan<- error) {
	// Pdeathsig is sent when the parent thread ends, so keep that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.exited)
	defer func() { _ = p.stdin.Close() }()
	err := p.command.Start()
	started <- err
	if err != nil {
		return
	}
	// Until it is reaped, its id still names its group.
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, p.command.Process.Pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	p.Kill()
	p.mu.Lock()
	p.reaped = true
	p.mu.Unlock()
	_ = p.command.Wait()
	p.stdout.flush()
	p.stderr.flush()
}

// Connect waits until the server is ready, and asks it for its passes.
func (p *Process) Connect(ctx context.Context) error {
	select {
	case <-p.ready:
	case <-p.exited:
		return fmt.Errorf("it ended before it printed %q", host.ReadyLine)
	case <-ctx.Done():
		return fmt.Errorf("it did not print %q: %w", host.ReadyLine, context.Cause(ctx))
	}
	if err := p.dial(ctx); err != nil {
		return fmt.Errorf("it is not listening at $%s: %w", host.SocketVariable, err)
	}
	var err error
	p.Passes, err = describe(ctx, p.client)
	return err
}

func describe(ctx context.Context, client *grpc.ClientConn, options ...grpc.CallOption) ([]*wire.PassInfo, error) {
	const protocol = uint32(wire.Protocol_PROTOCOL_VERSION)
	reply, err := wire.NewPassServiceClient(client).Describe(ctx, &wire.DescribeRequest{Protocol: protocol}, options...)
	if err != nil {
		return nil, fmt.Errorf("it did not describe its passes: %w", err)
	}
	if reply.Protocol != protocol {
		return nil, fmt.Errorf("it speaks version %d of the pass protocol, and this gimbal speaks version %d", reply.Protocol, protocol)
	}
	return reply.Passes, nil
}

// dial makes a client that connects only once: a broken connection ends the
// process, whose successor gets a client of its own without gRPC's backoff.
func (p *Process) dial(ctx context.Context) (err error) {
	if p.socket, err = new(net.Dialer).DialContext(ctx, "unix", p.address); err != nil {
		return err
	}
	var used atomic.Bool
	p.client, err = grpc.NewClient("passthrough:///localhost", append(clientOptions(),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if used.Swap(true) {
				return nil, ErrLost
			}
			return p.socket, nil
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	return err
}

func clientOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDisableRetry(),
		grpc.WithIdleTimeout(0),
		grpc.WithStaticStreamWindowSize(host.WindowSize),
		grpc.WithStaticConnWindowSize(16 * host.WindowSize),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(host.MaxMessage), grpc.MaxCallSendMsgSize(host.MaxMessage)),
	}
}

// Signal signals the server and its children.
func (p *Process) Signal(signal syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reaped {
		_ = syscall.Kill(-p.command.Process.Pid, signal)
	}
}

// Kill ends the process. From now on Ending is true.
func (p *Process) Kill() {
	p.ending.Store(true)
	p.Signal(syscall.SIGKILL)
}

// Dismiss closes the server's input, which asks it to exit.
func (p *Process) Dismiss() {
	p.ending.Store(true)
	_ = p.stdin.Close()
}

// Disconnect closes the socket under the gRPC client.
func (p *Process) Disconnect() { _ = p.socket.Close() }

// Close frees the connection. Only the caller of Connect may call it.
func (p *Process) Close() {
	if p.client != nil {
		_ = p.client.Close()
	}
	if p.socket != nil {
		p.Disconnect()
	}
}

// Ending reports whether the process is known to be dead or dying.
func (p *Process) Ending() bool { return p.ending.Load() }

// Exited is closed once the process has been reaped.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Answered reports whether the process has ever answered a request.
func (p *Process) Answered() bool { return p.answered.Load() }

func (p *Process) noteAnswer() {
	if p != nil && !p.answered.Load() {
		p.answered.Store(true)
	}
}

// Obituary says how a process that has exited ended, and what it last wrote.
func (p *Process) Obituary() string { return p.command.ProcessState.String() + p.LastWords() }

// LastWords is the second part of that, to append to a message.
func (p *Process) LastWords() string {
	if text := p.stderr.excerpt(); text != "" {
		return "; its stderr:\n" + text
	}
	return ""
}
