package supervisor

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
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

func newTree(t *testing.T) (*Tree, <-chan error) {
	fatal := make(chan error, 1)
	tree := New(slog.New(slog.DiscardHandler), func(err error) { fatal <- err })
	t.Cleanup(func() { _ = tree.Stop(Log) })
	return tree, fatal
}

func spawnFlaky(tree *Tree, role Role, panics int) (*Child, <-chan string) {
	handled := make(chan string, 3)
	child := tree.Spawn(role, &flaky{panics: map[string]int{"b": panics}, handled: handled})
	for _, text := range []string{"a", "b", "c"} {
		child.Send(text)
	}
	return child, handled
}

func TestRestartLosesNoMessageAndKeepsTheirOrder(t *testing.T) {
	tree, _ := newTree(t)
	for role := range roles {
		_, handled := spawnFlaky(tree, role, role.policy().restarts)
		if got := <-handled + <-handled + <-handled; got != "abc" {
			t.Errorf("%s handled %s", role, got)
		}
	}
}

func TestLastResorts(t *testing.T) {
	const always = 1000
	tree, fatal := newTree(t)
	if _, handled := spawnFlaky(tree, Log, always); <-handled+<-handled != "ac" {
		t.Error("the log did not drop the record")
	}
	unit, _ := spawnFlaky(tree, Unit, always)
	if <-unit.Stopped(); len(fatal) > 0 {
		t.Error("a unit stopped the engine")
	}
	for _, role := range []Role{Ports, Watchdog, Server, Handlers} {
		child, _ := spawnFlaky(tree, role, always)
		<-child.Stopped()
		if got, want := fmt.Sprint(<-fatal), "the "+role.String()+" actor keeps failing: no to b"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestActorsStopInReverseEvenIfOnePanics(t *testing.T) {
	tree, _ := newTree(t)
	stopped := make(chan string, roles)
	for role := range roles {
		tree.Spawn(role, &flaky{panics: map[string]int{"server": 1}, handled: stopped, atStop: role.String()})
	}
	if err := tree.Stop(Log); err != nil {
		t.Fatal(err)
	}
	var order []string
	for len(stopped) > 0 {
		order = append(order, <-stopped)
	}
	if got := strings.Join(order, " "); got != "unit handlers watchdog ports log" {
		t.Errorf("the order was %s", got)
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
