package gcc

// Links are hooked so that the run learns which objects go into them. GCC's driver
// finds a collect2 among the wrappers, and a build that calls ld finds a script in PATH.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// LinkCommand is the argument that has HookOptions.Self call [InterceptLink].
const LinkCommand = "__link"

const collect2Script = `#!/bin/sh
# gimbal: runs in place of collect2, and notes what goes into the link.
exec "${GIMBAL_SELF:?this linker runs outside 'gimbal run'}" ` + LinkCommand + ` "$0" "$@"
`

// A build tree may record this script, so it holds nothing of a run, and outside one it is the plain linker.
const linkerScript = `#!/bin/sh
# gimbal: stands before a linker in PATH, and notes what goes into the link.
[ -n "$GIMBAL_TRACES" ] && [ -z "$GIMBAL_LINK" ] && [ -x "$GIMBAL_SELF" ] && exec "$GIMBAL_SELF" ` + LinkCommand + ` %[1]s "$@"
exec %[1]s "$@"
`

var linkerName = regexp.MustCompile(`^(.+-)?ld(\.bfd|\.gold|\.lld|\.mold)?(-[0-9]+)?$`)

// wrapLinker writes a script for a file in a directory of PATH if that is a linker, and returns the script's directory.
func (r *rerouter) wrapLinker(dir, name string) (scripts string, err error) {
	if !strings.Contains(name, "ld") || !filepath.IsAbs(dir) || strings.HasPrefix(dir, r.wrappers) {
		return "", nil
	}
	match, linker := linkerName.FindStringSubmatch(name), filepath.Join(dir, name)
	// A program such as json-ld has no assembler beside it.
	if match == nil || !isProgram(linker) || match[1] != "" && !exists(filepath.Join(dir, match[1]+"as")) {
		return "", nil
	}
	scripts = filepath.Join(r.wrappers, cache.Key(linkerScript, dir))
	return scripts, cache.Publish(filepath.Join(scripts, name), fmt.Sprintf(linkerScript, toolchain.Quote(linker)), time.Time{})
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// A Link is a run of a linker that a script has handed to gimbal.
type Link struct {
	Program string
	Args    []string
	Env     []string
	// Traces is the directory that takes what is noted of the link. It is empty if nothing is to be.
	Traces string
	ID     string // which its LTO partitions send to the engine
	// RecordKey is [Hooks.RecordKey].
	RecordKey string
	// System lists the directories whose libraries are not the build's.
	System []string
}

// InterceptLink takes the arguments that follow LinkCommand.
func InterceptLink(args []string) (*Link, error) {
	if len(args) == 0 {
		return nil, errors.New(LinkCommand + " is for gimbal's own linker scripts")
	}
	env := environ(os.Environ())
	link := &Link{Program: args[0], Args: args[1:], RecordKey: filepath.Base(env.get(envHooks))}
	tool := link.Program
	if filepath.Base(link.Program) == "collect2" {
		driver, program, err := findRealProgram(context.Background(), link.Program, strconv.Itoa(os.Getppid()))
		if err != nil {
			return nil, err
		}
		link.Program, tool = program, driver.Path
	}
	// The LTO stage runs links of its own.
	if env.get(envLink) == "" && exists(env.get(envTraces)) {
		link.Traces, link.ID = env.get(envTraces), fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid())
		link.System = systemDirectories(tool, env, link.Args)
		env.set(envLink, link.ID)
	}
	if env.get(envLate) != "" {
		env.set("COLLECT_GCC_OPTIONS", incrementalLTO.ReplaceAllString(env.get("COLLECT_GCC_OPTIONS"), ""))
	}
	link.Env = env
	return link, nil
}

// With this option GCC takes code from earlier links, and no pass would see it.
var incrementalLTO = regexp.MustCompile(`'-flto-incremental=(?:[^']|'\\'')*' ?`)

// systemDirectories takes the path of a driver or a linker.
func systemDirectories(tool string, env environ, args []string) []string {
	if real, err := realPath(tool); err == nil {
		tool = real
	}
	prefix := filepath.Dir(filepath.Dir(tool))
	var dirs []string
	for _, root := range []string{"/", "/usr", "/usr/local", prefix} {
		for _, name := range []string{"lib", "lib32", "lib64", "libx32"} {
			dirs = append(dirs, filepath.Join(root, name))
		}
	}
	for _, arg := range args {
		if root, given := strings.CutPrefix(arg, "--sysroot="); given {
			dirs = append(dirs, filepath.Join(root, "lib"), filepath.Join(root, "lib64"), filepath.Join(root, "usr/lib"), filepath.Join(root, "usr/lib64"))
		}
	}
	// A cross toolchain keeps its C library in PREFIX/TARGET/lib, which the driver names by way of its own directory.
	dirs = append(dirs, slices.DeleteFunc(env.list("LIBRARY_PATH"), func(dir string) bool {
		return !strings.HasPrefix(dir, prefix+"/") || !strings.Contains(dir, "/../")
	})...)
	for i, dir := range dirs {
		if real, err := realPath(dir); err == nil {
			dirs[i] = real
		}
	}
	return dirs
}
