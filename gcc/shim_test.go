package gcc

import (
	"path/filepath"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/internal/toolchain"
)

// The shims go into the tests' cache, so 'make test' runs this first and builds each only once.
func TestShimCompilesWithoutWarnings(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		build, err := planShim(t.Context(), toolchain.Driver{Path: c.CC})
		if err != nil {
			t.Fatal(err)
		}
		shim := build.path(testenv.Cache())
		held, err := lock(filepath.Dir(shim))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = held.Close() }()
		build.plugin.Flags = []string{"-Wall", "-Werror"}
		if err := build.kit.Build(t.Context(), build.plugin, shim); err != nil {
			t.Fatal(err)
		}
	})
}
