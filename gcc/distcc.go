package gcc

// distcc runs one command line here or on another machine, and refuses -fplugin.
// So gimbal gives each GCC a second name, such as gimbal-gcc, which only a
// worker with the passes has. Under any other name, a unit is compiled locally.

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

var (
	//go:embed distcc.sh
	distccScript string
	//go:embed named.sh
	namedScript string
)

// DistccRole says how a build uses distcc.
type DistccRole int

// The roles.
const (
	DistccLocal  DistccRole = iota // distcc, if the build uses it, compiles here
	DistccClient                   // it may send units to workers
	DistccWorker                   // the command is distccd
)

// The scripts leave these in the run's directory.
const (
	distccSent = "distcc-sent" // a unit may have gone to a worker
	distccKept = "distcc-kept" // distcc has run a plain compiler here
)

// A hookedCompiler is a GCC in PATH that the hooks reach.
type hookedCompiler struct {
	path    string
	first   string // what PATH gives for its name, which may be a link to ccache
	version string // with its target
}

// configureDistcc updates the environment, whose PATH has been rerouted.
func (r *rerouter) configureDistcc(role DistccRole) error {
	var compilers map[string]hookedCompiler
	if role != DistccLocal {
		if compilers = r.findHookedCompilers(); len(compilers) == 0 {
			return errors.New("distcc needs a GCC in PATH that gimbal can hook")
		}
	}
	aliases, err := r.writeCompilerAliases(compilers)
	if err != nil {
		return err
	}
	if role == DistccWorker {
		r.env.set("DISTCC_CMDLIST", filepath.Join(aliases, "list"))
		r.env.set("DISTCC_CMDLIST_NUMWORDS", "")
		return nil
	}

	// This holds however distcc is called. Only our own script restores the hosts.
	local := fmt.Sprintf("localhost/%d", runtime.NumCPU())
	r.env.set("GIMBAL_DISTCC_HOSTS", r.env.get("DISTCC_HOSTS"))
	r.env.set("GIMBAL_LOCAL_HOSTS", local)
	r.env.set("DISTCC_HOSTS", local)
	r.env.set("GIMBAL_DISTCC", map[DistccRole]string{DistccClient: "1"}[role])
	found := r.inPath("distcc")
	switch {
	case len(found) > 0:
		return r.writeLauncher(found[0], aliases, compilers)
	case role == DistccClient:
		return errors.New("--distcc needs distcc in PATH")
	}
	return nil
}

func (r *rerouter) inPath(name string) (paths []string) {
	for _, dir := range r.env.list("PATH") {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (r *rerouter) findHookedCompilers() map[string]hookedCompiler {
	compilers := map[string]hookedCompiler{}
	versions := map[string]string{} // by real path
	for _, dir := range r.env.list("PATH") {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			if _, known := compilers[name]; known || !toolchain.NamesDriver(name) || !filepath.IsAbs(dir) {
				continue
			}
			path := filepath.Join(dir, name)
			real, err := realPath(path)
			if err != nil || slices.Contains([]string{"ccache", "distcc"}, filepath.Base(real)) {
				continue // it runs the next program of that name in PATH
			}
			if _, asked := versions[real]; !asked && toolchain.NamesDriver(real) {
				versions[real] = r.hookedVersion(path)
			}
			compilers[name] = hookedCompiler{path, append(r.inPath(name), path)[0], versions[real]}
		}
	}
	maps.DeleteFunc(compilers, func(_ string, c hookedCompiler) bool { return c.version == "" })
	return compilers
}

// hookedVersion is empty unless the compiler is a GCC that runs our cc1.
func (r *rerouter) hookedVersion(path string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	driver := toolchain.Driver{Path: path, Env: r.env}
	cc1, err := driver.Program(ctx, "cc1")
	version, versionErr := driver.Ask(ctx, "-dumpfullversion")
	target, targetErr := driver.Ask(ctx, "-dumpmachine")
	if errors.Join(err, versionErr, targetErr) != nil || filepath.Dir(cc1) != r.hooks {
		return ""
	}
	return version + "-" + target
}

// writeCompilerAliases returns a directory with a script for each compiler, and a list of those for distccd.
func (r *rerouter) writeCompilerAliases(compilers map[string]hookedCompiler) (dir string, err error) {
	dir = filepath.Join(r.wrappers, cache.Key(namedScript, fmt.Sprintf("%q", compilers)))
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(compilers)) {
		c, script := compilers[name], filepath.Join(dir, "gimbal-"+name)
		text := strings.NewReplacer("{{version}}", toolchain.Quote(c.version), "{{compiler}}", toolchain.Quote(c.path)).Replace(namedScript)
		if err := cache.Publish(script, text, time.Time{}); err != nil {
			return "", err
		}
		list.WriteString(script + "\n")
	}
	return dir, cache.Publish(filepath.Join(dir, "list"), list.String(), time.Time{})
}

// writeLauncher puts a script before distcc in PATH. A build tree may record it,
// so it holds nothing of this run, and outside a run it is plain distcc.
func (r *rerouter) writeLauncher(distcc, aliases string, compilers map[string]hookedCompiler) error {
	var cases strings.Builder
	for _, name := range slices.Sorted(maps.Keys(compilers)) {
		c := compilers[name]
		fmt.Fprintf(&cases, "%s) compiler=%s first=%s version=%s ;;\n",
			toolchain.Quote(name), toolchain.Quote(c.path), toolchain.Quote(c.first), toolchain.Quote(c.version))
	}
	text := strings.NewReplacer("{{distcc}}", toolchain.Quote(distcc), "{{names}}", toolchain.Quote(aliases), "{{compilers}}", cases.String()).Replace(distccScript)
	dir := filepath.Join(r.wrappers, cache.Key(text))
	r.env.prepend("PATH", dir)
	return cache.Publish(filepath.Join(dir, "distcc"), text, time.Time{})
}

// Distcc says, after the build, whether distcc has been free to send a unit to a
// worker, and whether it has had to compile one here.
func (h *Hooks) Distcc() (sent, kept bool) {
	return exists(filepath.Join(h.dir, distccSent)), exists(filepath.Join(h.dir, distccKept))
}
