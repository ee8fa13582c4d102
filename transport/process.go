package transport

import (
	"context"
	"net"
	"os/exec"
	"sync/atomic"
	"syscall"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/proc/keeper"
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

// A Process is a server's process, which takes all its descendants with it when it ends,
// and the one connection to it. Any goroutine may call its methods, once Dial has returned.
type Process struct {
	kept   *keeper.Server
	exit   keeper.Exit // set before exited is closed
	exited chan struct{}
	socket net.Conn
	client *grpc.ClientConn
	// Shaper, if it is set before Dial, gets the connection's bytes.
	Shaper *Shaper
	// MemoryLimit, if it is set before Dial, is how many bytes each of the server's processes may take from then on.
	MemoryLimit uint64

	answered, ending, blameless atomic.Bool
	whyKilled                   atomic.Pointer[string]
}

// StartProcess starts the command. Once that has ended or failed to start, and
// before Exited is closed, it calls cleanUp.
func StartProcess(command *exec.Cmd, start Go, cleanUp func()) (*Process, error) {
	p := &Process{exited: make(chan struct{})}
	started := make(chan error, 1)
	start(func() {
		defer close(p.exited)
		defer cleanUp()
		var err error
		p.kept, err = keeper.Start(command)
		if started <- err; err == nil {
			p.exit = p.kept.Wait(p.Kill)
		}
	})
	if err := <-started; err != nil {
		<-p.exited
		return nil, err
	}
	return p, nil
}

// Dial makes a client that connects only once: if the connection breaks, the
// caller kills the process, whose successor gets a client of its own without gRPC's backoff.
func (p *Process) Dial(ctx context.Context, network, address string) (_ *grpc.ClientConn, err error) {
	if p.socket, err = new(net.Dialer).DialContext(ctx, network, address); err != nil {
		return nil, err
	}
	p.limitMemory()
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

func (p *Process) limitMemory() {
	if p.MemoryLimit == 0 {
		return
	}
	for _, pid := range p.kept.Processes() { // a script may have started the real server
		_ = proc.LimitGrowth(pid, p.MemoryLimit) // or it has exited, or is another user's
	}
}

// Signal signals the process and its group.
func (p *Process) Signal(signal syscall.Signal) { p.kept.Signal(signal) }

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

// NearMemoryLimit is in the Status of a process that has used most of its MemoryLimit.
const NearMemoryLimit = "near its limit of memory"

// Status says how a process that has exited ended.
func (p *Process) Status() string {
	if why := p.whyKilled.Load(); why != nil && p.exit.Signal() == syscall.SIGKILL {
		return *why
	}
	if p.MemoryLimit > 0 && p.exit.PeakMemory > p.MemoryLimit/4*3 { // it may have died of that without a word
		return p.exit.String() + ", " + NearMemoryLimit
	}
	return p.exit.String()
}

// NoteAnswer records that the process has answered a request.
func (p *Process) NoteAnswer() { p.answered.Store(true) }

// Answered reports whether it ever has.
func (p *Process) Answered() bool { return p.answered.Load() }
