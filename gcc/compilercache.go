package gcc

import (
	"path/filepath"
	"slices"
)

// sccacheRefusal is a config file that no sccache accepts. Each call of sccache
// reads it first, and fails with the unknown key in its message.
const sccacheRefusal = `"gimbal refuses sccache, which could return objects that reached no pass. Use ccache or the plain compiler; for Meson, set CC and CXX" = true` + "\n"

// configureCompilerCaches keeps compiler caches from returning an object that the passes did not make.
func configureCompilerCaches(env *environ, hooks string, o HookOptions) {
	env.set("SCCACHE_CONF", filepath.Join(hooks, sccacheFile))
	for name, wanted := range map[string]bool{"READONLY": o.ReadOnlyCache, "RECACHE": o.Recache} {
		if wanted {
			env.set("CCACHE_NO"+name, "")
			env.set("CCACHE_"+name, "1")
		}
	}
}

// mesonWarnings explains a failure that Meson shows only in its log.
func mesonWarnings(env environ, command []string) []string {
	setsUp := len(command) > 1 && filepath.Base(command[0]) == "meson" && command[1] == "setup"
	if setsUp && env.get("CC")+env.get("CXX") == "" &&
		slices.ContainsFunc(env.list("PATH"), func(dir string) bool { return exists(filepath.Join(dir, "sccache")) }) {
		return []string{"Meson picks sccache by itself, and gimbal refuses that: set CC and CXX, as in CC=gcc CXX=g++"}
	}
	return nil
}
