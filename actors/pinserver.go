package actors

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// pinServer is the actor that owns the processes of one PIN server for one
// unit. It outlives the unit, so that the compiler need not wait for an exit.
type pinServer struct {
	crew  *Crew
	pass  *PinPass
	hello *link.Hello
	unit  context.Context

	asked   chan<- messages.PinStarted   // by the last PinStart
	running []chan<- messages.PinStarted // the starts that have not exited
	starts  int
	retired bool
}

func (s *pinServer) Handle(self *supervisor.Child, ctx actor.Context, message any) {
	switch message := message.(type) {
	case messages.PinStart:
		if s.asked == message.Reply {
			return
		}
		if s.starts++; s.starts > 1 {
			s.crew.Tally.Restarted()
		}
		s.asked, s.running = message.Reply, append(s.running, message.Reply)
		s.crew.pinWork.Go(func() {
			s.launch(self, message)
			self.Send(messages.PinExited{Reply: message.Reply})
		})
	case messages.PinExited:
		s.running = slices.DeleteFunc(s.running, func(reply chan<- messages.PinStarted) bool { return reply == message.Reply })
	case messages.PinRetire:
		s.retired = true
	default:
		return
	}
	if s.retired && len(s.running) == 0 {
		ctx.Poison(ctx.Self())
	}
}

// Describe implements supervisor.Describer.
func (s *pinServer) Describe() supervisor.State {
	return supervisor.State{Doing: fmt.Sprintf("%s for %q, after %s", s.pass.name(), s.hello.Source, report.Plural(s.starts, "start"))}
}

// launch tries until a process is ready, and then sees it to its end.
func (s *pinServer) launch(self *supervisor.Child, order messages.PinStart) {
	var err error
	for _, file := range s.pass.Files {
		err = errors.Join(err, file.Verify())
	}
	for tries := 1; err == nil; tries++ {
		short := s.pass.short.Load()
		if err = s.runProcess(self, order, short); err == nil {
			return
		}
		s.crew.logger.Warn("PIN server did not start", "server", s.pass.name(), "source", s.hello.Source, "cause", err)
		// A server that cannot bind its port just exits, so any early end earns another try.
		if tries < supervisor.ProcessStarts && s.unit.Err() == nil && !errors.As(err, new(timeout)) && !errors.As(err, new(pin.Fault)) {
			order.Obstacle, err = nil, nil
		}
	}
	offer(order.Reply, messages.PinStarted{Err: fmt.Errorf("the server %s cannot start: %w", s.pass.Config.Server, err)})
}

// runProcess returns an error if the process never became ready.
func (s *pinServer) runProcess(self *supervisor.Child, order messages.PinStart, short bool) error {
	began := time.Now()
	reply := make(chan messages.Leased, 1)
	s.crew.ports.Send(messages.Lease{Network: "tcp", Holder: self.PID(), Reply: reply})
	leased, err := await(s.unit, reply)
	if err = errors.Join(err, leased.Err); err != nil {
		return err
	}
	defer s.crew.ports.Send(messages.Release{Address: leased.Address})
	if order.Obstacle != nil && order.Obstacle.Kind == fault.PortTaken {
		if stranger, err := net.Listen("tcp", leased.Address); err == nil {
			defer func() { _ = stranger.Close() }()
		}
	}
	process, err := pin.Start(pin.Launch{
		Path: s.pass.Config.Server, Address: leased.Address, LogLevel: int(s.pass.Config.LogLevel), Short: short, Hello: s.hello,
	})
	if err != nil {
		return err
	}
	life, cancel := context.WithCancelCause(context.Background())
	abandon := func(cause error) {
		cancel(cause)
		process.Signal(syscall.SIGKILL)
	}
	hooks, err := s.greet(life, abandon, process, order.Obstacle)
	if err != nil {
		abandon(err)
		process.Close()
		<-process.Exited()
		printed := process.Printed()
		if short, said := pin.WantsShort(printed); said {
			s.pass.short.Store(short)
		}
		return fmt.Errorf("%w; %s", err, obituary(process, printed))
	}
	s.crew.Tally.ServerReady(time.Since(began))
	offer(order.Reply, messages.PinStarted{Process: process, Hooks: hooks, Life: life, Abandon: abandon})
	<-process.Exited()
	return nil
}

func (s *pinServer) greet(life context.Context, abandon func(error), process *pin.Server, obstacle *fault.Hit) (hooks []pin.Hook, err error) {
	limit := &deadline{watchdog: s.crew.watchdog, limit: max(s.crew.Settings.Timeout, leastStartTime)}
	limit.start(abandon)
	defer limit.stop()
	defer context.AfterFunc(s.unit, func() { abandon(context.Canceled) })()
	if obstacle != nil && obstacle.Kind == fault.SlowStart {
		process.Signal(syscall.SIGSTOP)
		_ = pause(life, obstacle.Delay)
		process.Signal(syscall.SIGCONT)
	}
	if err = process.Connect(life); err == nil {
		hooks, err = process.Register(life, s.pass.Args, s.pass.Dialect)
	}
	if life.Err() != nil {
		err = context.Cause(life)
	}
	return hooks, err
}

// dismiss lets a process that has done its work exit by itself.
func (s *pinServer) dismiss(started messages.PinStarted) {
	limit := &deadline{watchdog: s.crew.watchdog, limit: leastStartTime}
	limit.start(started.Abandon)
	started.Process.Dismiss()
	<-started.Process.Exited()
	limit.stop()
	started.Abandon(nil)
	// The compiler has gone by now.
	if printed := started.Process.Printed(); len(printed) > 0 && s.crew.Residence == nil {
		_, _ = os.Stderr.Write(printed)
	} else if len(printed) > 0 {
		s.crew.logger.Info("PIN server's last output", "source", s.hello.Source, "text", printed)
	}
}

// obituary says how a process ended, and what it last printed.
func obituary(process *pin.Server, printed []byte) string {
	const lastLines = 12
	lines := slices.Collect(bytes.Lines(printed[max(0, len(printed)-4096):]))
	if len(lines) == 0 {
		return process.Status()
	}
	return fmt.Sprintf("%s; its last output:\n    %s", process.Status(), bytes.Join(lines[max(0, len(lines)-lastLines):], []byte("    ")))
}
