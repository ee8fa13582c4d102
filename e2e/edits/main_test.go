package edits

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A setting is a position, and the compiler's flags.
type setting struct{ at, flags string }

// everywhere has each side of IPA with and without optimisation, and with LTO.
func everywhere() []setting {
	return []setting{
		{"early", "-O0"}, {"early", "-O2 -g -fPIC"}, {"early", "-O2 -flto"}, {"after:einline", "-O2"},
		{"late", "-O0 -g"}, {"late", "-O2 -fno-pie -no-pie"}, {"late", "-O2 -flto -g"},
	}
}

// eachSetting runs all settings on GCC 12, and every other one on the other compilers.
func eachSetting(t *testing.T, settings []setting, test func(*testing.T, testenv.Compiler, setting)) {
	t.Parallel()
	for n, c := range testenv.Compilers(t) {
		for k, s := range settings {
			if n == 1 || (k+n/2)%2 == 0 || testenv.IsLong() {
				t.Run(c.Name+" "+s.at+" "+s.flags, func(t *testing.T) {
					t.Parallel()
					test(t, c, s)
				})
			}
		}
	}
}

// edits are by the name of the function that they change.
type edits map[string]func(e *pass.Editor, fn *ir.Func)

func (all edits) pass() *pass.Pass {
	return &pass.Pass{Name: "edit", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if edit := all[fn.Name()]; edit != nil {
			edit(e, fn)
		}
		return nil
	}}
}

// run builds a program that also works without the edits, and runs it with the variable that makes it show them.
func (all edits) run(t *testing.T, c testenv.Compiler, s setting, files ...string) (stdout string, program string) {
	t.Helper()
	config := testenv.Passtest(t, c, append(strings.Fields(s.flags), "-Wall", "-Werror")...)
	config.Options = "at=" + s.at
	r := config.Run(t, all.pass(), files...)
	shown := r.Exec("SHOW=1")
	if shown.Status != 0 {
		t.Fatal(shown)
	}
	return shown.Stdout, r.File
}

// returning replaces what a function returns.
func returning(e *pass.Editor, fn *ir.Func, value func(*ir.Builder) *ir.Value) {
	for exit := range fn.InstrsOf(ir.Return) {
		b := e.Before(exit)
		e.SetArg(exit, 0, b.Convert(value(b), fn.Type().Elem()))
	}
}

func firstCall(fn *ir.Func, name string) *ir.Instr {
	for call := range fn.CallsTo(name) {
		return call
	}
	panic(fn.Name() + " does not call " + name)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
