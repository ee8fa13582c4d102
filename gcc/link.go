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
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// LinkCommand is the argument that has HookOptions.Self call [InterceptLink].
const LinkCommand = "__link"

// collect2Script is the end of the compilers' wrapper, which finds the real program.
func collect2Script() string {
	return "#!/bin/sh\n# gimbal: runs in place of collect2.\n" + wrapperScript[strings.Index(wrapperScript, "for known in"):]
}

// linkerCommand runs a linker of the toolchain that has the tool. The LTO stage runs links of its own, which are not noted.
func linkerCommand(tool, program string) string {
	return fmt.Sprintf(`[ -d "$GIMBAL_TRACES" ] && [ -z "$GIMBAL_LINK" ] && [ -x "$GIMBAL_SELF" ] && exec "$GIMBAL_SELF" %s %s %s "$@"; exec %[3]s "$@"`,
		LinkCommand, toolchain.Quote(tool), toolchain.Quote(program))
}

// prepareLink is [Prepare] for collect2.
func prepareLink(ctx context.Context, wrapper, driverPID string) (string, error) {
	driver, program, err := findRealProgram(ctx, wrapper, driverPID)
	if err != nil {
		return "", err
	}
	command := linkerCommand(driver.Path, program)
	return command, remember(wrapper, driver, program, "", command)
}

var linkerName = regexp.MustCompile(`^(.+-)?ld(\.bfd|\.gold|\.lld|\.mold)?(-[0-9]+)?$`)

// wrapLinker writes a script for a file in a directory of PATH if that is a linker, and returns the script's directory.
func (r *rerouter) wrapLinker(dir, name string) (scripts string, err error) {
	if !filepath.IsAbs(dir) || strings.HasPrefix(dir, r.wrappers) {
		return "", nil
	}
	match, linker := linkerName.FindStringSubmatch(name), filepath.Join(dir, name)
	// A program such as json-ld has no assembler beside it.
	if match == nil || !isProgram(linker) || match[1] != "" && !exists(filepath.Join(dir, match[1]+"as")) {
		return "", nil
	}
	// A build tree may record the script, so it holds nothing of a run, and outside one it is the plain linker.
	scripts = filepath.Join(r.wrappers, cache.Key(linkerCommand("", ""), dir))
	text := "#!/bin/sh\n# gimbal: stands before a linker in PATH.\n" + linkerCommand(linker, linker) + "\n"
	return scripts, cache.Publish(filepath.Join(scripts, name), text, time.Time{})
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
	// Traces is the directory that takes what is noted of the link.
	Traces string
	ID     string // which its LTO partitions send to the engine
	// RecordKey is [Hooks.RecordKey].
	RecordKey string
	// System lists the directories whose libraries are not the build's.
	System []string
}

// InterceptLink takes the arguments that follow LinkCommand.
func InterceptLink(args []string) (*Link, error) {
	env := environ(os.Environ())
	if len(args) < 2 || env.get(envTraces) == "" {
		return nil, errors.New(LinkCommand + " is for gimbal's own linker scripts")
	}
	link := &Link{
		Program: args[1], Args: args[2:], Traces: env.get(envTraces), ID: fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid()),
		RecordKey: filepath.Base(env.get(envHooks)), System: systemDirectories(args[0], env, args[2:]),
	}
	env.set(envLink, link.ID)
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
	for _, root := range slices.Compact([]string{"/", "/usr/local", "/usr", prefix}) {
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
