package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestMake(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := project(t)
		// In the Makefile, gimbal cannot swap the compilers for others.
		d.Write("Makefile", fmt.Sprintf("CC = %s\nCXX = %s\n%s", c.CC, c.CXX, d.Read("Makefile")))
		buildProject(t, d, "./program", "make", "-j8")
	})
}

func TestCMakeConfiguredEarlier(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "cmake", "ninja")
	for i, c := range testenv.Compilers(t) {
		generator := []string{"Unix Makefiles", "Ninja"}[i%2]
		t.Run(c.Name+"/"+generator, func(t *testing.T) {
			t.Parallel()
			d := project(t)
			d.Run("cmake", "-G", generator, "-B", "out", "-DCMAKE_C_COMPILER="+c.CC, "-DCMAKE_CXX_COMPILER="+c.CXX).OK()
			buildProject(t, d, "out/program", "cmake", "--build", "out", "-j8")
		})
	}
}

// A configure script takes any output, or a changed status, for an answer.
func TestProbesAnswerAsWithPlainGCC(t *testing.T) {
	t.Parallel()
	const probes = `#!/bin/sh
exec 2>&1
probe() { source=$1; shift; printf '%s\n' "$source" >conftest.c; "$CC" "$@"; echo "$*: $?"; }
probe '' --version
probe '' -dumpmachine
probe '' -qversion
probe '' -c conftest.c
probe '' -Werror -fno-such-option -c conftest.c
probe '' -E -dM -x c /dev/null
probe '' -Q --help=optimizers
probe 'int main(void) { return 3; }' conftest.c -o conftest; ./conftest; echo $?
probe '#include <no-such.h>' -E conftest.c
probe '#include <stddef.h>' -M conftest.c
probe 'int a[-1];' -c conftest.c
probe 'int f(void) { return 1; }' -fsyntax-only conftest.c
probe 'int f(void) { return 1; }' -O2 -g -S -o - conftest.c
probe 'int f(void) { return 1; }' -O2 -frecord-gcc-switches -S -o - conftest.c
probe 'int f(void) { return 1; }' -save-temps -c conftest.c
probe 'int f(void) { return 1; }' -c -o /dev/null conftest.c
probe '.text' -x assembler-with-cpp -c conftest.c
echo 'int f(void) { return 2; }' | "$CC" -x c -S -o - -
echo 'void nowhere(void); int main(void) { nowhere(); }' | "$CC" -x c - 2>/dev/null; echo $?
`
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{"configure": probes})
		d.Env = []string{"CC=" + c.CC}
		want := strings.Split(d.Run("./configure").OK().Stdout, "\n")
		result, _ := run(t, d, allThree, "./configure")
		got := strings.Split(result.Stdout, "\n")
		for i := range want {
			if i == len(got) || got[i] != want[i] {
				t.Fatalf("line %d is\n%s\nwant\n%s", i+1, strings.Join(got[i:min(i+3, len(got))], "\n"), want[i])
			}
		}
	})
}

func TestNothingCountsUnderE(t *testing.T) {
	t.Parallel()
	result, r := run(t, project(t), forbid, testenv.GCC(t).CC, "-E", "pick.c")
	r.want(t, 0, 0)
	if !strings.Contains(result.Stdout, "int pick(int n)") {
		t.Error("no preprocessed source on standard output")
	}
}

func TestWaysToCompile(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for name, script := range map[string]string{
			"-S":            `$CC -S pick.c && $CXX main.cpp pick.s`,
			"-pipe":         `$CXX -pipe main.cpp -x c pick.c`,
			"-save-temps":   `$CXX -save-temps main.cpp -x c pick.c`,
			"response file": `echo '-c pick.c' >args && $CC @args && $CXX main.cpp pick.o`,
		} {
			t.Run(name, func(t *testing.T) {
				d := project(t)
				d.Env = []string{"CC=" + c.CC + " -O2 -fchecking", "CXX=" + c.CXX + " -O2 -fchecking"}
				buildProject(t, d, "./a.out", "sh", "-c", script)
			})
		}
	})
}

func TestLTO(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := project(t)
		d.Write("pick.c", strings.Replace(pickSource, "int pick", "__attribute__((noipa)) int pick", 1))
		for _, lto := range []string{"-flto", "-flto=2 -flto-partition=max", "-flto -flto-partition=none"} {
			command := []string{"make", "-B", "CC=" + c.CC, "CXX=" + c.CXX, "CFLAGS=-O2 -fchecking " + lto}
			// The first pass runs in cc1, and the second in lto1.
			result, r := run(t, d, "--pass lower-switch "+forbid+",at=late", command...)
			if strings.Count(result.Stderr, pickFinding) != 1 || r.changed("lower-switch") != 1 {
				t.Errorf("%s: want one finding and one change: %+v\n%s", lto, r, result.Stderr)
			}
			wantPrints(t, d, "./program")
		}
	})
}

func TestAPassThatLTOLeavesOutIsTold(t *testing.T) {
	t.Parallel()
	d := project(t)
	d.Write("main.c", "int main(void) { return 0; }\n")
	d.Env = []string{"CC=" + testenv.GCC(t).CC + " -flto -fchecking"}
	script := func(flags, text string) testenv.Result { return d.Gimbal(runArgs(flags, "sh", "-c", text)...).OK() }

	// As in "./configure && make" for a static library.
	script(forbid+",at=late", "$CC main.c && $CC -c pick.c").Says("forbid-calls did not run on 1 unit: with -flto")
	script(forbid+",at=late", "$CC -c main.c && $CC main.o").Quiet()
	script(forbid, "$CC main.o pick.o").Says("the passes have not seen 2 files", "with other passes")
	script(forbid+",at=late", "$CC main.o").Quiet()
}

func TestAHiddenWrongPositionIsTold(t *testing.T) {
	t.Parallel()
	project(t).Gimbal(runArgs(forbid+",at=after:nowhere", "sh", "-c", `"$0" -c pick.c 2>/dev/null; true`, testenv.GCC(t).CC)...).
		OK().Says("forbid-calls did not run")
}

func TestAnEditThatGCCRefusesCountsAsAFailure(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{"a.c": "int taken = 1;\nvoid f(int n) { while (n--) ; }\nvoid g(int n) { while (n--) ; }\n"})
	for _, at := range []string{"early", "late"} {
		d.Gimbal(runArgs("--pass loop-checks,hook=taken,at="+at, "sh", "-c", `! "$0" -fchecking -c a.c`, testenv.GCC(t).CC)...).OK().
			Says("a.c:2:6: error: gimbal: pass 'loop-checks' cannot change 'f': taken is already a variable", "warning: 1 unit failed because a pass")
	}
}

func TestPrecompiledHeaders(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, maker := range [][]string{{"env"}, append([]string{testenv.Binary(t)}, runArgs(allThree)...)} {
			d := project(t)
			d.Write("pick.h", strings.Replace(pickSource, "int pick", `extern "C" int pick`, 1))
			d.Run(maker[0], append(maker[1:], c.CXX, "-O2", "-fchecking", "-x", "c++-header", "pick.h")...).OK()
			d.Write("pick.h", "#error the precompiled header was not used\n")
			result, r := run(t, d, allThree, c.CXX, "-O2", "-fchecking", "-Winvalid-pch", "-include", "pick.h", "main.cpp")
			result.Says("pick.h:6:")
			r.want(t, 1, 2)
			wantPrints(t, d, "./a.out")
		}
	})
}

func TestOddPaths(t *testing.T) {
	t.Parallel()
	const odd = "a b é 漢 #=,%"
	d := project(t)
	d.Write(odd+"/it's \"$pick\".c", pickSource)
	// Through a link the cache is at an odd path, with its shims already built.
	for link, target := range map[string]string{"cache": testenv.Cache(), "gimbal": testenv.Binary(t)} {
		if err := os.Symlink(target, d.Join(odd+"/"+link)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.MkdirAll(testenv.Cache(), 0o755); err != nil {
		t.Fatal(err)
	}
	d.Env = []string{"GIMBAL_CACHE=" + d.Join(odd+"/cache"), "TMPDIR=" + d.Join(odd)}
	for _, c := range testenv.Compilers(t) {
		d.Run(d.Join(odd+"/gimbal"), runArgs(allThree+" --report report.json",
			c.CXX, "-O2", "-flto", "-fchecking", "main.cpp", "-x", "c", odd+"/it's \"$pick\".c", "-o", odd+"/program")...).
			OK().Says(odd + "/it's \"$pick\".c:6:")
		if r := readReport(t, d); r.changed("lower-switch") != 1 {
			t.Errorf("%s: %+v", c.Name, r)
		}
		wantPrints(t, d, odd+"/program")
	}
}

func TestSourceWithErrorsShowsOnlyThose(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{
			"syntax.c": pickSource + "int broken(void) { return }\n",
			"type.cpp": pickSource + "template <class T> int f(T t) { return t.x; }\nint g() { return f(1); }\n",
			"late.c":   "void no(void) __attribute__((error(\"no\")));\nvoid f(void) { no(); }\n",
		})
		for _, source := range []string{"syntax.c", "type.cpp", "late.c"} {
			command := []string{c.For(source), "-fchecking", "-c", source}
			want := d.Run(command[0], command[1:]...).Fails()
			got := d.Gimbal(runArgs("--quiet --isolate --pass lower-switch "+forbid, command...)...)
			if got.Status != want.Status || got.Stderr != want.Stderr {
				t.Errorf("%s: status %d and\n%s\nwant %d and\n%s", source, got.Status, got.Stderr, want.Status, want.Stderr)
			}
		}
	})
}

func TestReadOnlyPassesChangeNoByte(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		programs := testenv.Programs(t)
		d := testenv.NewDir(t, nil)
		var makefile strings.Builder
		for _, p := range programs {
			fmt.Fprintf(&makefile, "all: %s.o\n%[1]s.o:\n\t%s -fchecking $(FLAGS) -c '%s' %s -o $@\n", p.Name, c.For(p.Name), p.Path, strings.Join(p.Flags, " "))
		}
		d.Write("Makefile", makefile.String())
		for flags, passes := range map[string]string{
			"-O0":                          readOnly,
			"-O2 -g -frecord-gcc-switches": "--isolate --pass forbid-calls,names=gets --pass stats,at=late",
			"-O2 -g -flto -frandom-seed=1": readOnly,
		} {
			d.Run("make", "-j2", "FLAGS="+flags).OK()
			want := d.Take("*.o")
			_, r := run(t, d, passes, "make", "-j8", "FLAGS="+flags)
			t.Run(flags, func(t *testing.T) {
				wantSameObjects(t, d.Take("*.o"), want)
				if r.Units != len(programs) {
					t.Errorf("the report has %d units, want %d", r.Units, len(programs))
				}
			})
		}
	})
}

func TestAnotherPluginStaysInTheRecordedOptions(t *testing.T) {
	t.Parallel()
	d, cc := project(t), testenv.GCC(t).CC
	d.Write("other.c", "int plugin_is_GPL_compatible;\nint plugin_init(void *info, void *version) { return 0; }\n")
	d.Run(cc, "-shared", "-fPIC", "-o", "gimbal_other.so", "other.c").OK()
	for _, flags := range []string{"-g -frecord-gcc-switches", "-g -flto -frandom-seed=1"} {
		command := append([]string{cc, "-fplugin=./gimbal_other.so", "-fplugin-arg-gimbal_other-key=1", "-c", "pick.c"}, strings.Fields(flags)...)
		d.Run(command[0], command[1:]...).OK()
		want := d.Take("*.o")
		run(t, d, "--pass stats", command...)
		wantSameObjects(t, d.Take("*.o"), want)
	}
}

func TestReadOnlyPassesChangeNoByteOfAnLTOLink(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := project(t)
		command := []string{"make", "-B", "CC=" + c.CC, "CXX=" + c.CXX, "CFLAGS=-O2 -g -fchecking -flto -frandom-seed=1"}
		d.Run(command[0], command[1:]...).OK()
		want := d.Read("program")
		_, r := run(t, d, forbid+" --pass stats,at=late", command...)
		if d.Read("program") != want || r.Passes[1].Functions == 0 {
			t.Errorf("want the same program, and the late pass run in lto1: %+v", r)
		}
	})
}

func TestDemo(t *testing.T) {
	t.Parallel()
	result := testenv.NewDir(t, nil).Run(testenv.Root()+"/examples/demo/show.sh", testenv.Binary(t)).OK().Says("report.c:9:")
	before, after, _ := strings.Cut(result.Stdout, "after lower-switch")
	if !strings.Contains(before, "switch (") || strings.Contains(after, "switch (") || !strings.Contains(after, "if (") ||
		!strings.HasSuffix(after, "2 3 4 * + = 14\n9 2 - 6 * = 42\n") {
		t.Errorf("the demo shows no rewrite:\n%s", result.Stdout)
	}
}
