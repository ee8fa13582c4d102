// Package looptest runs the tests that the loop passes have in common.
package looptest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
)

// Explained runs a program whose "want" comments say what the pass explains at early, with all=true.
func Explained(t *testing.T, c testenv.Compiler, p *pass.Pass, file string, flags ...string) *passtest.Result {
	t.Helper()
	config := testenv.Passtest(t, c, flags...)
	config.Options = "explain=true,all=true"
	return config.Run(t, p, file)
}

// ByDefault is like [Explained], but with the cost model.
func ByDefault(t *testing.T, c testenv.Compiler, p *pass.Pass, file string, flags ...string) *passtest.Result {
	t.Helper()
	config := testenv.Passtest(t, c, flags...)
	config.Options = "explain=true"
	return config.Run(t, p, file)
}

// At runs the same program with the pass at any position, where its comments do not apply.
// More options may follow the position.
func At(t *testing.T, c testenv.Compiler, p *pass.Pass, position, file string, flags ...string) *passtest.Result {
	t.Helper()
	name := filepath.Base(file)
	dir := testenv.NewDir(t, map[string]string{name: strings.ReplaceAll(testenv.ReadFile(t, file), "// want", "//")})
	config := testenv.Passtest(t, c, flags...)
	config.Options = "at=" + position
	return config.Run(t, p, dir.Join(name))
}
