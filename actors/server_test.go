package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A sleeper is a real process that speaks no protocol.
type sleeper struct {
	process *transport.Process
	greet   func() error
}

func (s sleeper) Process() *transport.Process { return s.process }
func (s sleeper) Greet(context.Context) error { return s.greet() }
func (s sleeper) Dismiss()                    { s.process.Kill() }
func (sleeper) LastOutput() string            { return "" }

// sleepers returns a server actor's state, and a channel with each process that it starts.
func sleepers(t *testing.T, greet func() error) (*server, <-chan *transport.Process) {
	log := slog.New(slog.DiscardHandler)
	tree := supervisor.New(log)
	t.Cleanup(func() {
		testenv.Equal(t, "the error of stopping", errors.Join(tree.Stop(supervisor.Log), tree.Err()), nil)
	})
	ports, _ := NewPorts(tree, Directory(t.TempDir()))
	watchdog, _ := NewWatchdog(tree)
	started := make(chan *transport.Process, 100)
	return &server{
		needs: Servers{Tree: tree, Ports: ports, Watchdog: watchdog, Log: log, Starts: &report.ServerStarts{}},
		program: program{
			name: "sleeper", network: "unix", exitTime: time.Minute,
			same: func(_, _ transport.Server) bool { return true },
			start: func(_ string, _ *slog.Logger, start transport.Go) (transport.Server, error) {
				process, err := transport.StartProcess(exec.Command("sleep", "600"), start, func() {})
				started <- process
				return sleeper{process, greet}, err
			},
		},
	}, started
}

// panicking has its server panic once at every message, past so many fault points.
type panicking struct {
	*server
	skip   int
	panics *atomic.Int32
}

type armed struct{ message any }

func (p panicking) Handle(self *supervisor.Child, ctx actor.Context, message any) {
	switch message := message.(type) {
	case messages.Connect, messages.Ready, supervisor.Ended:
		self.Send(supervisor.Panic{Skip: p.skip, Recovered: func() { p.panics.Add(1) }})
		self.Send(armed{message})
	case armed:
		p.server.Handle(self, ctx, message.message)
	default:
		p.server.Handle(self, ctx, message)
	}
}

func TestServerSurvivesAPanicInEveryMessage(t *testing.T) {
	for skip := range 3 {
		state, started := sleepers(t, func() error { return nil })
		behavior := panicking{state, skip, new(atomic.Int32)}
		handle := &Server{Child: spawn(t, state.needs.Tree, supervisor.Server, behavior)}
		for range 3 {
			connected, err := handle.Connect(t.Context(), nil)
			if err != nil || connected.Process() != <-started {
				t.Fatalf("got %v and %v, and not the next process", connected, err)
			}
			connected.Process().Kill()
		}
		handle.Stop()
		<-handle.Stopped()
		testenv.Equal(t, "further processes", len(started), 0)
		testenv.Equal(t, "there were panics", behavior.panics.Load() >= 3, true)
	}
}

func TestPanicInALaunchLeavesNoProcess(t *testing.T) {
	state, started := sleepers(t, func() error { panic("oh no") })
	handle := &Server{Child: spawn(t, state.needs.Tree, supervisor.Server, state)}
	_, err := handle.Connect(t.Context(), nil)
	testenv.Contains(t, fmt.Sprint(err), "the server sleeper cannot start", "internal error in gimbal: oh no")
	testenv.Equal(t, "starts", len(started), supervisor.ProcessStarts)
	for range supervisor.ProcessStarts {
		<-(<-started).Exited()
	}
}
