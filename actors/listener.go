package actors

import (
	"fmt"
	"net"
	"path/filepath"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Listener is the actor that owns the socket which compilers connect to.
type Listener struct{ Path string }

// NewListener starts the actor, which starts a unit for each compiler.
func NewListener(directory Directory, units Units) (Listener, error) {
	path := filepath.Join(string(directory), "engine")
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err == nil {
		_, err = units.Tree.Spawn(supervisor.Listener, &listener{socket: socket, units: units})
	}
	return Listener{path}, err
}

type listener struct {
	socket   *net.UnixListener
	units    Units
	acceptor *supervisor.Goroutine
}

func (l *listener) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *actor.Started:
		if l.acceptor == nil {
			l.acceptor = self.Go(l.accept)
		}
	case supervisor.Ended:
		self.Escalate(fmt.Errorf("no more compilers can connect: %w", message.Err))
	case *actor.Stopping:
		_ = l.socket.Close()
	}
}

func (l *listener) accept(*supervisor.Goroutine) error {
	for {
		socket, err := l.socket.AcceptUnix()
		if err != nil {
			return err
		}
		conn, err := transport.NewConn(socket)
		if err != nil {
			return err
		}
		l.units.Admit(conn, "")
	}
}

func (*listener) Describe() supervisor.State { return supervisor.State{Doing: "listening"} }
