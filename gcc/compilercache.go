package gcc

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// sccacheRefusal is a config file that no sccache accepts. Each call of sccache
// reads it first, and fails with the unknown key in its message.
const sccacheRefusal = `"gimbal refuses sccache, which could return objects that reached no pass. Use ccache or the plain compiler; for Meson, set CC and CXX" = true` + "\n"

// guardCaches keeps compiler caches from returning an object that the passes did not make.
func guardCaches(env *environ, hooks string, o HookOptions) {
	env.set("SCCACHE_CONF", filepath.Join(hooks, sccacheFile))

	// Only a recent ccache hashes COMPILER_PATH, but all of them hash these files.
	env.set("CCACHE_EXTRAFILES", ccacheExtraFiles(*env))
	env.prepend("CCACHE_EXTRAFILES", filepath.Join(hooks, keyFile))
	for name, wanted := range map[string]bool{"READONLY": o.ReadOnlyCache, "RECACHE": o.Recache} {
		if wanted {
			env.set("CCACHE_NO"+name, "")
			env.set("CCACHE_"+name, "1")
		}
	}
}

// ccacheExtraFiles returns the user's own setting, which the variable would hide.
func ccacheExtraFiles(env environ) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, "ccache", "--get-config", "extra_files_to_hash")
	ask.Env = env
	files, err := ask.Output()
	if err != nil {
		return env.get("CCACHE_EXTRAFILES")
	}
	return strings.TrimSuffix(string(files), "\n")
}
