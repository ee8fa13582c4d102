package actors

import (
	"errors"
	"log/slog"
	"net"
	"os"
	"testing"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// watchedPorts tells when it has heard of a holder's end.
type watchedPorts struct {
	ports
	heard chan struct{}
}

func (w *watchedPorts) Handle(self *supervisor.Child, ctx actor.Context, message any) {
	w.ports.Handle(self, ctx, message)
	if _, ended := message.(supervisor.Gone); ended {
		close(w.heard)
	}
}

func TestLeasesAreDistinctAndEndWithTheirHolder(t *testing.T) {
	tree := supervisor.New(slog.New(slog.DiscardHandler))
	defer func() { _ = tree.Stop(supervisor.Log) }()
	// A test's own directory may be too long for a socket's path.
	t.Chdir(t.TempDir())
	state := &watchedPorts{ports{directory: ".", leases: map[string]lease{}}, make(chan struct{})}
	lessor, holder := spawn(t, tree, supervisor.Ports, state), spawn(t, tree, supervisor.Watchdog, &watchdog{})
	leased := map[string]string{}
	for range 10 {
		for _, network := range []string{"unix", "tcp"} {
			reply := make(chan messages.Leased, 1)
			lessor.Send(messages.Lease{Network: network, Holder: holder.PID(), Reply: reply})
			lease := <-reply
			if lease.Err != nil || leased[lease.Address] != "" {
				t.Fatalf("got %+v after %v", lease, leased)
			}
			leased[lease.Address] = network
		}
	}
	for address, network := range leased {
		if network == "unix" {
			listener, err := net.ListenUnix(network, &net.UnixAddr{Name: address})
			if err != nil {
				t.Fatal(err)
			}
			listener.SetUnlinkOnClose(false) // as a killed server leaves it
			_ = listener.Close()
		}
	}
	if err := errors.Join(tree.Stop(supervisor.Watchdog), tree.Err()); err != nil {
		t.Fatal(err)
	}
	<-state.heard
	if left, _ := os.ReadDir("."); len(left)+len(state.leases) > 0 {
		t.Errorf("%d sockets and %d leases are left", len(left), len(state.leases))
	}
}

func spawn(t *testing.T, tree *supervisor.Tree, role supervisor.Role, behavior supervisor.Behavior) *supervisor.Child {
	t.Helper()
	child, err := tree.Spawn(role, behavior)
	if err != nil {
		t.Fatal(err)
	}
	return child
}
