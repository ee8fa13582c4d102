package gcc

// Finding out which compilers would pass over the hooks. Every run needs this of all
// in PATH, so what can only change with a file is remembered.

import (
	"bytes"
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

// recall asks a driver, unless an earlier run has an answer that lasts as long as its file.
func (r *rerouter) recall(driver string) bool {
	const unsteady = "ask each time"
	answer := unsteady
	if info, err := os.Stat(driver); err == nil && !checksum.IsScript(driver) {
		env := withoutHooks(r.env, r.hooks)
		question := cache.Key("bypasses", driver, condaSpecs,
			env.get("PATH"), env.get("GCC_EXEC_PREFIX"), env.get("COMPILER_PATH"), env.get("LPATH"), env.get("LIBRARY_PATH"))
		answer, _ = cache.Remember(question, info, func() (string, error) {
			if steady, err := isSteady(driver, env); !steady {
				return unsteady, err
			}
			bypasses, err := r.ask(driver)
			return strconv.FormatBool(bypasses), err
		})
	}
	if answer != unsteady {
		return answer == "true"
	}
	bypasses, _ := r.ask(driver)
	return bypasses
}

// isSteady reports whether a binary is GCC's driver with its cc1 installed, or has nothing to do
// with GCC. Any other may yet get a cc1, or is a launcher, which like a script may run another GCC each time.
func isSteady(driver string, env environ) (bool, error) {
	cc1, err := cc1Of(driver, env)
	if err != nil {
		return false, err
	}
	code, err := os.ReadFile(driver)
	hasSpecs := bytes.Contains(code, []byte("%(cc1_options)"))
	return err == nil && hasSpecs == (cc1 != ""), err
}

func (r *rerouter) ask(driver string) (bypasses bool, _ error) {
	cc1, err := cc1Of(driver, r.env)
	return cc1 != "" && filepath.Dir(cc1) != r.hooks, err
}

// cc1Of returns no path, and no error, if the driver says that it has none.
func cc1Of(driver string, env environ) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cc1, err := toolchain.Driver{Path: driver, Env: env}.Program(ctx, "cc1")
	if errors.Is(err, toolchain.ErrNoProgram) {
		return "", nil
	}
	return cc1, err
}

func (r *rerouter) once(key string, find func() bool) bool {
	answer, _ := r.bypasses.LoadOrStore(key, sync.OnceValue(find))
	return answer.(func() bool)()
}
