package actors

import (
	"fmt"
	"net"
	"path/filepath"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Capacity is how many compilers the limit on open files has room for.
type Capacity int

// Listener is the actor that owns the socket which compilers connect to.
type Listener struct {
	Path     string
	Capacity Capacity
}

// NewListener starts the actor, which starts a unit for each compiler.
func NewListener(directory Directory, capacity Capacity, units Units) (Listener, error) {
	path := filepath.Join(string(directory), "engine")
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err == nil {
		units.Log.Info("listening", "most_compilers", int(capacity))
		_, err = units.Tree.Spawn(supervisor.Listener, &listener{gate: transport.NewGate(socket, int(capacity)), units: units})
	}
	return Listener{path, capacity}, err
}

type listener struct {
	gate     *transport.Gate
	units    Units
	acceptor *supervisor.Goroutine
}

func (l *listener) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *actor.Started:
		if l.acceptor == nil {
			l.acceptor = self.Go(func(*supervisor.Goroutine) error { return l.accept(self) })
		}
	case supervisor.Ended:
		if message.Err != nil {
			self.Escalate(fmt.Errorf("no more compilers can connect: %w", message.Err))
		}
	case *actor.Stopping:
		l.gate.Close()
	}
}

func (l *listener) accept(self *supervisor.Child) error {
	for {
		socket, leave, err := l.gate.Accept()
		if err != nil {
			return err
		}
		conn, err := transport.NewConn(socket)
		if err != nil {
			return err
		}
		ended := l.units.Admit(conn, "")
		self.GoFunc(func() {
			defer leave()
			_, _ = deadline.Await(self.Context(), ended)
		})
	}
}

func (*listener) Describe() supervisor.State { return supervisor.State{Doing: "listening"} }
