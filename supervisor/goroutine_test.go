package supervisor

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"
)

// An owner starts each function that it is sent, and reports how it ended.
type owner struct{ ended chan error }

func (o owner) Handle(self *Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case func(*Goroutine) error:
		self.Go(message)
	case Ended:
		o.ended <- message.Err
	}
}

func TestOwnerHearsHowItsGoroutineEnds(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	tree, ended := newTree(t), make(chan error, 1)
	child := mustSpawn(t, tree, Server, owner{ended})
	for want, work := range map[string]func(*Goroutine) error{
		"<nil>":                           func(*Goroutine) error { return nil },
		"no luck":                         func(*Goroutine) error { return errors.New("no luck") },
		"internal error in gimbal: oh no": func(*Goroutine) error { panic("oh no") },
		"called runtime.Goexit":           func(*Goroutine) error { runtime.Goexit(); return nil },
		"abandoned":                       func(g *Goroutine) error { g.Abandon(); <-stuck; return nil },
	} {
		child.Send(work)
		if got := fmt.Sprint(<-ended); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if err := tree.Stop(Log); err != nil || len(ended) > 0 {
		t.Errorf("stopping gave %v, after %d more ends", err, len(ended))
	}
}

func TestActorHasNotStoppedUntilItsGoroutinesHave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		child, finish := mustSpawn(t, newTree(t), Server, owner{}), make(chan struct{})
		child.Send(func(*Goroutine) error { <-child.Context().Done(); <-finish; return nil })
		child.Stop()
		synctest.Wait()
		select {
		case <-child.Stopped():
			t.Error("it has stopped with a goroutine still running")
		default:
		}
		close(finish)
		<-child.Stopped()
	})
}
