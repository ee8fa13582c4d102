package transport

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A Gate takes connections from a listener, but no more at once than there are
// descriptors for. The others wait in the kernel's backlog, or in their connect.
type Gate struct {
	listener *net.UnixListener
	places   chan struct{} // has an item for each that is taken
	freed    chan struct{}
	closed   chan struct{}
	draining atomic.Bool
	closing  sync.Once
}

// NewGate takes over the listener.
func NewGate(listener *net.UnixListener, places int) *Gate {
	return &Gate{listener: listener, places: make(chan struct{}, places), freed: make(chan struct{}, 1), closed: make(chan struct{})}
}

// Accept waits for a place and a connection. The caller must leave once it has
// closed all that it needed for that. After Close or Drain the last error is net.ErrClosed.
func (g *Gate) Accept() (socket *net.UnixConn, leave func(), err error) {
	select {
	case g.places <- struct{}{}:
	case <-g.closed:
		return nil, nil, net.ErrClosed
	}
	if socket, err = g.accept(); err != nil {
		<-g.places
		return nil, nil, err
	}
	return socket, func() {
		<-g.places
		select {
		case g.freed <- struct{}{}:
		default:
		}
	}, nil
}

// accept outlasts a shortage that the places do not foresee, as when the whole machine
// has one. It tries again when a connection has ended, and since nothing signals what
// other processes free, after a pause that grows.
func (g *Gate) accept() (*net.UnixConn, error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		socket, err := g.listener.AcceptUnix()
		errno, _ := errors.AsType[syscall.Errno](err)
		if errno == syscall.EINVAL && g.draining.Load() {
			return nil, net.ErrClosed
		}
		if !slices.Contains([]syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM}, errno) {
			return socket, err
		}
		select {
		case <-g.freed:
		case <-time.After(pause):
		case <-g.closed:
		}
	}
}

// Drain gives up the socket's path and refuses new connections. Accept still returns those that wait.
func (g *Gate) Drain() {
	g.draining.Store(true)
	g.listener.SetUnlinkOnClose(false) // by then the path may be another's
	_ = os.Remove(g.listener.Addr().String())
	if raw, err := g.listener.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			// Only an accept that may block tells that a socket which is shut down has no more.
			_ = syscall.SetNonblock(int(fd), false)
			_ = syscall.Shutdown(int(fd), syscall.SHUT_RD)
		})
	}
}

// Close ends the listener, and the connections that wait.
func (g *Gate) Close() {
	g.closing.Do(func() {
		_ = g.listener.Close()
		close(g.closed)
	})
}
