package resident

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// The least time that a process waits for its first compiler, however short its idle time is.
const firstCompilerTimeout = 10 * time.Second

// ErrInterrupted says that a second signal has ended the wait for compilers.
var ErrInterrupted = errors.New("stopped before every compiler had finished")

// An acceptor is the actor that serves compilers on one socket, and answers `gimbal
// status` on another. It can outlive engines, so it has a tree of its own.
type acceptor struct {
	compilers      *net.UnixListener
	capacity       int // how many of them may be connected at once
	statusRequests *transport.Gate
	idle           time.Duration // how long to run with no compiler connected; 0 for ever
	serve          func(*net.UnixConn)
	engines        func(context.Context) []app.Status
	started        time.Time

	gate      *transport.Gate // of the compilers
	accepting *supervisor.Goroutine
	closed    chan error // gets the error with which that has ended

	mu        sync.Mutex
	connected int
}

// Handle implements supervisor.Behavior.
func (a *acceptor) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *actor.Started:
		if a.accepting == nil {
			self.GoFunc(a.answerStatusRequests)
			a.accepting = self.Go(func(*supervisor.Goroutine) error { return a.acceptCompilers(self) })
		}
	case supervisor.Ended:
		if message.Goroutine == a.accepting {
			a.closed <- message.Err
		} else if message.Err != nil {
			self.Escalate(message.Err)
		}
	}
}

func (a *acceptor) listenForStatusRequests() error {
	listener, err := listen(a.compilers.Addr().String() + statusSuffix)
	a.statusRequests = transport.NewGate(listener, 1)
	return err
}

// run accepts compilers until the idle time has passed, a signal comes or failed
// is closed. It then serves the connected ones, and those that wait their turn, unless a further signal comes.
func (a *acceptor) run(signals <-chan os.Signal, failed <-chan struct{}, draining func(connected int)) (err error) {
	a.gate, a.closed = transport.NewGate(a.compilers, a.capacity), make(chan error, 1)
	defer a.gate.Close()
	tree := supervisor.New(slog.Default())
	self, err := tree.Spawn(supervisor.Listener, a)
	if err != nil {
		return err
	}
	idle := false
	select {
	case err = <-a.closed:
		idle = true
	case <-signals:
	case <-failed:
	case <-tree.Failed():
	}
	// In this order, since a new engine may take both paths once the second is free.
	a.statusRequests.Close()
	if a.gate.Drain(); idle {
		self.Stop()
	}
	if connected := a.connectedCount(); connected > 0 {
		draining(connected)
	}
	for {
		select {
		case err = <-a.closed:
			self.Stop()
			continue
		case <-self.Stopped():
		case <-failed:
		case <-tree.Failed():
		case <-signals:
			err = errors.Join(err, ErrInterrupted)
		}
		self.Stop()
		return errors.Join(err, tree.Err())
	}
}

func (a *acceptor) acceptCompilers(self *supervisor.Child) error {
	if a.idle > 0 {
		_ = a.compilers.SetDeadline(time.Now().Add(max(a.idle, firstCompilerTimeout)))
	}
	for {
		socket, leave, err := accept(a.gate)
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("no more compilers can connect: %w", err)
		}
		a.addConnected(+1)
		self.GoFunc(func() {
			defer leave()
			defer a.addConnected(-1)
			defer func() { _ = socket.Close() }()
			a.serve(socket)
		})
	}
}

// addConnected changes the count of connected compilers. The listener has a deadline
// only while that is 0, so the decision to exit cannot race with a new connection.
func (a *acceptor) addConnected(delta int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.connected += delta
	if a.idle > 0 {
		var until time.Time
		if a.connected == 0 {
			until = time.Now().Add(a.idle)
		}
		_ = a.compilers.SetDeadline(until)
	}
}

func (a *acceptor) connectedCount() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.connected
}

func (a *acceptor) answerStatusRequests() {
	for {
		socket, leave, err := accept(a.statusRequests)
		if err != nil {
			return
		}
		_ = socket.SetDeadline(time.Now().Add(statusTimeout))
		_ = json.NewEncoder(socket).Encode(a.status())
		_ = socket.Close()
		leave()
	}
}

func (a *acceptor) status() Status {
	ctx, cancel := context.WithTimeout(context.Background(), actorTimeout)
	defer cancel()
	return Status{Socket: a.compilers.Addr().String(), PID: os.Getpid(), Since: a.started, Compilers: a.connectedCount(), Engines: a.engines(ctx)}
}
