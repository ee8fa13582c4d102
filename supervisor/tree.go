package supervisor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	cmap "github.com/orcaman/concurrent-map"
)

// stopBudget is how long the actors of one role get to stop, with their goroutines.
const stopBudget = 10 * time.Second

// ErrStopping is the error of asking an engine that stops for anything new.
var ErrStopping = errors.New("the engine is stopping")

// A Tree is a running actor system.
type Tree struct {
	system *actor.ActorSystem
	top    *actor.PID
	log    *slog.Logger
	// Observe, if it is set before the first Spawn, gives each actor its observer, or nil.
	Observe func(Role, Behavior) Observer

	failed   context.Context // ends, with the cause, when the engine gives up
	giveUp   context.CancelCauseFunc
	restarts atomic.Int32

	// Spawn holds this for reading throughout, so Stop sees all of a spawn or none.
	spawning sync.RWMutex
	closed   Role // this role and all later ones have been told to stop

	mu       sync.Mutex
	children map[*Child]struct{}
}

// protoactor spreads its registry over 1,024 maps, and each of those has 32 shards by default.
// To make them all would take a sixth of a short run, and 3 MB.
func init() { cmap.SHARD_COUNT = 1 }

// New starts an empty tree.
func New(log *slog.Logger) *Tree {
	// protoactor's own records would hold whole messages, and lack stacks.
	quiet := func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }
	// A message to a stopped actor keeps a goroutine for this long, which would look like a leak.
	options := []actor.ConfigOption{actor.WithLoggerFactory(quiet), actor.WithDeadLetterThrottleInterval(time.Nanosecond)}
	t := &Tree{system: actor.NewActorSystem(options...), log: log, closed: roles, children: map[*Child]struct{}{}}
	t.failed, t.giveUp = context.WithCancelCause(context.Background())
	t.top = t.system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return top{t} }, inline()))
	return t
}

func inline() actor.PropsOption {
	return actor.WithDispatcher(actor.NewSynchronizedDispatcher(300))
}

// Spawn starts an actor, unless its role has been stopped. It waits for the top
// actor, so a goroutine must call it and not a handler.
func (t *Tree) Spawn(role Role, behavior Behavior) (*Child, error) {
	t.spawning.RLock()
	defer t.spawning.RUnlock()
	if role >= t.closed {
		return nil, ErrStopping
	}
	child := &Child{tree: t, role: role, behavior: behavior, mailbox: actor.Unbounded()(), stopped: make(chan struct{})}
	if t.Observe != nil {
		child.observer = t.Observe(role, behavior)
	}
	child.context, child.cancel = context.WithCancel(context.Background())
	// The second count keeps a child that ends at once from leaving the list before it is in it.
	child.running.Store(2)
	defer child.release()

	request := spawn{child, make(chan struct{})}
	t.system.Root.Send(t.top, request)
	<-request.done
	t.mu.Lock()
	defer t.mu.Unlock()
	t.children[child] = struct{}{}
	return child, nil
}

// Stop ends the actors of the given role and of all later ones, last first, and
// allows no more of them. Each reads its mailbox before it stops.
func (t *Tree) Stop(from Role) error {
	var late error
	for role := roles - 1; role >= from; role-- {
		t.spawning.Lock()
		t.closed = min(t.closed, role)
		t.spawning.Unlock()
		children := t.members(role)
		for _, child := range children {
			child.Stop()
		}
		if !allStop(children) {
			late = fmt.Errorf("the %s actor did not stop within %v", role, stopBudget)
		}
	}
	if from == Log {
		t.system.Root.Stop(t.top)
	}
	return late
}

func allStop(children []*Child) bool {
	limit := time.NewTimer(stopBudget)
	defer limit.Stop()
	for _, child := range children {
		select {
		case <-child.stopped:
		case <-limit.C:
			return false
		}
	}
	return true
}

// Failed is closed if the engine gives up on an actor that it cannot do without.
func (t *Tree) Failed() <-chan struct{} { return t.failed.Done() }

// Err says why the engine has given up, if it has.
func (t *Tree) Err() error { return context.Cause(t.failed) }

// fail ends all compilers' connections, so that the build fails and does not hang.
// The other actors are left for whoever started the tree to stop.
func (t *Tree) fail(cause error) {
	t.giveUp(cause)
	go func() { _ = t.Stop(Unit) }()
}

func (t *Tree) members(role Role) []*Child {
	t.mu.Lock()
	defer t.mu.Unlock()
	var members []*Child
	for child := range t.children {
		if child.role == role {
			members = append(members, child)
		}
	}
	return members
}

func (t *Tree) remove(child *Child) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.children, child)
}

// top is the parent of all actors. It does no work, so that it cannot fail.
type top struct{ tree *Tree }

type spawn struct {
	child *Child
	done  chan struct{}
}

func (p top) Receive(ctx actor.Context) {
	if request, ok := ctx.Message().(spawn); ok {
		child := request.child
		props := actor.PropsFromFunc(child.receive,
			actor.WithMailbox(func() actor.Mailbox { return child.mailbox }),
			actor.WithOnInit(func(ctx actor.Context) { child.pid = ctx.Self() }))
		if child.role.policy().inline {
			props.Configure(inline())
		}
		ctx.SpawnPrefix(props, child.role.String())
		close(request.done)
	}
}

// HandleFailure applies the table to a child that has panicked.
func (p top) HandleFailure(_ *actor.ActorSystem, parent actor.Supervisor, pid *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	failed := reason.(failure)
	givingUp, then := failed.exceeded != "", failed.role.policy().then
	p.tree.log.Error("actor panicked", "actor", pid.Id, "reason", failed.reason, "in_a_row", failed.inARow, "giving_up", givingUp, "stack", failed.stack)
	if !givingUp || then == dropMessage {
		time.AfterFunc(restartBackoff(failed.inARow), func() { parent.RestartChildren(pid) })
		return
	}
	parent.StopChildren(pid)
	if then == stopEngine {
		p.tree.fail(fmt.Errorf("the %s actor %s: %v", failed.role, failed.exceeded, failed.reason))
	}
}
