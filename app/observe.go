package app

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/plan"
)

// observe plans Options.Observer, if there is one, on one side of a user's pass.
func (p *passSet) observe(pass config.Pass, side, name, at string) error {
	if p.options.Observer == nil || pass.Local != nil {
		return nil
	}
	observer := p.options.Observer(side+" "+name, side == "after")
	if err := p.plan.Add(&plan.Step{Info: observer.Info}, at); err != nil {
		return fmt.Errorf("pass %s: %w", name, err)
	}
	p.place(config.Pass{Local: &observer}, runner.InEngine(observer), nil)
	return nil
}
