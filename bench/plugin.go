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

// counterVariant builds the plugin that counts what `stats` counts.
func counterVariant(ctx context.Context, h *harness) (variant, error) {
	plugin, counts := h.path("counter.so"), h.path("counts")
	env, err := loadPlugin(ctx, h, plugin, []string{"out=" + counts})
	if err != nil {
		return variant{}, err
	}
	builder, err := toolchain.Driver{Path: h.CC}.PluginBuilder(ctx)
	if err != nil {
		return variant{}, err
	}
	source, err := fs.Sub(counterSource, "counter")
	if err != nil {
		return variant{}, err
	}
	if err := builder.Build(ctx, toolchain.Plugin{Source: source}, plugin); err != nil {
		return variant{}, err
	}
	return variant{"counting plugin", func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, err := measure(ctx, build, env)
		if err != nil {
			return used, 0, err
		}
		text, err := os.ReadFile(counts)
		if err != nil && build.UpToDate {
			return used, 0, nil
		} else if err != nil {
			return used, 0, fmt.Errorf("%s compiled nothing with %s: if it was up to date, give --clean; if it uses another GCC, give --cc", build.Name, h.CC)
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

// pluginVariant runs builds with the user's plugin, given as PATH[,key=value]...
func pluginVariant(ctx context.Context, h *harness, spec string) (variant, error) {
	fields := strings.Split(spec, ",")
	path, err := filepath.Abs(fields[0])
	if err != nil {
		return variant{}, err
	}
	env, err := loadPlugin(ctx, h, path, fields[1:])
	return variant{filepath.Base(path), func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, err := measure(ctx, build, env)
		return used, 0, err
	}}, err
}

// loadPlugin returns the environment in which the benchmark's compiler, and no other,
// loads a plugin: through a minimal shell wrapper, so that any build command works.
func loadPlugin(ctx context.Context, h *harness, plugin string, arguments []string) ([]string, error) {
	root, err := os.MkdirTemp(h.dir, "plugin")
	if err != nil {
		return nil, err
	}
	env := []string{"COMPILER_PATH=" + strings.TrimSuffix(root+":"+os.Getenv("COMPILER_PATH"), ":")}
	driver, hooked := toolchain.Driver{Path: h.CC}, toolchain.Driver{Path: h.CC, Env: append(os.Environ(), env...)}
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
