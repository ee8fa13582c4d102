package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestMeson(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "meson", "ninja")
	d, c := project(t), testenv.GCC(t)
	d.Env = []string{"CC=" + c.CC, "CXX=" + c.CXX}
	d.Write("meson.build", `project('p', 'c', 'cpp', default_options: ['buildtype=release'])
add_project_arguments('-fchecking', language: ['c', 'cpp'])
executable('program', 'main.cpp', link_with: static_library('pick', 'pick.c'))
`)
	run(t, d, allThree, "meson", "setup", "out")
	buildProject(t, d, "out/program", "ninja", "-C", "out")
}

func TestAutotools(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "autoreconf", "automake")
	d, c := project(t), testenv.GCC(t)
	d.Write("main.c", strings.Replace(mainSource, `extern "C" `, "", 1))
	d.Write("configure.ac", "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
	d.Write("Makefile.am", "bin_PROGRAMS = program\nprogram_SOURCES = main.c pick.c\n")
	d.Run("autoreconf", "--install").OK()
	configure := []string{"./configure", "CC=" + c.CC, "CFLAGS=-O2 -fchecking"}
	want := d.Run(configure[0], configure[1:]...).OK().Stdout + d.Read("Makefile")
	if result, _ := run(t, d, allThree, configure...); result.Stdout+d.Read("Makefile") != want {
		t.Errorf("configure found other answers than with plain GCC:\n%s", result.Stdout)
	}
	buildProject(t, d, "./program", "make", "-j8")
}

func TestCrossCompiledProgramRuns(t *testing.T) {
	t.Parallel()
	const cc, sysroot = "aarch64-linux-gnu-gcc-12", "/usr/aarch64-linux-gnu"
	testenv.Need(t, cc, "qemu-aarch64", sysroot+"/lib/crt1.o")
	d := testenv.NewDir(t, map[string]string{"pick.c": pickSource, "main.c": `#include <stdio.h>
int pick(int);
static __attribute__((noinline)) int twice(const int *n) { return 2 * *n; }
int main(void) {
	for (int n = 0; n < 6; n++) printf("%d ", pick(n) + twice(&n));
}
`})
	for _, flags := range []string{"-O0", "-O2 -flto"} {
		result, r := run(t, d, allThree+" --pass promote-args --pass loop-checks",
			slices.Concat([]string{cc, "-fchecking", "main.c", "pick.c"}, strings.Fields(flags))...)
		result.Says(pickFinding)
		for _, pass := range []string{"lower-switch", "promote-args", "loop-checks"} {
			if r.changed(pass) == 0 {
				t.Errorf("%s: %s changed nothing: %+v", flags, pass, r)
			}
		}
		if got := d.Run("qemu-aarch64", "-L", sysroot, "a.out").OK().Stdout; got != "-1 12 3 5 7 30 " {
			t.Errorf("%s: the program printed %q", flags, got)
		}
		d.Run("env", "GIMBAL_FUEL=3", "qemu-aarch64", "-L", sysroot, "a.out").Fails().Says("GIMBAL_FUEL=3 ran out in the loop at main.c:5")
	}
}
