package app

// The files that whole-build steps write.

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/outfile"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// checkGathering finds out before the build what would otherwise fail after it.
func (p *passSet) checkGathering() error {
	if !slices.ContainsFunc(p.plan.Steps, func(step *plan.Step) bool { return step.Info.Gathers }) {
		return nil // to claim a path creates a file beside it
	}
	claims := outfile.Claims{}
	for _, output := range p.options.Settings.Outputs() {
		_, _ = claims.Add(output.Flag, output.Path) // the command has checked these
	}
	for _, step := range p.plan.Steps {
		if !step.Info.Gathers {
			continue
		}
		if p.options.Resident {
			return fmt.Errorf("pass %s has a whole-build step, so it needs 'gimbal run': an engine that keeps running cannot tell where a build ends", step.Info.Name)
		}
		for _, option := range step.Info.Options {
			if option.Type != wire.OptionInfo_OUTPUT {
				continue
			}
			writer, path := fmt.Sprintf("pass %s, option %s", step.Info.Name, option.Name), step.Options[option.Name]
			if other, err := claims.Add(writer, path); err != nil {
				return fmt.Errorf("%s: cannot write %w", writer, err)
			} else if other != "" {
				return fmt.Errorf("%s: %s is already written by %s", writer, path, other)
			}
		}
	}
	return nil
}
