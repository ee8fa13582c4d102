// Package session stands between one compiler and its PIN servers. Each event
// from the compiler is a request for package attempt, answered by package model.
//
// Its functions wait for the compiler and for servers, and one goroutine of the
// unit's calls them all.
package session

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/cache/checksum"
	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/model"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// A Pass is one PIN server of a run.
type Pass struct {
	Step    *plan.Step
	Follows int // how many of the plan's positions come before it on the command line
	Config  *pinconfig.Config
	Program *pin.Program
	Files   []*checksum.File // that must not change during the run
}

// A Caller is what a session needs of the actors around it.
type Caller interface {
	// Query has the compiler answer. It also returns all the tables that the compiler has sent.
	Query(ctx context.Context, query *link.PinQuery) (_ *link.PinAnswer, tables [][]byte, _ error)
	Inject(hit *fault.Hit, server runner.ServerActor)
}

// A Session is one unit's conversations with its PIN servers.
type Session struct {
	unit     *work.Unit
	caller   Caller
	policy   *attempt.Policy
	deadline *deadline.Deadline

	servers  []*conversation
	hooks    []hook // as the compiler numbers them
	events   int
	tables   [][]byte
	files    map[uint32]string // of the functions that have been fetched in this event, for a filter
	printed  []byte            // for the compiler to print next
	retrying bool              // the next query is the first of another attempt
}

type hook struct {
	*conversation
	index int // among its server's
}

// New returns a session with no server yet.
func New(unit *work.Unit, caller Caller, config *runner.Config) *Session {
	return &Session{unit: unit, caller: caller, policy: config.Policy, deadline: deadline.New(config.Watchdog, config.Timeout)}
}

// Add waits for the first process of a server, whose hooks are numbered after those of earlier ones.
// With --twice it has a second actor.
func (s *Session) Add(pass *Pass, actors []runner.ServerActor) work.Registration {
	c := &conversation{Session: s, pass: pass, actor: actors[0]}
	if len(actors) > 1 {
		c.control = &conversation{Session: s, pass: pass, actor: actors[1], warned: true}
	}
	c.client = model.Client{Compiler: c, Dialect: pass.Program.Dialect}
	s.servers = append(s.servers, c)
	if pass.Config.LogLevel >= pinconfig.Info {
		s.printed = fmt.Appendf(s.printed, "gimbal: %s speaks the dialect %v\n", pass.Step.Info.Name, pass.Program.Dialect)
	}
	started := work.Registration{Step: pass.Step, Failure: c.connect(nil)}
	if started.Failure != nil {
		return started
	}
	for i, registered := range c.server.Hooks {
		placed := proto.CloneOf(registered.PinHook)
		placed.Follows = uint32(pass.Follows)
		started.Hooks, s.hooks = append(started.Hooks, placed), append(s.hooks, hook{c, i})
	}
	return started
}

// Fire runs an event's hook, with all its attempts. The result is of no use if the unit has ended.
func (s *Session) Fire(event *link.PinEvent) *work.HookResult {
	s.events++
	s.files = nil
	r := &request{hook: s.hooks[event.Hook], event: event}
	attempt.Run(s.unit.Context, s.policy, []*request{r}, func([]*request) { r.try() })
	if s.unit.Context.Err() != nil {
		r.kill() // in the middle of a hook, it might not exit when asked
	}
	result := &work.HookResult{Event: event, Retries: r.Retries, Failure: r.Err, ServerLost: r.broken != nil, Printed: s.printed}
	if r.Err == nil {
		result.Seen, result.Files, result.ShutDown = r.seen, s.files, r.shutDown
		for _, edit := range r.edits {
			result.Edits = append(result.Edits, work.Edit{Number: edit.Number, Name: edit.Name, Patch: &link.PinPatch{Function: edit.Function, Patch: edit.Patch}})
		}
	}
	s.printed, s.retrying = nil, false
	return result
}

// LastOutput returns what the servers have printed since their last hook. Call it once they have exited.
func (s *Session) LastOutput() (printed []byte) {
	for _, c := range s.servers {
		if c.server != nil {
			printed = append(printed, c.server.Printed()...)
		}
	}
	return printed
}
