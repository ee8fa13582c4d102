package supervisor

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"
)

// A speller notes each letter of a text, with a fault point before the next.
type speller struct{ noted *string }

func (s speller) Handle(self *Child, _ actor.Context, message any) {
	text, _ := message.(string)
	for i, letter := range text {
		if i > 0 {
			self.FaultPoint()
		}
		*s.noted += string(letter)
	}
}

// There are more of these panics than the budget over time would allow real ones.
func TestInjectedPanicLandsInTheMiddleOfAHandler(t *testing.T) {
	for role := range roles {
		tree, noted, recovered := newTree(t), "", make(chan struct{}, 1)
		child := mustSpawn(t, tree, role, speller{&noted})
		for range role.policy().perPeriod {
			for skip, want := range []string{"aabc", "ababc", "abcabc", "abcabc"} {
				noted = ""
				child.Send(Panic{Skip: skip, Recovered: func() { recovered <- struct{}{} }})
				child.Send("abc")
				if <-recovered; noted != want {
					t.Fatalf("%s, past %d fault points, noted %s", role, skip, noted)
				}
			}
		}
	}
}

// A watcher watches the actor that it is sent. It panics once at a text, and
// meanwhile has that actor end.
type watcher struct {
	watched *Child
	panics  int
	handled chan any
}

func (w *watcher) Handle(_ *Child, ctx actor.Context, message any) {
	switch message := message.(type) {
	case *Child:
		w.watched = message
		ctx.Watch(message.PID())
	case string:
		if w.panics++; w.panics == 2 { // the restart after this one has a backoff
			w.watched.Stop()
		}
		if w.panics <= 2 {
			panic("not yet")
		}
		w.handled <- message
	case Gone:
		w.handled <- "gone"
	}
}

func TestEndOfAWatchedActorDoesNotDisplaceTheUnfinishedMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tree, handled := newTree(t), make(chan any, 2)
		child := mustSpawn(t, tree, Ports, &watcher{handled: handled})
		child.Send(mustSpawn(t, tree, Server, speller{}))
		child.Send("text")
		if got := fmt.Sprintln(<-handled, <-handled); got != "text gone\n" {
			t.Errorf("it handled %s", got)
		}
	})
}
