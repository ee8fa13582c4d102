package actors

// The kinds of server, and how each is started.

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"go.uber.org/fx"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/cache/checksum"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/session"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// Servers starts server actors. Its fields are what each of them needs.
type Servers struct {
	fx.In
	Tree     *supervisor.Tree
	Ports    Ports
	Watchdog Watchdog
	Log      *slog.Logger
	Starts   *report.ServerStarts
	Settings config.Settings
	Tracer   *trace.Tracer
}

// startTime is the limit for a server to become ready. A short --timeout suits
// requests, but not a cold start on a busy machine.
func (s Servers) startTime() time.Duration { return max(s.Settings.Timeout, 5*time.Second) }

// A program is all that differs between the processes that server actors run.
type program struct {
	name, title string // for errors, and for `gimbal status`
	network     string
	files       []*checksum.File // that must not change during the run
	// A stateless server can be replaced at any time. So if a process that has answered
	// a request ends, the next starts at once, and not only when one is asked for.
	stateless bool
	// A failed first start may only show how the program wants to be called, so the next is no restart.
	firstStartMayFail bool
	exitTime          time.Duration // that it gets to exit by itself

	start func(address string, log *slog.Logger, start transport.Go) (transport.Server, error)
	// same reports whether a later process offers what the first one did.
	same    func(first, later transport.Server) bool
	differs string // the error if not
}

// StartPassServer starts a server from the executable, and returns it with the
// passes that it offers. Name is the user's word for it.
func (s Servers) StartPassServer(ctx context.Context, name string, executable *checksum.File, args ...string) (*Server, []*wire.PassInfo, error) {
	actor, err := s.start(program{
		name: name, title: name, network: "unix", files: []*checksum.File{executable}, stateless: true, exitTime: time.Second,
		start: func(address string, log *slog.Logger, start transport.Go) (transport.Server, error) {
			return transport.StartPassServer(append([]string{executable.Path}, args...), address, s.Settings.ServerMemory, log, start)
		},
		same: func(first, later transport.Server) bool {
			return slices.EqualFunc(first.(*transport.PassServer).Passes, later.(*transport.PassServer).Passes,
				func(a, b *wire.PassInfo) bool { return proto.Equal(a, b) })
		},
		differs: "it describes other passes than when the build began",
	})
	if err != nil {
		return nil, nil, err
	}
	first, err := actor.Connect(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	return actor, first.(*transport.PassServer).Passes, nil
}

// startPinServer starts the server that one unit has to itself, and does not wait for it.
func (s Servers) startPinServer(pass *session.Pass, hello *link.Hello) (*Server, error) {
	return s.start(program{
		name: pass.Program.Path, title: fmt.Sprintf("%s for %q", pass.Step.Info.Name, hello.Source),
		network: "tcp", files: pass.Files, firstStartMayFail: true, exitTime: 5 * time.Second,
		start: func(address string, _ *slog.Logger, start transport.Go) (transport.Server, error) {
			return pass.Program.Start(hello, address, s.Settings.ServerMemory, start)
		},
		same: func(first, later transport.Server) bool {
			return pin.SameHooks(first.(*pin.Server).Hooks, later.(*pin.Server).Hooks)
		},
		differs: "it registered other hooks after a restart",
	})
}

// JoinFleet takes over the connections to shared servers, and has them describe their passes.
func (s Servers) JoinFleet(ctx context.Context, name string, servers *transport.Fleet) (runner.Runner, error) {
	child, err := s.Tree.Spawn(supervisor.Server, &fleet{needs: s, name: name, servers: servers})
	if err != nil {
		servers.Close()
		return nil, err
	}
	shared := &runner.Shared{Name: name, Servers: servers, Actor: &Server{Child: child}, Watchdog: s.Watchdog, Log: s.Log}
	return shared, shared.Describe(ctx)
}
