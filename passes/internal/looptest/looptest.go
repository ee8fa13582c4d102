// Package looptest runs the tests that the loop passes have in common.
package looptest

import (
	"fmt"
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

// SpeedUp reports how many times faster a pass makes a program at -O2, with its default
// options. The program prints a result, and then how long it took.
func SpeedUp(b *testing.B, p *pass.Pass, file string) {
	b.Helper()
	c, dir := testenv.GCC(b), testenv.NewDir(b, nil)
	source, err := filepath.Abs(file)
	if err != nil {
		b.Fatal(err)
	}
	dir.Run(c.CC, "-O2", source, "-o", "plain").OK()
	dir.Run(c.CC, testenv.Passtest(b, c, "-O2").Compile(b, p, source).File, "-o", "changed").OK()
	var results [2]string
	var times [2]float64
	for b.Loop() {
		for k, program := range []string{"plain", "changed"} {
			var took float64
			if _, err := fmt.Sscan(dir.Run(dir.Join(program)).OK().Stdout, &results[k], &took); err != nil {
				b.Fatal(err)
			}
			times[k] += took
		}
		if results[0] != results[1] {
			b.Fatalf("the results differ: %v", results)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0]/times[1], "speed-up")
}
