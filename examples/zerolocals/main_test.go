package main

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const want = `once() 0
each_turn(3) 0
in_register(3) 7
endless(3) 7
by_goto(3) 0
past_switch(1) 0
past_switch(2) 2
past_switch(3) 0
into_scope(0) 4
into_scope(1) 0
variable(8) 0
by_asm(3) 7
inner_loop(3) 6
both(2) 6
within(3) 3
`

func TestEachLifeStartsAtZero(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, flags := range []string{"-O0", "-O2", "-O2 -g -fstack-reuse=none"} {
			object := testenv.Passtest(t, c, strings.Fields(flags)...).Compile(t, ZeroLocals, "testdata/lives.c").File
			d := testenv.NewDir(t, nil)
			d.Run(c.CC, object).OK()
			testenv.Equal(t, "the output with "+flags, d.Run("./a.out").OK().Stdout, want)
		}
	})
}

// A sanitizer or an earlier pass puts its own code where lives start.
func TestLivesAreFoundAmongOtherInstrumentation(t *testing.T) {
	t.Parallel()
	server, compilers := testenv.Build(t, "./examples/zerolocals"), testenv.Compilers(t)
	d := testenv.NewDir(t, map[string]string{"a.cpp": `#include <cstdio>
struct Half { int set, unset; Half() : set(1) {} };
__attribute__((noipa)) int swap(int *p, int n) { int old = *p; *p = n; return old; }
int main(int n, char **) {
	int sum = 0, turns = 0;
	for (;;) { int x; turns += n; sum += swap(&x, 5); if (turns == 3) break; }
	for (;;) { int x; turns += n; if (turns == 4) x = 100; sum += x; if (turns == 7) break; }
	for (int i = 0; i < 3; i++) { Half h; sum += swap(&h.unset, 1000); }
	printf("%d\n", sum);
}`})
	for flag, cc := range map[string]string{
		"-fsanitize=undefined": testenv.GCC(t).CC, "-fsanitize=address": testenv.GCC(t).CC, "-g": compilers[len(compilers)-1].CC,
	} {
		d.Gimbal("run", "--pass", "trace-pointers", "--pass", "loop-checks", "--pass", server, "--", cc, "-O2", flag, "-fchecking", "a.cpp", "-lstdc++").OK()
		testenv.Equal(t, "the sum with "+flag, d.Run("./a.out").OK().Stdout, "100\n")
	}
}

// A life that seemed to start in its middle would change what these compute.
func TestProgramsKeepTheirMeaning(t *testing.T) {
	server := testenv.Build(t, "./examples/zerolocals")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, nil)
		for n, p := range testenv.Programs(t) {
			level := []string{"-O0", "-O2"}[n%2]
			d.Gimbal(append([]string{"run", "--pass", server, "--", c.For(p.Name), level, "-fchecking", p.Path}, p.Flags...)...).OK()
			d.Run("./a.out").OK()
		}
	})
}
