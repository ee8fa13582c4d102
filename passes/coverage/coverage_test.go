package coverage_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func project(t *testing.T) *testenv.Dir {
	d := testenv.NewDir(t, nil)
	if err := os.CopyFS(d.Path, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return d
}

// build runs shell commands under the pass, with $CC and $CXX checking what they get.
func build(d *testenv.Dir, c testenv.Compiler, pass, flags, commands string) testenv.Result {
	d.Env = append(d.Env, "CC="+c.CC+" -fchecking -Wall -Werror "+flags, "CXX="+c.CXX+" -fchecking -Wall -Werror "+flags)
	return d.Gimbal("run", "--pass", pass, "--", "sh", "-ec", commands)
}

func TestHooksGetWhatClangWouldGive(t *testing.T) {
	const want = `cmp2 ffff 2
const_cmp8 fffffffffffffffd 5
indirect
hello
hello
switch ffffffff: 6 20 0 1 2 4 fffffffe ffffffff
6 paths, PCs match, 5 functions
`
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		all := []string{"-O0", "-O2 -g -fPIC", "-O2 -flto", "-Os -ffunction-sections -Wl,--gc-sections,-z,start-stop-gc"}
		if c == testenv.GCC(t) {
			testenv.NeedIA32(t)
			all = append(all, "-O2 -masm=intel", "-O1 -mcmodel=large", "-O2 -fno-pie -no-pie -fuse-ld=gold", "-O2 "+testenv.IA32)
		}
		for _, flags := range all {
			d := project(t)
			build(d, c, "coverage", flags, "$CC hooks.c").OK().Says("no_sanitize_coverage")
			got := d.Run("./a.out").OK().Stdout
			// GCC may choose to compare in an int, and to make comparisons of a switch.
			if strings.Contains(flags, "-Os") || strings.Contains(flags, "-O0") {
				testenv.Contains(t, got, "const_cmp8 fffffffffffffffd 5\n", "indirect\nhello\nhello\n", "6 paths, PCs match, 5 functions\n")
			} else {
				testenv.Equal(t, "the output with "+flags, got, want)
			}
		}
	})
}

func TestProgramsRunWithoutAFuzzer(t *testing.T) {
	t.Parallel()
	for n, c := range testenv.Compilers(t) {
		d, script := testenv.NewDir(t, nil), ""
		for _, p := range testenv.Programs(t) {
			script += strings.Join(slices.Concat([]string{c.For(p.Name), "-O2 -g -fchecking", "'" + p.Path + "'"}, p.Flags), " ") + " && ./a.out\n"
		}
		d.Gimbal("run", "--pass", []string{"coverage,mode=guard", "coverage", "coverage,at=late"}[n%3], "--", "sh", "-ec", script).OK()
	}
}

func TestMustTailCallsStay(t *testing.T) {
	t.Parallel()
	for _, c := range testenv.CondaCompilers(t) {
		d := testenv.NewDir(t, map[string]string{"a.c": `#if __has_attribute(musttail)
long (*volatile next)(long);
long down(long n) { if (n == 0) return 0; if (n & 1) __attribute__((musttail)) return next(n - 1); __attribute__((musttail)) return down(n - 1); }
int main(void) { next = down; return down(10000000); }
#else
int main(void) { return 0; }
#endif`})
		for _, level := range []string{"-O0", "-O2"} {
			build(d, c, "coverage", level, "$CC a.c && ./a.out").OK()
		}
	}
}

func TestEarlyIsRefused(t *testing.T) {
	t.Parallel()
	build(project(t), testenv.GCC(t), "coverage,at=early", "", "$CC -c parser.c").Fails().Says("it must run after inlining")
}

func TestAArch64(t *testing.T) {
	t.Parallel()
	const cc = "aarch64-linux-gnu-gcc-12"
	testenv.Need(t, cc, "qemu-aarch64")
	d := project(t)
	build(d, testenv.Compiler{CC: cc}, "coverage", "-O2 -static", "$CC hooks.c").OK()
	d.Run("qemu-aarch64", "./a.out").OK().Prints("const_cmp8 fffffffffffffffd 5\n", "indirect\nhello\nhello\n", "6 paths, PCs match, 5 functions\n")
}

func TestCountedBlocksAreNoTargetsOfIndirectJumps(t *testing.T) {
	testenv.NeedIA32(t)
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := project(t)
		build(d, c, "coverage", "-O2 -fcf-protection", "$CC -S hooks.c").OK()
		_, paths, _ := strings.Cut(d.Read("hooks.s"), "\npaths:")
		paths, _, _ = strings.Cut(paths, ".size")
		testenv.Equal(t, "the number of endbr64 in paths", strings.Count(paths, "endbr64"), 1)
	})
}
