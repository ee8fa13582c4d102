package app

// The files that whole-build steps write.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/outfile"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// checkGathering finds out before the build what would otherwise fail after it.
func (p *passSet) checkGathering() error {
	settings := &p.options.Settings
	writers := map[string]string{outfile.Target(settings.Report): "--report", outfile.Target(settings.Sarif): "--sarif"}
	for _, step := range p.plan.Steps {
		if !step.Info.Gathers {
			continue
		}
		if p.options.Resident {
			return fmt.Errorf("pass %s has a whole-build step, so it needs 'gimbal run': an engine that keeps running cannot tell where a build ends", step.Info.Name)
		}
		for _, option := range step.Info.Options {
			path := step.Options[option.Name]
			if option.Type != wire.OptionInfo_OUTPUT || path == "" || outfile.IsStream(path) {
				continue
			}
			writer, file := fmt.Sprintf("pass %s, option %s", step.Info.Name, option.Name), outfile.Target(path)
			if err := checkOutput(file); err != nil {
				return fmt.Errorf("%s: cannot write %s: %w", writer, path, err)
			}
			if other, taken := writers[file]; taken {
				return fmt.Errorf("%s: %s is already written by %s", writer, path, other)
			}
			writers[file] = writer
		}
	}
	return nil
}

func checkOutput(file string) error {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return errors.New("it is a directory")
	}
	return unix.Access(filepath.Dir(file)+"/.", unix.W_OK)
}
