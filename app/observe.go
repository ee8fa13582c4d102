package app

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/internal/config"
)

// observe plans Options.Observer, if there is one, on one side of a user's pass.
func (p *passSet) observe(pass config.Pass, side, name, at string) error {
	if p.options.Observer == nil || pass.Local != nil {
		return nil
	}
	observer := p.options.Observer(side+" "+name, side == "after")
	if err := p.crew.Plan.Add(observer.Info, nil, at); err != nil {
		return fmt.Errorf("pass %s: %w", name, err)
	}
	p.given = append(p.given, config.Pass{Local: &observer})
	p.crew.Runners = append(p.crew.Runners, actors.InProcess(observer))
	return nil
}
