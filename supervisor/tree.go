package supervisor

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// How long the actors of one role get to stop.
const stopBudget = 5 * time.Second

// A Tree is a running actor system.
type Tree struct {
	system *actor.ActorSystem
	top    *actor.PID
	log    *slog.Logger
	fatal  func(error)

	restarts atomic.Int32

	mu       sync.Mutex
	children map[*Child]struct{}
}

// New starts an empty tree. It calls fatal, which must not block, when it gives
// up on an actor that the engine cannot do without.
func New(log *slog.Logger, fatal func(error)) *Tree {
	// The library's own records would hold whole messages, and lack stacks.
	quiet := func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }
	t := &Tree{
		system:   actor.NewActorSystem(actor.WithLoggerFactory(quiet)),
		log:      log,
		fatal:    fatal,
		children: map[*Child]struct{}{},
	}
	t.top = t.system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return top{t} }, inline()))
	return t
}

func inline() actor.PropsOption {
	return actor.WithDispatcher(actor.NewSynchronizedDispatcher(300))
}

type spawn struct {
	child *Child
	done  chan struct{}
}

// Spawn starts an actor. Only goroutines outside the tree may call it.
func (t *Tree) Spawn(role Role, behavior Behavior) *Child {
	child := &Child{tree: t, role: role, behavior: behavior, spawned: make(chan struct{}), stopped: make(chan struct{})}
	t.mu.Lock()
	t.children[child] = struct{}{}
	t.mu.Unlock()
	request := spawn{child, child.spawned}
	t.system.Root.Send(t.top, request)
	<-request.done
	return child
}

// Stop ends the actors of the given role and of all later ones, last first.
// Each reads its mail before it stops.
func (t *Tree) Stop(from Role) error {
	var late error
	for role := roles - 1; role >= from; role-- {
		children := t.members(role)
		for _, child := range children {
			t.system.Root.Poison(child.pid)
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

func (t *Tree) forget(child *Child) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.children, child)
}

// top is the parent of all actors. It does no work, so that it cannot fail.
type top struct{ tree *Tree }

func (p top) Receive(ctx actor.Context) {
	if request, ok := ctx.Message().(spawn); ok {
		child := request.child
		props := actor.PropsFromFunc(child.receive, child.gauged(), actor.WithOnInit(func(ctx actor.Context) { child.pid = ctx.Self() }))
		if child.role.policy().hot {
			props.Configure(inline())
		}
		ctx.SpawnPrefix(props, child.role.String())
		close(request.done)
	}
}

// HandleFailure applies the table to a child that has panicked.
func (p top) HandleFailure(_ *actor.ActorSystem, parent actor.Supervisor, pid *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	failed := reason.(failure)
	rule := failed.role.policy()
	spent := failed.count > rule.restarts
	p.tree.log.Error("actor panicked", "actor", pid.Id, "reason", failed.reason, "in_a_row", failed.count, "giving_up", spent, "stack", failed.stack)
	switch {
	case spent && rule.then != dropMessage:
		parent.StopChildren(pid)
		if rule.then == stopEngine {
			p.tree.fatal(fmt.Errorf("the %s actor keeps failing: %v", rule.name, failed.reason))
		}
	default:
		time.AfterFunc(rule.backoff.after(failed.count), func() { parent.RestartChildren(pid) })
	}
}
