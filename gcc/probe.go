package gcc

// Finding out which compilers would pass over the hooks. Every run needs this of all
// in PATH, so what can only change with a file is remembered.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/cache/checksum"
)

// toolsIn lists the files in a directory that are named as a driver or a linker is.
func toolsIn(dir string) []string {
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	list, _ := cache.Remember(cache.Key("tools", dir, toolchain.DriverPattern, linkerName.String()), info, func() (string, error) {
		entries, err := os.ReadDir(dir)
		var names []string
		for _, entry := range entries {
			if name := entry.Name(); toolchain.NamesDriver(name) || linkerName.MatchString(name) {
				names = append(names, name)
			}
		}
		return strings.Join(names, "/"), err
	})
	return strings.FieldsFunc(list, func(c rune) bool { return c == '/' })
}

// askAll asks the drivers among the tools of each directory, several at a time.
func (r *rerouter) askAll(dirs []string, tools [][]string) {
	var asking errgroup.Group
	asking.SetLimit(8)
	for i, dir := range dirs {
		for _, name := range tools[i] {
			asking.Go(func() error {
				r.bypassesHooks(filepath.Join(dir, name))
				return nil
			})
		}
	}
	_ = asking.Wait()
}

// bypassesHooks reports whether path is a GCC that would not run our cc1.
func (r *rerouter) bypassesHooks(path string) bool {
	if !strings.Contains(path, "/") || !toolchain.NamesDriver(path) {
		return false
	}
	return r.once("path "+path, func() bool {
		// A link to ccache or the like runs the next compiler in PATH, which is rerouted
		// separately. So do the scripts that Debian has for POSIX's c89 and c99.
		real, err := realPath(path)
		if err != nil || !toolchain.NamesDriver(real) || slices.Contains([]string{"/usr/bin/c89-gcc", "/usr/bin/c99-gcc"}, real) {
			return false
		}
		return r.once("driver "+real, func() bool { return r.recall(real) })
	})
}

// recall asks a driver, unless an earlier run has. A script is always asked, since it may run another compiler each time.
func (r *rerouter) recall(driver string) bool {
	ask := func() (string, error) { return r.ask(driver) }
	info, err := os.Stat(driver)
	var answer string
	if err != nil || checksum.IsScript(driver) {
		answer, _ = ask()
	} else {
		env := withoutHooks(r.env, r.hooks)
		question := cache.Key("bypasses", driver, condaSpecs,
			env.get("PATH"), env.get("GCC_EXEC_PREFIX"), env.get("COMPILER_PATH"), env.get("LPATH"), env.get("LIBRARY_PATH"))
		answer, _ = cache.Remember(question, info, ask)
	}
	return answer == "true"
}

// ask has an error only if the driver may answer otherwise the next time.
func (r *rerouter) ask(driver string) (bypasses string, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cc1, err := toolchain.Driver{Path: driver, Env: r.env}.Program(ctx, "cc1")
	if errors.Is(err, toolchain.ErrNoProgram) {
		return "false", nil
	}
	return strconv.FormatBool(err == nil && filepath.Dir(cc1) != r.hooks), err
}

func (r *rerouter) once(key string, find func() bool) bool {
	answer, _ := r.bypasses.LoadOrStore(key, sync.OnceValue(find))
	return answer.(func() bool)()
}
