package transport

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// A Server is a child process that speaks some protocol: a pass server or a PIN server.
type Server interface {
	Process() *Process
	// Greet waits until the server can take requests.
	Greet(ctx context.Context) error
	// Dismiss asks the server to exit.
	Dismiss()
	// LastOutput is what it last wrote, to append to an error once it has exited.
	LastOutput() string
}

// DescribeExit says how a server that has exited ended, and what it last wrote.
func DescribeExit(server Server) string { return server.Process().Status() + server.LastOutput() }

// Go starts a goroutine. The caller supplies it, so that an actor can own the
// goroutines that this package needs.
type Go func(work func())

// A Process is a child process with its own process group, and the one
// connection to it. Any goroutine may call its methods, once Dial has returned.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
	socket  net.Conn
	client  *grpc.ClientConn
	// Shaper, if it is set before Dial, gets the connection's bytes.
	Shaper *Shaper

	answered, ending, blameless atomic.Bool
	whyKilled                   atomic.Pointer[string]

	mu     sync.Mutex
	reaped bool // so its id may belong to another process
}

// StartProcess starts the command. Once that has ended or failed to start, and
// before Exited is closed, it calls cleanUp.
func StartProcess(command *exec.Cmd, start Go, cleanUp func()) (*Process, error) {
	// In a group of its own it is spared Ctrl-C, and its children die with it.
	// The signal ends it if the engine is killed.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	p := &Process{command: command, exited: make(chan struct{})}
	started := make(chan error, 1)
	start(func() {
		// Pdeathsig is sent when the parent thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		defer cleanUp()
		err := command.Start()
		if started <- err; err == nil {
			p.reap()
		}
	})
	if err := <-started; err != nil {
		<-p.exited
		return nil, err
	}
	return p, nil
}

// reap waits for the process to exit. It then kills the rest of its group before
// it reaps the process, since only until then does its id name the group.
func (p *Process) reap() {
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, p.command.Process.Pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	p.Kill()
	p.mu.Lock()
	p.reaped = true
	p.mu.Unlock()
	_ = p.command.Wait()
}

// Dial makes a client that connects only once: if the connection breaks, the
// caller kills the process, whose successor gets a client of its own without gRPC's backoff.
func (p *Process) Dial(ctx context.Context, network, address string) (_ *grpc.ClientConn, err error) {
	if p.socket, err = new(net.Dialer).DialContext(ctx, network, address); err != nil {
		return nil, err
	}
	if p.Shaper != nil {
		p.socket = p.Shaper.Wrap(p.socket)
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
	return p.client, err
}

// Signal signals the process and its children.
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

// KillWithoutBlame kills the process for a reason of the engine's own, so that no request in it is charged.
func (p *Process) KillWithoutBlame() {
	p.blameless.Store(true)
	p.Kill()
}

// KilledWithoutBlame reports whether KillWithoutBlame has been called.
func (p *Process) KilledWithoutBlame() bool { return p.blameless.Load() }

// Disconnect closes the socket under the gRPC client.
func (p *Process) Disconnect() {
	if p.socket != nil {
		_ = p.socket.Close()
	}
}

// Close frees the connection.
func (p *Process) Close() {
	if p.client != nil {
		_ = p.client.Close()
	}
	p.Disconnect()
}

// Ending reports whether the process is known to be dead or dying.
func (p *Process) Ending() bool { return p.ending.Load() }

// Exited is closed once the process has been reaped.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Explain gives the words for the process's end, should it be killed. The first ones hold.
func (p *Process) Explain(killed string) { p.whyKilled.CompareAndSwap(nil, &killed) }

// Status says how a process that has exited ended.
func (p *Process) Status() string {
	state := p.command.ProcessState
	if why := p.whyKilled.Load(); why != nil && state.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
		return *why
	}
	return state.String()
}

// NoteAnswer records that the process has answered a request.
func (p *Process) NoteAnswer() { p.answered.Store(true) }

// Answered reports whether it ever has.
func (p *Process) Answered() bool { return p.answered.Load() }
