package gcc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// A rerouter deals with drivers that the environment alone doesn't hook: a
// toolchain that was moved after it was built looks in its own prefix first.
// Wherever the build would find such a driver, it gets a script that adds -B.
type rerouter struct {
	env      environ
	hooks    string   // the directory of cc1 wrappers
	wrappers string   // where the scripts go
	bypasses sync.Map // what `once` has found
}

// reroute updates the environment and returns the command to run.
func (r *rerouter) reroute(command []string) ([]string, error) {
	if err := r.reroutePath(); err != nil {
		return nil, err
	}
	for _, name := range []string{"CC", "CXX"} {
		if value := r.env.get(name); value != "" {
			value, err := r.rerouteWords(value)
			if err != nil {
				return nil, err
			}
			r.env.set(name, value)
		}
	}
	command = slices.Clone(command)
	for i, arg := range command {
		var err error
		if m := compilerSetting.FindStringSubmatch(arg); m != nil {
			arg, err = r.rerouteWords(m[2])
			arg = m[1] + arg
		} else if i == 0 && !strings.Contains(arg, "/") {
			// The caller would look it up in its own PATH.
			arg = r.rerouted(arg)
		} else {
			arg, err = r.rerouteFile(arg)
		}
		if err != nil {
			return nil, err
		}
		command[i] = arg
	}
	return command, nil
}

// compilerSetting matches an argument that chooses a compiler.
var compilerSetting = regexp.MustCompile(`^((?:CC|CXX|(?:-D)?CMAKE_(?:C|CXX)_COMPILER(?:_LAUNCHER)?(?::\w+)?)\s*[:?]?=\s*)(.*)$`)

// reroutePath puts scripts just before each directory that needs them, so the
// order of PATH still decides between toolchains.
func (r *rerouter) reroutePath() error {
	dirs := r.env.list("PATH")
	tools := make([][]string, len(dirs))
	for i, dir := range dirs {
		tools[i] = toolsIn(dir)
	}
	r.askAll(dirs, tools)
	var path []string
	for i, dir := range dirs {
		scripts, linkers := "", ""
		for _, name := range tools[i] {
			wrapped, err := r.wrapLinker(dir, name)
			if err != nil {
				return fmt.Errorf("cannot write to the cache (GIMBAL_CACHE names another place): %w", err)
			}
			linkers = cmp.Or(wrapped, linkers)
			driver := filepath.Join(dir, name)
			script, err := r.rerouteFile(driver)
			if err != nil {
				return err
			}
			if script != driver {
				scripts = filepath.Dir(script)
			}
		}
		for _, before := range []string{linkers, scripts} {
			if before != "" {
				path = append(path, before)
			}
		}
		path = append(path, dir)
	}
	r.env.setList("PATH", path)
	return nil
}

// rerouted returns the script that the build's PATH has for name, or else name.
func (r *rerouter) rerouted(name string) string {
	for _, dir := range r.env.list("PATH") {
		if path := filepath.Join(dir, name); exists(path) {
			if strings.HasPrefix(path, r.wrappers) {
				return path
			}
			break
		}
	}
	return name
}

// rerouteWords handles a value such as "ccache /opt/gcc/bin/gcc -m32".
func (r *rerouter) rerouteWords(value string) (string, error) {
	if exists(value) {
		return r.rerouteFile(value)
	}
	words := strings.Split(value, " ")
	for i, word := range words {
		var err error
		if words[i], err = r.rerouteFile(word); err != nil {
			return "", err
		}
	}
	return strings.Join(words, " "), nil
}

// rerouteFile returns a script to run in place of path, or else path.
func (r *rerouter) rerouteFile(path string) (string, error) {
	if !r.bypassesHooks(path) {
		return path, nil
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	binary, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	// A build tree may record the script, so it holds nothing of this run, and
	// outside a run it is the plain compiler.
	dir := filepath.Join(r.wrappers, cache.Key(filepath.Dir(path)))
	script := filepath.Join(dir, filepath.Base(path))
	text := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\" ${%s:+\"-B$%[2]s/\"}\n", toolchain.Quote(path), envHooks)
	// ccache tells compilers apart by their modification time.
	if err := cache.Publish(script, text, binary.ModTime()); err != nil {
		return "", err
	}
	// CMake looks for these beside the compiler.
	for _, tool := range []string{"ar", "ranlib", "nm", "ld", "strip", "objcopy", "objdump", "readelf", "gcc-ar", "gcc-ranlib", "gcc-nm"} {
		if sibling := (toolchain.Driver{Path: path}).Sibling(tool); exists(sibling) {
			if err := os.Symlink(sibling, filepath.Join(dir, filepath.Base(sibling))); err != nil && !errors.Is(err, fs.ErrExist) {
				return "", err
			}
		}
	}
	return script, nil
}
