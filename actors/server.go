package actors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/cache/checksum"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

const (
	// A short --timeout suits requests, but not a cold start on a busy machine.
	leastStartTime = 5 * time.Second
	// How long a server gets to exit by itself at the end of a run.
	exitGrace = time.Second
)

// A post is what a Server and a Fleet have in common.
type post struct {
	crew    *Crew
	name    string
	self    *supervisor.Child
	traffic traffic
}

// A Server is the actor that keeps one pass server's process running.
type Server struct {
	post
	command  []string
	checksum *checksum.File
	life     context.Context
	end      context.CancelFunc
	launches sync.WaitGroup

	current    atomic.Pointer[transport.Process]
	sacrificed atomic.Pointer[transport.Process] // killed through no request's fault

	passes    []*wire.PassInfo // as first described
	starts    int
	running   bool // start number `starts` has not yet exited
	badStarts int  // in a row
	fruitless int  // processes in a row that answered nothing
	obstacle  *fault.Hit
	waiting   []chan<- messages.Connected
	broken    error
}

// StartServer starts a server from the executable, and returns it with the
// passes that it offers. Name is the user's word for it.
func (c *Crew) StartServer(ctx context.Context, name string, executable *checksum.File, args ...string) (*Server, []*wire.PassInfo, error) {
	s := &Server{post: post{crew: c, name: name, traffic: newTraffic()}, command: append([]string{executable.Path}, args...), checksum: executable}
	s.life, s.end = context.WithCancel(context.Background())
	s.self = c.Tree.Spawn(supervisor.Server, s)
	c.servers, c.posts = append(c.servers, s), append(c.posts, &s.post)
	process, err := s.connect(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	return s, process.Passes, nil
}

// connect returns a process that is ready. It waits, so no actor may call it.
func (s *Server) connect(ctx context.Context, obstacle *fault.Hit) (*transport.Process, error) {
	if process := s.current.Load(); process != nil && !process.Ending() && obstacle == nil {
		return process, nil
	}
	reply := make(chan messages.Connected, 1)
	s.self.Send(messages.Connect{Obstacle: obstacle, Reply: reply})
	connected, err := await(ctx, reply)
	return connected.Process, errors.Join(err, connected.Err)
}

// Handle implements supervisor.Behavior.
func (s *Server) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case messages.Connect:
		if message.Obstacle != nil {
			s.obstacle = message.Obstacle
			s.sacrifice()
		}
		s.waiting = append(s.waiting, message.Reply)
	case messages.Ready:
		s.passes, s.badStarts = message.Process.Passes, 0
		s.current.Store(message.Process)
	case messages.Exited:
		if s.running && message.Start == s.starts {
			s.exited(message.Err)
		}
	case *actor.Restarting:
		s.sacrifice() // the failed actor may have left it in any state
		return
	case *actor.Stopping, *actor.Stopped:
		s.broken = errors.New("the engine is stopping")
		s.end()
	}
	s.serve(self)
}

func (s *Server) sacrifice() {
	if process := s.current.Load(); process != nil {
		s.sacrificed.Store(process)
		process.Kill()
	}
}

func (s *Server) exited(startErr error) {
	s.running = false
	s.fruitless++
	if process := s.current.Swap(nil); process != nil && process.Answered() {
		s.fruitless = 0
	}
	if startErr == nil {
		return
	}
	s.badStarts++
	neverReady := s.passes == nil && errors.As(startErr, new(timeout))
	if s.badStarts >= supervisor.ProcessStarts || neverReady {
		s.broken = fmt.Errorf("the server %s cannot start: %w", s.name, startErr)
		s.crew.logger.Error("giving up on a server", "server", s.name, "cause", startErr)
	}
}

// serve answers those who wait, or starts a process for them. One that was of
// use is replaced at once; any other only on demand.
func (s *Server) serve(self *supervisor.Child) {
	process := s.current.Load()
	if s.broken != nil || process != nil && !process.Ending() {
		for _, reply := range s.waiting {
			offer(reply, messages.Connected{Process: process, Err: s.broken})
		}
		s.waiting = nil
		return
	}
	if s.running || len(s.waiting) == 0 && s.fruitless > 0 {
		return
	}
	s.starts++
	s.running = true
	next := &launch{server: s, self: self, number: s.starts, backoff: supervisor.ProcessBackoff(s.fruitless), obstacle: s.obstacle, passes: s.passes}
	s.obstacle = nil
	s.launches.Go(func() { self.Send(messages.Exited{Start: next.number, Err: next.run(s.life)}) })
}

// A launch sees one process from its start to its end.
type launch struct {
	server   *Server
	self     *supervisor.Child
	number   int
	backoff  time.Duration
	obstacle *fault.Hit
	passes   []*wire.PassInfo // that it must offer, if it is not the first
}

// run returns an error if the process never became ready.
func (l *launch) run(ctx context.Context) error {
	s, crew := l.server, l.server.crew
	log := crew.logger.With("server", s.name, "start", l.number)
	if err := errors.Join(pause(ctx, l.backoff), s.checksum.Verify()); err != nil {
		return err
	}
	began := time.Now()
	address, err := l.lease(ctx)
	if err != nil {
		return err
	}
	defer crew.ports.Send(messages.Release{Address: address})
	defer squat(l.obstacle, address)()

	if l.number > 1 {
		crew.Tally.Restarted()
	}
	process, err := transport.Start(s.command, address, log)
	if err != nil {
		return err
	}
	defer process.Close()
	if err := l.greet(ctx, process); err != nil {
		alive := !process.Ending()
		process.Kill()
		<-process.Exited()
		log.Warn("server did not start", "cause", err, "end", process.Obituary())
		if alive { // so the signal that ended it explains nothing
			return fmt.Errorf("%w%s", err, process.LastWords())
		}
		return fmt.Errorf("%w; %s", err, process.Obituary())
	}
	log.Info("server ready", "took", time.Since(began))
	crew.Tally.ServerReady(time.Since(began))
	l.self.Send(messages.Ready{Process: process})

	if _, err := await(ctx, process.Exited()); err != nil {
		process.Dismiss()
		defer time.AfterFunc(exitGrace, process.Kill).Stop()
		<-process.Exited()
		return nil
	}
	log.Warn("server ended", "end", process.Obituary())
	return nil
}

func (l *launch) lease(ctx context.Context) (string, error) {
	reply := make(chan messages.Leased, 1)
	l.server.crew.ports.Send(messages.Lease{Network: "unix", Holder: l.self.PID(), Reply: reply})
	leased, err := await(ctx, reply)
	return leased.Address, errors.Join(err, leased.Err)
}

func (l *launch) greet(ctx context.Context, process *transport.Process) error {
	crew := l.server.crew
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := &deadline{watchdog: crew.watchdog, limit: max(crew.Settings.Timeout, leastStartTime)}
	limit.start(cancel)
	defer limit.stop()
	stall(ctx, l.obstacle, process)
	if err := process.Connect(ctx); err != nil {
		return err
	}
	same := func(a, b *wire.PassInfo) bool { return proto.Equal(a, b) }
	if l.passes != nil && !slices.EqualFunc(l.passes, process.Passes, same) {
		return errors.New("it describes other passes than when the build began")
	}
	return nil
}
