package app

// The parts of an engine. They start in the order of their dependencies, and
// stop in reverse.

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"go.uber.org/fx"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// directory is the run's own, for sockets and wrappers. Only its owner may enter.
type directory string

// A socket's whole path must fit in 107 bytes.
const longestTempDir = 70

func privatePath() string {
	parent := os.TempDir()
	if len(parent) > longestTempDir || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	return filepath.Join(parent, "gimbal-"+rand.Text()[:10])
}

func newDirectory(lifecycle fx.Lifecycle) directory {
	path := privatePath()
	lifecycle.Append(fx.StartStopHook(
		func() error { return os.Mkdir(path, 0o700) },
		func() error { return os.RemoveAll(path) }))
	return directory(path)
}

func newLog(lifecycle fx.Lifecycle, options Options, private directory) *actors.Log {
	path := options.Settings.Log
	if path == "" {
		var err error
		if path, err = cache.Log.Path(); err != nil {
			path = filepath.Join(string(private), string(cache.Log)) // hooking the build explains what is wrong
		}
	}
	lifecycle.Append(fx.StartHook(func() error {
		// Rotation would rename a directory or a device.
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("the log must be a regular file, and %s is not", path)
		}
		return nil
	}))
	return actors.NewLog(path)
}

func newTree(log *actors.Log, fatal *fatal) *supervisor.Tree {
	return supervisor.New(log.Logger(), fatal.set)
}

func newCrew(lifecycle fx.Lifecycle, options Options, tree *supervisor.Tree, log *actors.Log, private directory) *actors.Crew {
	crew := &actors.Crew{
		Tree:           tree,
		Settings:       options.Settings,
		Tally:          report.NewTally(),
		Faults:         fault.NewInjector(options.Settings.Faults, options.Settings.Seed),
		CompileRuntime: gcc.CompileRuntime,
	}
	if options.Hops {
		crew.Hops = report.NewHops()
	}
	lifecycle.Append(fx.StartStopHook(func() { crew.Start(log, string(private)) }, crew.Stop))
	return crew
}
