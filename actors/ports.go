package actors

import (
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// ports leases addresses for servers to listen on. A stranger may still take
// one first; its holder then asks for another.
type ports struct {
	directory string
	sockets   int // ever leased, so that no path is used twice
	leases    map[string]lease
}

type lease struct {
	network string
	holder  *actor.PID
}

func (p *ports) Handle(_ *supervisor.Child, ctx actor.Context, message any) {
	switch message := message.(type) {
	case messages.Lease:
		address, err := p.free(message.Network)
		if err == nil {
			p.leases[address] = lease{message.Network, message.Holder}
			ctx.Watch(message.Holder)
		}
		offer(message.Reply, messages.Leased{Address: address, Err: err})
	case messages.Release:
		p.release(message.Address)
	case *actor.Terminated:
		for address, lease := range p.leases {
			if lease.holder.Equal(message.Who) {
				p.release(address)
			}
		}
	}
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

func (p *ports) release(address string) {
	if p.leases[address].network == "unix" {
		_ = os.Remove(address) // a killed server leaves it behind
	}
	delete(p.leases, address)
}
