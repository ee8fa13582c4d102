// Package actors holds the engine's six actors: log, ports, watchdog, server,
// handlers and unit. docs/architecture.md shows how they work together.
//
// No actor waits for another process. What has to wait runs on a goroutine,
// which reports back in a message.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass, pass/passtest and passes.
package actors

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// A Crew is the actors of one engine, and what they share. It must be complete
// before the first call to Admit.
type Crew struct {
	Tree     *supervisor.Tree
	Settings config.Settings
	Tally    *report.Tally
	Facts    facts.Store
	Faults   *fault.Injector
	Hops     *report.Hops // nil unless hops are timed
	// CompileRuntime turns a pass's C source into assembly for a compiler.
	CompileRuntime func(ctx context.Context, driver string, targetFlags []string, source string) ([]byte, error)
	// SaveFailure, if set, keeps a snapshot, and returns what to add to the error.
	SaveFailure func(*plan.Step, replay.Snapshot) string
	Residence   *Residence // nil in the engine of one build

	Plan    plan.Plan
	Runners []Runner // one for each of Plan.Steps, but nil for those of Pins
	Pins    []*PinPass

	logger                         *slog.Logger
	log, ports, watchdog, handlers *supervisor.Child
	workers                        []*worker
	servers                        []*Server
	posts                          []*post // of those, and of the fleets
	pinWork                        sync.WaitGroup
	runtimes                       runtimes
}

// Start spawns the actors of which there is one. Sockets go in directory.
func (c *Crew) Start(log *Log, directory string) {
	c.logger = log.Logger()
	c.log = log.start(c.Tree)
	c.ports = c.Tree.Spawn(supervisor.Ports, &ports{directory: directory, leases: map[string]lease{}})
	c.watchdog = c.Tree.Spawn(supervisor.Watchdog, newWatchdog())
	for range workerCount() {
		c.workers = append(c.workers, newWorker(c))
	}
	c.handlers = c.Tree.Spawn(supervisor.Handlers, newHandlers(c))
}

// WarmUp waits until each server has a process that is ready.
func (c *Crew) WarmUp(ctx context.Context) {
	for _, server := range c.servers {
		_, _ = server.connect(ctx, nil)
	}
}

// Stop ends every actor, and waits until the servers' processes are gone.
func (c *Crew) Stop() error {
	err := c.Tree.Stop(supervisor.Unit)
	c.pinWork.Wait()
	err = errors.Join(err, c.Tree.Stop(supervisor.Server))
	for _, server := range c.servers {
		server.launches.Wait() // they use the watchdog, the ports and the log
	}
	return errors.Join(err, c.Tree.Stop(supervisor.Log))
}

// now is the time, if hops are timed.
func (c *Crew) now() time.Time {
	if c.Hops == nil {
		return time.Time{}
	}
	return time.Now()
}

// offer answers on a one-slot channel. A message that is delivered twice finds
// the slot full.
func offer[T any](reply chan<- T, answer T) (taken bool) {
	select {
	case reply <- answer:
		return true
	default:
		return false
	}
}

// await waits for an actor's answer.
func await[T any](ctx context.Context, reply <-chan T) (answer T, err error) {
	select {
	case answer = <-reply:
		return answer, nil
	case <-ctx.Done():
		return answer, context.Cause(ctx)
	}
}

// pause waits out a backoff or an injected delay.
func pause(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	_, err := await(ctx, timer.C)
	return err
}
