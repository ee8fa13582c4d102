package actors

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// Ports is the actor that leases addresses for servers to listen on. Another
// process may still take one first; its holder then asks for another.
type Ports struct{ *supervisor.Child }

// NewPorts starts the actor. Its sockets go in the directory.
func NewPorts(tree *supervisor.Tree, directory Directory) (Ports, error) {
	child, err := tree.Spawn(supervisor.Ports, &ports{directory: string(directory), leases: map[string]lease{}})
	return Ports{child}, err
}

// lease waits for an address, which the holder has until release or its own end.
func (p Ports) lease(network string, holder *supervisor.Child) (address string, release func(), err error) {
	reply := make(chan messages.Leased, 1)
	p.Send(messages.Lease{Network: network, Holder: holder.PID(), Reply: reply})
	leased, err := deadline.Await(holder.Context(), reply)
	return leased.Address, func() { p.Send(messages.Release{Address: leased.Address, Holder: holder.PID()}) }, errors.Join(err, leased.Err)
}

type ports struct {
	directory string
	sockets   int // ever leased, so that no path is used twice
	leases    map[string]lease

	// The last Lease and its answer, so that a second delivery takes no second address.
	asked  chan<- messages.Leased
	answer messages.Leased
}

type lease struct {
	network string
	holder  *actor.PID
}

func (p *ports) Handle(self *supervisor.Child, ctx actor.Context, message any) {
	switch message := message.(type) {
	case messages.Lease:
		if p.asked != message.Reply {
			address, err := p.free(message.Network)
			p.asked, p.answer = message.Reply, messages.Leased{Address: address, Err: err}
		}
		self.FaultPoint()
		if p.answer.Err == nil {
			p.leases[p.answer.Address] = lease{message.Network, message.Holder}
			ctx.Watch(message.Holder)
		}
		self.FaultPoint()
		offer(message.Reply, p.answer)
	case messages.Release:
		p.release(self, message.Address, message.Holder)
	case supervisor.Gone:
		for address := range p.leases {
			p.release(self, address, message.PID)
		}
	}
}

func (p *ports) Describe() supervisor.State {
	return supervisor.State{Doing: report.Plural(len(p.leases), "lease")}
}

func (p *ports) free(network string) (string, error) {
	if network == "unix" {
		p.sockets++
		return filepath.Join(p.directory, fmt.Sprintf("pass%d", p.sockets)), nil
	}
	// The kernel picks a port. Each probe stays open, so it picks another when a
	// port is leased but not yet bound.
	var probes []net.Listener
	defer func() {
		for _, probe := range probes {
			_ = probe.Close()
		}
	}()
	for {
		probe, err := net.Listen(network, "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		probes = append(probes, probe)
		if _, leased := p.leases[probe.Addr().String()]; !leased {
			return probe.Addr().String(), nil
		}
	}
}

func (p *ports) release(self *supervisor.Child, address string, holder *actor.PID) {
	held, leased := p.leases[address]
	if !leased || !held.holder.Equal(holder) {
		return
	}
	if held.network == "unix" {
		_ = os.Remove(address) // a killed server leaves it behind
	}
	self.FaultPoint()
	delete(p.leases, address)
}
