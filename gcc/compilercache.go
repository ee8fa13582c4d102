package gcc

import (
	"path/filepath"
	"slices"
	"strings"
)

// sccacheRefusal is a config file that no sccache accepts. Each call of sccache
// reads it first, and fails with the unknown key in its message.
const sccacheRefusal = `"gimbal refuses sccache, which could return objects that reached no pass. Use ccache or the plain compiler; for Meson, set CC and CXX" = true` + "\n"

// configureCompilerCaches keeps compiler caches from returning an object that the passes did not make.
func configureCompilerCaches(env *environ, hooks string, o HookOptions) {
	env.set("SCCACHE_CONF", filepath.Join(hooks, sccacheFile))
	// Without -g, ccache takes equal commands on equal files for the same in any directory.
	// It hashes what these commands print; the first is its default.
	if o.ByDirectory {
		check := env.get("CCACHE_COMPILERCHECK")
		if !strings.Contains(check, "%compiler%") {
			check = "stat -Lc %s,%Y %compiler%"
		}
		env.set("CCACHE_COMPILERCHECK", check+";pwd -P")
	}
	for name, wanted := range map[string]bool{"READONLY": o.ReadOnlyCache, "RECACHE": o.Recache} {
		if wanted {
			env.set("CCACHE_NO"+name, "")
			env.set("CCACHE_"+name, "1")
		}
	}
}

// sccacheWarnings explains a refusal that a build may show only in its log.
func sccacheWarnings(env environ, command []string) []string {
	compilers := env.get("CC") + " " + env.get("CXX")
	words := strings.Fields(strings.ReplaceAll(compilers+" "+strings.Join(command, " "), "=", " "))
	if slices.ContainsFunc(words, func(word string) bool { return filepath.Base(word) == "sccache" }) {
		return []string{"the build uses sccache, which gimbal refuses: use ccache instead"}
	}
	setsUp := len(command) > 1 && filepath.Base(command[0]) == "meson" && command[1] == "setup"
	if setsUp && compilers == " " &&
		slices.ContainsFunc(env.list("PATH"), func(dir string) bool { return exists(filepath.Join(dir, "sccache")) }) {
		return []string{"Meson picks sccache by itself, and gimbal refuses that: set CC and CXX, as in CC=gcc CXX=g++"}
	}
	return nil
}
