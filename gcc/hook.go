package gcc

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

//go:embed wrapper.sh
var wrapperScript string

// conda-forge's drivers look in their own prefix before COMPILER_PATH, but they
// read a conda.specs from anywhere on the library path, and -B comes first.
const condaSpecs = "*self_spec:\n+ -B%:getenv(" + envHooks + " /)\n\n"

const (
	digestFile  = "digest"       // among the wrappers
	sccacheFile = "sccache.toml" // among the wrappers
	failuresDir = "unhooked"     // in the run's directory
	clangLog    = "clang.csv"    // in the run's directory
)

// HookOptions describes a build to hook.
type HookOptions struct {
	Dir     string   // the run's private directory, which the caller removes
	Socket  string   // where the engine listens for shims
	Digest  string   // of the passes and their options; each shim sends it back
	Self    string   // an executable that calls Prepare for "__prepare ARGS..."
	Env     []string // the build's environment
	Command []string // the build's command

	Distcc DistccRole

	ReadOnlyCache bool // ccache must store nothing: an object may skip a pass
	Recache       bool // ccache must return nothing: every unit is to be seen
}

// Hooks is a build, ready to run with the shim in its compilers.
type Hooks struct {
	Env     []string
	Command []string

	dir      string
	warnings []string
}

// Hook prepares the environment and command of a build that is to start in the
// current directory. It changes nothing in the build's tree.
func Hook(o HookOptions) (*Hooks, error) {
	return cache.OrSpare(func(scripts string) (*Hooks, error) { return hook(o, scripts) })
}

// hook keeps its scripts under the directory scripts: the cache, or its spare.
func hook(o HookOptions, scripts string) (*Hooks, error) {
	env := environ(slices.Clone(o.Env))
	if env.get(envHooks) != "" {
		return nil, errors.New("already inside 'gimbal run', and a compiler talks to one engine only: give all the passes to the outer run")
	}
	root, err := cache.Root.Path()
	if err != nil {
		return nil, err
	}
	if strings.Contains(scripts, ":") {
		return nil, fmt.Errorf("the cache %s has a colon in its path, which GCC's search paths cannot hold: set GIMBAL_CACHE", scripts)
	}
	hooks, err := writeWrappers(filepath.Join(scripts, string(cache.Hooks)), o.Digest)
	if err != nil {
		return nil, fmt.Errorf("cannot write to the cache (GIMBAL_CACHE names another place): %w", err)
	}
	if err := os.MkdirAll(filepath.Join(o.Dir, failuresDir), 0o700); err != nil {
		return nil, err
	}

	// ccache hashes the value of COMPILER_PATH, so that holds the digests and
	// nothing of this run.
	env.prepend("COMPILER_PATH", hooks)
	// GCC reads LPATH like LIBRARY_PATH, which more tools read and more Makefiles set.
	env.prepend("LPATH", hooks)
	env.set("GIMBAL_CACHE", root)
	env.set(envHooks, hooks)
	env.set(envRun, o.Dir)
	env.set(envSelf, o.Self)
	env.set(envSocket, o.Socket)
	configureCompilerCaches(&env, hooks, o)
	if env.get("CC_PRINT_PROC_STAT") == "" {
		// Clang logs each job there, however it is called.
		env.set("CC_PRINT_PROC_STAT", "1")
		env.set("CC_PRINT_PROC_STAT_FILE", filepath.Join(o.Dir, clangLog))
	}

	r := &rerouter{env: env, hooks: hooks, wrappers: filepath.Join(scripts, string(cache.Drivers)), bypasses: map[string]bool{}}
	command, err := r.reroute(o.Command)
	if err != nil {
		return nil, err
	}
	if err := r.configureDistcc(o.Distcc); err != nil {
		return nil, err
	}
	if command[0] == "distcc" { // the caller would look it up in its own PATH
		command[0] = r.rerouted(command[0])
	}
	return &Hooks{Env: r.env, Command: command, dir: o.Dir, warnings: r.settingsWarnings(o.Command)}, nil
}

// writeWrappers returns the directory of wrappers for a digest.
func writeWrappers(root, digest string) (string, error) {
	_, shimDigest, err := shimPlugin()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, cache.Key(digest, shimDigest, wrapperScript, condaSpecs))
	if !exists(dir) {
		prune(root)
	}
	files := map[string]string{
		"cc1": wrapperScript, "cc1plus": wrapperScript, "lto1": wrapperScript,
		"conda.specs": condaSpecs, digestFile: digest, sccacheFile: sccacheRefusal,
	}
	for name := range otherLanguages() {
		files[name] = wrapperScript
	}
	for name, text := range files {
		if err := cache.Publish(filepath.Join(dir, name), text, time.Time{}); err != nil {
			return "", err
		}
	}
	now := time.Now()
	_ = os.Chtimes(dir, now, now) // for prune; the cache may be read-only
	return dir, forgetDamaged(dir)
}

// prune removes wrappers that have long been unused: every edit of a pass makes
// a new set.
func prune(root string) {
	const keep = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(filepath.Join(root, entry.Name()))
		}
	}
}

// Warnings describes the compilers that ran, or may have run, without the
// passes. Call it after the build and before removing the run's directory.
func (h *Hooks) Warnings() []string {
	var failures []string
	dir := filepath.Join(h.dir, failuresDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			failures = append(failures, "a compiler could not be hooked, so its units failed: "+string(text))
		}
	}
	slices.Sort(failures)
	return slices.Concat(h.warnings, slices.Compact(failures), clangWarnings(filepath.Join(h.dir, clangLog)), languageWarnings(h.dir))
}
