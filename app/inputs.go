package app

// The files that passes name in INPUT options.

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// readInputs reads each file only once, so that passes which name the same one agree.
// The options keep their paths as written, so a copy of the project has the same digest.
func (p *passSet) readInputs(pass config.Pass, info *wire.PassInfo, options map[string]string) (map[string][]byte, error) {
	return host.Inputs(info, options, func(option, path string) ([]byte, error) {
		if _, given := pass.Options[option]; given && pass.Dir != "" && !filepath.IsAbs(path) {
			path = filepath.Join(pass.Dir, path)
		}
		if contents, known := p.inputs[path]; known {
			return contents, nil
		}
		contents, err := host.ReadInput(path)
		if err == nil {
			p.inputs[path] = contents
		}
		return contents, err
	})
}

func (p *passSet) digestInputs(step *plan.Step) {
	for _, option := range slices.Sorted(maps.Keys(step.UnitInputs)) {
		contents := step.UnitInputs[option]
		_, _ = fmt.Fprintf(p.digest, "input %q %d %s\n", option, len(contents), contents)
	}
}
