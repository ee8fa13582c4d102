package gcc

import (
	"cmp"
	"crypto/rand"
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
	epochFile   = "epoch"        // among the wrappers, and among the records
	ccacheLog   = "ccache.log"   // in the run's directory
	ccacheStats = "ccache.stats" // in the run's directory
	tracesDir   = "links"        // in the run's directory
	failuresDir = "unhooked"     // in the run's directory
	clangLog    = "clang.csv"    // in the run's directory
)

// HookOptions describes a build to hook.
type HookOptions struct {
	// Judged says that a baseline or a severity decides what is printed. A hit in ccache must then repeat no finding.
	Judged bool

	Dir     string   // the run's private directory, which the caller removes
	Socket  string   // where the engine listens for shims
	Digest  string   // of the passes and their options; each shim sends it back
	Self    string   // an executable that calls Prepare for "__prepare ARGS..."
	Env     []string // the build's environment
	Command []string // the build's command

	Distcc DistccRole

	ReadOnlyCache bool // ccache must store nothing: an object may skip a pass
	Recache       bool // ccache must return nothing: every unit is to be seen
	ByDirectory   bool // a unit's results depend on where it is compiled, as with in=
	Account       bool // links and ccache's hits are to be noted
	Late          bool // a pass may run in an LTO link
}

// Hooks is a build, ready to run with the shim in its compilers.
type Hooks struct {
	Env     []string
	Command []string

	// RecordKey stands for the shim and the passes, which a record is valid for.
	RecordKey string
	// Traces is the directory in which each link leaves a file.
	Traces string

	dir            string
	wrappers       string
	epoch          string // of the wrappers
	usersCcacheLog string
	warnings       []string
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
	h := &Hooks{
		RecordKey: filepath.Base(hooks), Traces: filepath.Join(o.Dir, tracesDir),
		dir: o.Dir, wrappers: hooks, epoch: epoch(hooks), usersCcacheLog: env.get("CCACHE_LOGFILE"),
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(o.Dir, failuresDir), 0o700), os.MkdirAll(h.Traces, 0o700)); err != nil {
		return nil, err
	}

	// ccache hashes the value of COMPILER_PATH, so that holds the digests and nothing
	// of this run. It also holds the epochs, as a directory that does not exist: what
	// ccache stored before a loss of the cache has no record, or has met no wrapper.
	epochs := h.epoch
	if records, err := cache.Records.Writable(); err == nil {
		epochs += "-" + epoch(records)
	}
	if o.Judged {
		epochs += "-judged"
	}
	env.prepend("COMPILER_PATH", filepath.Join(hooks, "epoch-"+epochs))
	env.prepend("COMPILER_PATH", hooks)
	// GCC reads LPATH like LIBRARY_PATH, which more tools read and more Makefiles set.
	env.prepend("LPATH", hooks)
	env.set("GIMBAL_CACHE", root)
	env.set(envHooks, hooks)
	env.set(envRun, o.Dir)
	env.set(envSelf, o.Self)
	env.set(envSocket, o.Socket)
	env.set(envLate, map[bool]string{true: "1"}[o.Late])
	if o.Account {
		env.set(envTraces, h.Traces)
		env.set("CCACHE_LOGFILE", filepath.Join(o.Dir, ccacheLog))
		env.set("CCACHE_STATSLOG", cmp.Or(env.get("CCACHE_STATSLOG"), filepath.Join(o.Dir, ccacheStats)))
	}
	configureCompilerCaches(&env, hooks, o)
	if env.get("CC_PRINT_PROC_STAT") == "" {
		// Clang logs each job there, however it is called.
		env.set("CC_PRINT_PROC_STAT", "1")
		env.set("CC_PRINT_PROC_STAT_FILE", filepath.Join(o.Dir, clangLog))
	}

	r := &rerouter{env: env, hooks: hooks, wrappers: filepath.Join(scripts, string(cache.Drivers))}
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
	h.Env, h.Command, h.warnings = r.env, command, sccacheWarnings(r.env, o.Command)
	return h, nil
}

// epoch returns a word that stays the same for as long as a directory of the cache is not removed.
func epoch(dir string) string {
	link := filepath.Join(dir, epochFile)
	_ = os.MkdirAll(dir, 0o755)
	_ = os.Symlink(rand.Text()[:10], link) // of two runs at once, one wins
	word, _ := os.Readlink(link)
	return word
}

// writeWrappers returns the directory of wrappers for a digest.
func writeWrappers(root, digest string) (string, error) {
	_, shimDigest, err := shimPlugin()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, cache.Key(digest, shimDigest, wrapperScript, collect2Script(), condaSpecs))
	if !exists(dir) {
		prune(root)
	}
	files := map[string]string{
		"cc1": wrapperScript, "cc1plus": wrapperScript, "lto1": wrapperScript, "collect2": collect2Script(),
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
