package app

// The files that whole-build steps write.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// checkGathering finds out before the build what would otherwise fail after it.
func (p *passSet) checkGathering() error {
	settings := &p.options.Settings
	writers := map[string]string{target(settings.Report): "--report", target(settings.Sarif): "--sarif"}
	for _, step := range p.plan.Steps {
		if !step.Info.Gathers {
			continue
		}
		if p.options.Resident {
			return fmt.Errorf("pass %s has a whole-build step, so it needs 'gimbal run': an engine that keeps running cannot tell where a build ends", step.Info.Name)
		}
		for _, option := range step.Info.Options {
			path := step.Options[option.Name]
			if option.Type != wire.OptionInfo_OUTPUT || path == "" || isStream(path) {
				continue
			}
			writer, file := fmt.Sprintf("pass %s, option %s", step.Info.Name, option.Name), target(path)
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

// target is the file that a path leads to, so that replacing it keeps any link.
func target(path string) string {
	path, _ = filepath.Abs(path)
	return facts.Resolve(filepath.Join(facts.Resolve(filepath.Dir(path)), filepath.Base(path)))
}

func checkOutput(file string) error {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return errors.New("it is a directory")
	}
	return unix.Access(filepath.Dir(file)+"/.", unix.W_OK)
}

// isStream reports whether a path is a device or a pipe, which must not be replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "/dev/stdout" || path == "/dev/stderr" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func writeOutput(path string, contents []byte) error {
	if !isStream(path) {
		file := target(path)
		return renameio.WriteFile(file, contents, 0o666, renameio.WithTempDir(filepath.Dir(file)))
	}
	stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = stream.Write(contents)
	return errors.Join(err, stream.Close())
}
