package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/transport"
)

// shared returns the passes of a grpc:// source.
func (p *passSet) shared(ctx context.Context, pass config.Pass) (*source, error) {
	addresses, name, err := pass.Shared()
	if err != nil {
		return nil, err
	}
	for _, spec := range p.options.Settings.Faults {
		if spec.Cut && spec.NeedsProcess() {
			return nil, fmt.Errorf("the fault %s needs cut=false with %s, where a cut would be held against other requests", spec.Kind, pass.Source)
		} else if spec.NeedsProcess() {
			return nil, fmt.Errorf("the fault %s acts on a server's process, and gimbal has not started those of %s", spec.Kind, pass.Source)
		}
	}
	all, err := p.join(ctx, addresses)
	if err != nil || name == "" {
		return all, err
	}
	var names []string
	for _, info := range all.passes {
		if info.Name == name {
			return all.only(info), nil
		}
		names = append(names, info.Name)
	}
	return nil, fmt.Errorf("%s: the servers offer no pass %q%s", pass.Source, name, suggest.Hint(name, names))
}

// join connects to servers, unless an earlier pass has named the same.
func (p *passSet) join(ctx context.Context, addresses []string) (*source, error) {
	name := "grpc://" + strings.Join(addresses, "+")
	if p.sources[name] == nil {
		var shaper *transport.Shaper
		if fault.OnSocket(p.options.Settings.Faults, fault.ServerSocket) {
			shaper = &transport.Shaper{}
		}
		servers, err := transport.NewFleet(addresses, p.options.Settings.Security, shaper)
		if err != nil {
			return nil, err
		}
		fleet, err := p.servers.JoinFleet(ctx, name, servers)
		if err != nil {
			return nil, err
		}
		if err := checkOffer(servers.Passes); err != nil {
			return nil, fmt.Errorf("the server %s %w", name, err)
		}
		p.sources[name] = &source{servers.Passes, xxhash.Sum64String(servers.Code), fleet, fleet}
	}
	return p.sources[name], nil
}
