package resident

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
)

// The least time that a process waits for its first compiler, however short its idle time is.
const firstCompilerTimeout = 10 * time.Second

// ErrInterrupted says that a second signal has ended the wait for compilers.
var ErrInterrupted = errors.New("stopped before every compiler had finished")

// An acceptor serves compilers on one socket, and answers `gimbal status` on another.
type acceptor struct {
	compilers      *net.UnixListener
	statusRequests *net.UnixListener
	idle           time.Duration // how long to run with no compiler connected; 0 for ever
	serve          func(*net.UnixConn)
	engines        func(context.Context) []app.Status
	started        time.Time

	mu          sync.Mutex
	connected   int
	connections sync.WaitGroup
}

func (a *acceptor) listenForStatusRequests() (err error) {
	a.statusRequests, err = listen(a.compilers.Addr().String() + statusSuffix)
	return err
}

// run accepts compilers until the idle time has passed, a signal comes or failed
// is closed. It then waits for the connected ones, unless a further signal comes.
func (a *acceptor) run(signals <-chan os.Signal, failed <-chan struct{}, draining func(connected int)) (err error) {
	go a.answerStatusRequests()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = a.acceptCompilers()
	}()
	select {
	case <-ended:
	case <-signals:
	case <-failed:
	}
	// In this order, since a new engine may take both paths once the second is free.
	_ = a.statusRequests.Close()
	_ = a.compilers.Close()
	<-ended

	if connected := a.connectedCount(); connected > 0 {
		draining(connected)
	}
	drained := make(chan struct{})
	go func() {
		a.connections.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-failed:
	case <-signals:
		err = errors.Join(err, ErrInterrupted)
	}
	return err
}

func (a *acceptor) acceptCompilers() error {
	if a.idle > 0 {
		_ = a.compilers.SetDeadline(time.Now().Add(max(a.idle, firstCompilerTimeout)))
	}
	for {
		socket, err := accept(a.compilers)
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("no more compilers can connect: %w", err)
		}
		a.addConnected(+1)
		a.connections.Go(func() {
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
		var deadline time.Time
		if a.connected == 0 {
			deadline = time.Now().Add(a.idle)
		}
		_ = a.compilers.SetDeadline(deadline)
	}
}

func (a *acceptor) connectedCount() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.connected
}

func (a *acceptor) answerStatusRequests() {
	for {
		socket, err := accept(a.statusRequests)
		if err != nil {
			return
		}
		_ = socket.SetDeadline(time.Now().Add(statusTimeout))
		_ = json.NewEncoder(socket).Encode(a.status())
		_ = socket.Close()
	}
}

func (a *acceptor) status() Status {
	ctx, cancel := context.WithTimeout(context.Background(), actorTimeout)
	defer cancel()
	return Status{Socket: a.compilers.Addr().String(), PID: os.Getpid(), Since: a.started, Compilers: a.connectedCount(), Engines: a.engines(ctx)}
}
