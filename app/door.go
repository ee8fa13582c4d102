package app

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"go.uber.org/fx"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A door is the socket that compilers come in by.
type door struct {
	path     string
	crew     *actors.Crew
	fatal    *fatal
	listener *net.UnixListener
	closed   chan struct{}
}

// The passes must be loaded before any compiler comes in.
func newDoor(lifecycle fx.Lifecycle, private directory, crew *actors.Crew, fatal *fatal, _ *passSet) *door {
	d := &door{path: filepath.Join(string(private), "engine"), crew: crew, fatal: fatal, closed: make(chan struct{})}
	lifecycle.Append(fx.StartStopHook(d.open, d.close))
	return d
}

func (d *door) open() (err error) {
	if d.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: d.path}); err != nil {
		return err
	}
	go func() {
		defer close(d.closed)
		if err := d.admit(); !errors.Is(err, net.ErrClosed) {
			d.fatal.set(fmt.Errorf("no more compilers can connect: %w", err))
		}
	}()
	go func() {
		select {
		case <-d.fatal.done:
			_ = d.close() // so that the build fails at once, and does not hang
		case <-d.closed:
		}
	}()
	return nil
}

func (d *door) admit() error {
	defer func() { _ = d.listener.Close() }()
	for {
		socket, err := d.listener.AcceptUnix()
		if err != nil {
			return err
		}
		conn, err := transport.NewConn(socket)
		if err != nil {
			return err
		}
		d.crew.Admit(conn)
	}
}

// close turns away new compilers, and aborts those that are in.
func (d *door) close() error {
	_ = d.listener.Close()
	<-d.closed
	return d.crew.Tree.Stop(supervisor.Unit)
}
