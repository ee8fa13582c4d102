package plan

import "github.com/gimbal-gcc/gimbal/internal/sdk/wire"

// AddPin appends a step for a PIN server. It has no position here, since the
// server names its own for each unit.
func (p *Plan) AddPin(name string) *Step {
	for _, position := range p.Positions {
		// The server may come to stand between this position's steps and later ones.
		position.point.closed = position.point.anchor != ""
	}
	step := &Step{Index: len(p.Steps), Info: &wire.PassInfo{Name: name}}
	p.Steps = append(p.Steps, step)
	return step
}
