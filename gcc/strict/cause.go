package strict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

const envExecPrefix = "GCC_EXEC_PREFIX"

// cause guesses why GCC's driver ran the compiler itself, and not its wrapper in hooks.
func (c *compiler) cause(env []string, hooks string) string {
	driver, driven := driverOptions(env)
	if !driven {
		return "it was not started by GCC's driver"
	}
	// The driver joins a prefix and the rest as they are.
	leadsHere := func(prefix string) bool { return prefix != "" && strings.HasPrefix(c.given, prefix) }
	if i := slices.IndexFunc(driver.prefixes, leadsHere); i >= 0 {
		return "-B" + driver.prefixes[i] + " comes before gimbal's hooks"
	}
	search := filepath.SplitList(lookup(env, "COMPILER_PATH"))
	ours := slices.IndexFunc(search, func(dir string) bool { return filepath.Clean(dir) == filepath.Clean(hooks) })
	_, removed := os.Stat(filepath.Join(hooks, filepath.Base(c.given)))
	switch {
	case ours < 0 && lookup(env, envHooks) == "":
		return "its environment was cleared"
	case ours < 0:
		return "COMPILER_PATH no longer names gimbal's hooks"
	case removed != nil:
		return "gimbal's hooks were removed from its cache"
	case lookup(env, envExecPrefix) != "":
		return execPrefixCause(c.caller)
	}
	if i := slices.IndexFunc(search[:ours], leadsHere); i >= 0 {
		return search[i] + " comes before gimbal's hooks in COMPILER_PATH"
	}
	return "GCC's driver did not run gimbal's hook"
}

// execPrefixCause tells who set GCC_EXEC_PREFIX: a driver does so itself if it
// seems to have been moved. Until its exec, the driver's child is a copy of it.
func execPrefixCause(child process) string {
	driver, err := procfs.NewProc(int(child))
	if err != nil {
		return envExecPrefix + " comes before gimbal's hooks"
	}
	if env, _ := driver.Environ(); lookup(env, envExecPrefix) != "" {
		return envExecPrefix + "=" + lookup(env, envExecPrefix) + " comes before gimbal's hooks"
	}
	if args, _ := driver.CmdLine(); slices.Contains(args, "-no-canonical-prefixes") {
		return "-no-canonical-prefixes puts GCC's own directory before gimbal's hooks"
	}
	return "a relocated GCC looks in its own directory before gimbal's hooks"
}
