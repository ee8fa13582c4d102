package gcc

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// The shims go into the tests' cache, so 'make test' runs this first and builds each only once.
func TestShimCompilesWithoutWarnings(t *testing.T) {
	_ = os.Setenv("GIMBAL_CACHE", testenv.Cache()) // t.Setenv would forbid parallel subtests
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		build, err := planShim(t.Context(), toolchain.Driver{Path: c.CC})
		if err != nil {
			t.Fatal(err)
		}
		shim, err := build.path()
		if err != nil {
			t.Fatal(err)
		}
		held, err := cache.Lock(filepath.Dir(shim))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = held.Close() }()
		build.plugin.Flags = []string{"-Wall", "-Werror"}
		if err := build.builder.Build(t.Context(), build.plugin, shim); err != nil {
			t.Fatal(err)
		}
	})
}
