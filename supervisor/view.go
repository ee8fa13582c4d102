package supervisor

import (
	"cmp"
	"context"
	"path"
	"slices"
)

// A View is an actor at one moment.
type View struct {
	Name     string `json:"name"`
	Role     string `json:"role"`
	Mailbox  int    `json:"mailbox"`
	Restarts int    `json:"restarts"`
	State
}

// A State is what an actor says of itself.
type State struct {
	Doing  string `json:"doing"`
	Queued int    `json:"queued"` // work that it has taken from its mailbox, and that waits
}

// A Describer is a Behavior with a State. It is asked between two messages.
type Describer interface{ Describe() State }

type describe struct{ reply chan<- State }

func (d describe) answer(behavior Behavior) {
	var state State
	if describer, ok := behavior.(Describer); ok {
		state = describer.Describe()
	}
	d.reply <- state
}

// Restarts counts the panics of all actors, including those that have ended.
func (t *Tree) Restarts() int { return int(t.restarts.Load()) }

// View describes every actor. It waits for their answers until ctx ends.
func (t *Tree) View(ctx context.Context) []View {
	var children []*Child
	for role := range roles {
		children = append(children, t.members(role)...)
	}
	slices.SortFunc(children, func(a, b *Child) int { return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.pid.Id, b.pid.Id)) })
	views, replies := make([]View, len(children)), make([]chan State, len(children))
	for i, child := range children {
		views[i] = View{Name: path.Base(child.pid.Id), Role: child.role.String(), Mailbox: child.mailbox.UserMessageCount(), Restarts: int(child.restarts.Load())}
		replies[i] = make(chan State, 1)
		child.Send(describe{replies[i]})
	}
	for i, child := range children {
		views[i].State = child.awaitState(ctx, replies[i])
	}
	return views
}

func (c *Child) awaitState(ctx context.Context, reply chan State) State {
	silent := State{Doing: "not answering"}
	select {
	case state := <-reply:
		return state
	case <-c.context.Done():
		silent.Doing = "ending"
	case <-ctx.Done():
	}
	if len(reply) > 0 {
		return <-reply
	}
	return silent
}
