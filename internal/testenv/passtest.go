package testenv

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/pass/passtest"
)

// Passtest returns a config for the checkout's gimbal and the shared cache, with
// any flags for the compiler.
func Passtest(t testing.TB, c Compiler, flags ...string) passtest.Config {
	t.Helper()
	return passtest.Config{
		Gimbal: Binary(t), CC: c.CC, CXX: c.CXX, Flags: flags,
		Env: append(watchRaces(t), "GIMBAL_CACHE="+Cache(), "LC_ALL=C"),
	}
}
