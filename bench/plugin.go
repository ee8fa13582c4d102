package bench

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

//go:embed counter
var counterSource embed.FS

var errRelocated = errors.New("a relocated GCC does not take a plugin through COMPILER_PATH")

// counterContender builds the plugin that counts what `stats` counts.
func counterContender(ctx context.Context, l *lab) (contender, error) {
	plugin, counts := l.path("counter.so"), l.path("counts")
	env, err := loadPlugin(ctx, l, plugin, []string{"out=" + counts})
	if err != nil {
		return contender{}, err
	}
	kit, err := toolchain.Driver{Path: l.CC}.Kit(ctx)
	if err != nil {
		return contender{}, err
	}
	source, err := fs.Sub(counterSource, "counter")
	if err != nil {
		return contender{}, err
	}
	if err := kit.Build(ctx, toolchain.Plugin{Source: source}, plugin); err != nil {
		return contender{}, err
	}
	return contender{"counting plugin", func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, err := measure(ctx, build, env)
		if err != nil {
			return used, 0, err
		}
		text, err := os.ReadFile(counts)
		if err != nil {
			return used, 0, fmt.Errorf("%s compiled nothing with %s: if it was up to date, give --clean; if it uses another GCC, give --cc", build.Name, l.CC)
		}
		functions := 0
		for line := range strings.Lines(string(text)) {
			if count, ok := strings.CutPrefix(strings.TrimSpace(line), "functions "); ok {
				n, _ := strconv.Atoi(count)
				functions += n
			}
		}
		return used, functions, os.Remove(counts)
	}}, nil
}

// pluginContender runs builds with the user's plugin, given as PATH[,key=value]...
func pluginContender(ctx context.Context, l *lab, spec string) (contender, error) {
	fields := strings.Split(spec, ",")
	path, err := filepath.Abs(fields[0])
	if err != nil {
		return contender{}, err
	}
	env, err := loadPlugin(ctx, l, path, fields[1:])
	return contender{filepath.Base(path), func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, err := measure(ctx, build, env)
		return used, 0, err
	}}, err
}

// loadPlugin returns the environment in which the lab's compiler, and no other,
// loads a plugin: through the least of shell wrappers, so any command will do.
func loadPlugin(ctx context.Context, l *lab, plugin string, arguments []string) ([]string, error) {
	root, err := os.MkdirTemp(l.dir, "plugin")
	if err != nil {
		return nil, err
	}
	env := []string{"COMPILER_PATH=" + strings.TrimSuffix(root+":"+os.Getenv("COMPILER_PATH"), ":")}
	driver, hooked := toolchain.Driver{Path: l.CC}, toolchain.Driver{Path: l.CC, Env: append(os.Environ(), env...)}
	target, err := driver.Ask(ctx, "-dumpmachine")
	if err != nil {
		return nil, err
	}
	version, err := driver.Ask(ctx, "-dumpversion")
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, target, version)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	flags := toolchain.Quote("-fplugin=" + plugin)
	for _, argument := range arguments {
		flags += " " + toolchain.Quote("-fplugin-arg-"+strings.TrimSuffix(filepath.Base(plugin), ".so")+"-"+argument)
	}
	for _, name := range []string{"cc1", "cc1plus"} {
		program, err := driver.Program(ctx, name)
		if err != nil {
			continue // that language is not installed
		}
		script := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\" %s\n", toolchain.Quote(program), flags)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755); err != nil {
			return nil, err
		}
	}
	cc1, err := hooked.Program(ctx, "cc1")
	if err == nil && filepath.Dir(cc1) != dir {
		err = errRelocated
	}
	return env, err
}
