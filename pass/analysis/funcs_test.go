package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

func TestKeysAndCallsAcrossUnits(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{
		"h.h": "extern int shared; inline int one() { return shared; }\nstruct S { S(); };\n",
		"a.cc": `#include "h.h"
			int shared; static int own; static int helper() { static int own; return own; }
			int f(int) { return own + helper(); }
			int f(char) { return one(); }
			__attribute__((weak)) int hook() { return 1; }
			int b(); int main() { S s; return hook() + b(); }`,
		"b.cc": `#include "h.h"
			static int own; static int helper() { return own; }
			S::S() {}
			int f(char); int hook() { return 0; }
			int b() { return helper() + one() + f('x'); }`,
	})
	calls := &pass.Pass{
		Name: "calls",
		RunUnit: func(c *pass.Context, m *ir.Module) error {
			return analysis.Emit(c, m, func(fn *ir.Func) (read []analysis.Key) {
				for load := range fn.InstrsOf(ir.Load) {
					read = append(read, analysis.KeyOf(fn.Unit(), load.Arg(0).Global()))
				}
				return read
			})
		},
		Gather: func(b *pass.Build) error {
			funcs, err := analysis.Funcs[[]analysis.Key](b)
			var read []analysis.Key
			for _, f := range funcs {
				for _, callee := range f.Callees() {
					b.Count(fmt.Sprintf("%s calls %s in %s", f.Name, callee.Key.Symbol, callee.Pos.File[len(callee.Pos.File)-4:]), 1)
				}
				for _, key := range f.Fact {
					if !slices.Contains(read, key) {
						read = append(read, key)
					}
				}
			}
			b.Count("functions", len(funcs))
			b.Count("variables", len(read))
			return err
		},
	}
	r := testenv.Passtest(t, testenv.GCC(t)).Run(t, calls, d.Join("a.cc"), d.Join("b.cc"))
	testenv.Equal(t, "the counters", r.Counters, map[string]int{
		"functions": 10, "variables": 4,
		"f calls _ZL6helperv in a.cc": 1, "f calls _Z3onev in /h.h": 1,
		"main calls _ZN1SC2Ev in b.cc": 1, "main calls _Z4hookv in b.cc": 1, "main calls _Z1bv in b.cc": 1,
		"b calls _ZL6helperv in b.cc": 1, "b calls _Z3onev in /h.h": 1, "b calls _Z1fc in a.cc": 1,
	})
}

func TestTheExampleChecker(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"login.c": `
		char *getpass(const char *), *strdup(const char *); void syslog(int, const char *, ...);
		static void note(const char *text) { syslog(0, "%s", text); } // want "^a password from getpass is logged, by way of login$"
		void login(const char *user) { note(user); note(strdup(getpass(""))); }`})
	testenv.Passtest(t, testenv.GCC(t)).Compile(t, secrets, d.Join("login.c"))
}
