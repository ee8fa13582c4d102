package app

// The options in= and not-in=, which every pass takes.

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// takeFilter takes in= and not-in= out of the options of a --pass, and adds them to the
// digest. If one of its passes declares such an option, the value is meant for that alone.
func (p *passSet) takeFilter(pass *config.Pass, infos []*wire.PassInfo) (*filter.Filter, error) {
	pass.Options = maps.Clone(pass.Options)
	take := func(name string) (value string) {
		if !slices.ContainsFunc(infos, func(info *wire.PassInfo) bool { return host.Declares(info, name) }) {
			value = pass.Options[name]
			delete(pass.Options, name)
		}
		return value
	}
	f, err := filter.New(take(filter.In), take(filter.NotIn), pass.Dir)
	if f != nil && p.options.Distcc != gcc.DistccLocal {
		return nil, errors.New("in= and not-in= cannot go with distcc's workers, which do not know where a source lies; " +
			"--pass grpc:// keeps every unit in one engine")
	}
	if err != nil {
		return nil, fmt.Errorf("pass %s, %w", pass.Source, err)
	}
	if f != nil {
		_, _ = fmt.Fprintln(p.digest, "filter", len(infos), f.Key())
	}
	return f, nil
}
