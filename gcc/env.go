package gcc

import (
	"path/filepath"
	"slices"
	"strings"
)

// The variables that a hooked build inherits, besides GCC's own.
const (
	envSocket = "GIMBAL_SOCKET" // the engine's, for the shim
	envHooks  = "GIMBAL_HOOKS"  // the directory of wrappers
	envRun    = "GIMBAL_RUN"    // the run's private directory
	envSelf   = "GIMBAL_SELF"   // gimbal's executable
	envTraces = "GIMBAL_TRACES" // where links are noted, if they are
	envLink   = "GIMBAL_LINK"   // inside a link that is being noted, its id
	envLate   = "GIMBAL_LATE"   // set if a pass may run in an LTO link
)

// environ is an environment in the form of os.Environ.
type environ []string

func (e environ) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// set removes the variable if value is empty, since to GCC an empty search
// path means the current directory.
func (e *environ) set(name, value string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	if value != "" {
		*e = append(*e, name+"="+value)
	}
}

func (e environ) list(name string) []string {
	return filepath.SplitList(e.get(name))
}

func (e *environ) setList(name string, dirs []string) {
	e.set(name, strings.Join(dirs, ":"))
}

func (e *environ) prepend(name, dir string) {
	e.setList(name, append([]string{dir}, e.list(name)...))
}

// withoutHooks returns env without the directory hooks in the driver's search paths.
func withoutHooks(env environ, hooks string) environ {
	env = slices.Clone(env)
	env.set(envHooks, "")
	// At link time the driver rebuilds LIBRARY_PATH from all that it searches.
	for _, name := range []string{"COMPILER_PATH", "LPATH", "LIBRARY_PATH"} {
		env.setList(name, slices.DeleteFunc(env.list(name), func(dir string) bool { return strings.HasPrefix(dir, hooks) }))
	}
	return env
}
