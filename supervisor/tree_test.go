package supervisor

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// A flaky actor panics at each text as often as it is told to, and reports what
// it then handles.
type flaky struct {
	panics  map[string]int
	handled chan string
	atStop  string
}

func (f *flaky) Handle(_ *Child, _ actor.Context, message any) {
	text, _ := message.(string)
	if _, stopped := message.(*actor.Stopped); stopped {
		text = f.atStop
	}
	if f.panics[text]--; f.panics[text] >= 0 {
		panic("no to " + text)
	}
	if text != "" {
		f.handled <- text
	}
}

func newTree(t *testing.T) *Tree {
	tree := New(slog.New(slog.DiscardHandler))
	t.Cleanup(func() {
		_ = tree.Stop(Log)
		time.Sleep(time.Microsecond) // under synctest, protoactor's timer for dead letters must run out
	})
	return tree
}

func mustSpawn(t *testing.T, tree *Tree, role Role, behavior Behavior) *Child {
	t.Helper()
	child, err := tree.Spawn(role, behavior)
	if err != nil {
		t.Fatal(err)
	}
	return child
}

func spawnFlaky(t *testing.T, tree *Tree, role Role, panics int) (*Child, <-chan string) {
	handled := make(chan string, 3)
	child := mustSpawn(t, tree, role, &flaky{panics: map[string]int{"b": panics}, handled: handled})
	for _, text := range []string{"a", "b", "c"} {
		child.Send(text)
	}
	return child, handled
}

func TestRestartLosesNoMessageAndKeepsTheirOrder(t *testing.T) {
	tree := newTree(t)
	for role := range roles {
		_, handled := spawnFlaky(t, tree, role, role.policy().perMessage)
		if got := <-handled + <-handled + <-handled; got != "abc" {
			t.Errorf("%s handled %s", role, got)
		}
	}
}

func TestLastResorts(t *testing.T) {
	const always = 1000
	tree := newTree(t)
	if _, handled := spawnFlaky(t, tree, Log, always); <-handled+<-handled != "ac" {
		t.Error("the log did not drop the record")
	}
	unit, _ := spawnFlaky(t, tree, Unit, always)
	if <-unit.Stopped(); tree.Err() != nil {
		t.Error("a unit stopped the engine")
	}
	for _, role := range []Role{Ports, Watchdog, Server, Handlers, Records, Listener} {
		tree := newTree(t)
		unit, _ := spawnFlaky(t, tree, Unit, 0)
		child, _ := spawnFlaky(t, tree, role, always)
		<-child.Stopped()
		<-tree.Failed()
		<-unit.Stopped() // or its compiler would hang
		if got, want := fmt.Sprint(tree.Err()), "the "+role.String()+" actor keeps failing: no to b"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestActorsStopInReverseEvenIfOnePanics(t *testing.T) {
	tree := newTree(t)
	stopped := make(chan string, roles)
	for role := range roles {
		mustSpawn(t, tree, role, &flaky{panics: map[string]int{"server": 1}, handled: stopped, atStop: role.String()})
	}
	if err := tree.Stop(Log); err != nil {
		t.Fatal(err)
	}
	var order []string
	for len(stopped) > 0 {
		order = append(order, <-stopped)
	}
	if got := strings.Join(order, " "); got != "listener unit records handlers watchdog ports log" {
		t.Errorf("the order was %s", got)
	}
}

// No message panics twice, so only the budget over time can stop these.
func TestRestartsAreLimitedOverTime(t *testing.T) {
	budget := Ports.policy().perPeriod
	for _, pause := range []time.Duration{restartPeriod / time.Duration(budget) * 11 / 10, time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			tree, behavior := newTree(t), &flaky{panics: map[string]int{}, handled: make(chan string, 100)}
			for i := range 3 * budget {
				behavior.panics[fmt.Sprint(i)] = 1
			}
			child := mustSpawn(t, tree, Ports, behavior)
			for i := range 3 * budget {
				child.Send(fmt.Sprint(i))
				time.Sleep(pause)
			}
			synctest.Wait()
			handled, failure := 3*budget, "<nil>"
			if pause == time.Millisecond {
				handled, failure = budget, "the ports actor has failed 11 times in 10s: no to 10"
			}
			if got := fmt.Sprint(tree.Err()); len(behavior.handled) != handled || got != failure {
				t.Errorf("with a panic every %v, it handled %d messages and ended with %s", pause, len(behavior.handled), got)
			}
		})
	}
}

// Every actor that Spawn returns must be stopped, and every other Spawn refused.
func TestSpawnsThatRaceWithStop(t *testing.T) {
	for range 50 {
		tree, running := newTree(t), make(chan struct{}, 4)
		var spawners sync.WaitGroup
		for range cap(running) {
			spawners.Go(func() {
				var children []*Child
				for child, err := tree.Spawn(Unit, &flaky{panics: map[string]int{}}); err == nil; child, err = tree.Spawn(Unit, &flaky{panics: map[string]int{}}) {
					if children = append(children, child); len(children) == 1 {
						running <- struct{}{}
					}
				}
				for _, child := range children {
					<-child.Stopped()
				}
			})
		}
		<-running
		if err := tree.Stop(Log); err != nil {
			t.Fatal(err)
		}
		spawners.Wait()
	}
}

func TestSpawnAfterTheLastStopIsRefused(t *testing.T) {
	tree := newTree(t)
	if err := tree.Stop(Log); err != nil {
		t.Fatal(err)
	}
	for role := range roles {
		if _, err := tree.Spawn(role, &flaky{}); !errors.Is(err, ErrStopping) {
			t.Errorf("%s: got %v", role, err)
		}
	}
}

func TestProcessBackoffDoublesUpToItsCap(t *testing.T) {
	var got []time.Duration
	for _, failures := range []int{0, 2, 3, 4, 5, 8, 1000} {
		got = append(got, ProcessBackoff(failures)/time.Millisecond)
	}
	if want := []time.Duration{0, 0, 5, 10, 20, 100, 100}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestRestartsBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for panics, want := range []time.Duration{0, 0, time.Millisecond, 3 * time.Millisecond} {
			began := time.Now()
			_, handled := spawnFlaky(t, newTree(t), Ports, panics)
			if got := <-handled + <-handled + <-handled; got != "abc" || time.Since(began) != want {
				t.Errorf("after %d panics it handled %s in %v, want %v", panics, got, time.Since(began), want)
			}
		}
	})
	var pauses []time.Duration
	for _, failures := range []int{2, 3, 4, 7, 8, 1000} {
		pauses = append(pauses, ProcessBackoff(failures))
	}
	if got, want := fmt.Sprint(pauses), "[0s 5ms 10ms 80ms 100ms 100ms]"; got != want {
		t.Errorf("a server's pauses are %s, want %s", got, want)
	}
}
