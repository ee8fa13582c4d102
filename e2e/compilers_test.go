package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// relocate makes a copy of Debian's GCC in d, as if unpacked from a tarball,
// without the named parts of its library directory. It returns its bin.
func relocate(t *testing.T, d *testenv.Dir, without ...string) string {
	t.Helper()
	c := testenv.GCC(t)
	lib := filepath.Dir(strings.TrimSpace(d.Run(c.CC, "-print-prog-name=cc1").OK().Stdout))
	bin, copied := d.Join("moved/bin"), d.Join("moved"+strings.TrimPrefix(lib, "/usr"))
	d.Run("mkdir", "-p", bin, filepath.Dir(copied)).OK()
	d.Run("cp", "-rs", lib, copied).OK()
	d.Run("cp", c.CC, bin+"/gcc").OK()
	d.Run("cp", c.CXX, bin+"/g++").OK()
	err := errors.Join(os.Symlink("gcc", bin+"/cc"), os.Symlink("g++", bin+"/c++"), os.Symlink("/usr/include", d.Join("moved/include")))
	for _, name := range without {
		err = errors.Join(err, os.RemoveAll(filepath.Join(copied, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return bin
}

func TestRelocatedGCC(t *testing.T) {
	t.Parallel()
	d := project(t)
	bin := relocate(t, d)
	t.Run("in PATH", func(t *testing.T) {
		d.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
		buildProject(t, d, "./program", "make", "-B")
		buildProject(t, d, "./a.out", "g++", "main.cpp", "-x", "c", "pick.c")
	})
	t.Run("in the environment", func(t *testing.T) {
		d.Env = []string{"CC=env " + bin + "/gcc -g", "CXX=" + bin + "/g++"}
		buildProject(t, d, "./program", "make", "-B")
	})
	d.Env = nil
	t.Run("in the command", func(t *testing.T) {
		buildProject(t, d, "./program", "make", "-B", "CC="+bin+"/gcc", "CXX=moved/bin/g++")
		buildProject(t, d, "./a.out", "moved/bin/g++", "main.cpp", "-x", "c", "pick.c")
	})
	t.Run("in the Makefile", func(t *testing.T) {
		d.Write("Makefile", "CC := "+bin+"/gcc\n"+d.Read("Makefile"))
		result, r := run(t, d, forbid, "make", "-B")
		result.Says("have not seen 1 file:\n    pick.o (from pick.c)", "a GCC that was moved")
		r.want(t, 1, 1)
	})
}

func TestTreeConfiguredUnderGimbalOutlivesTheRun(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "cmake")
	for _, relocated := range []bool{false, true} {
		d := project(t)
		if relocated {
			d.Env = []string{"PATH=" + relocate(t, d) + ":" + os.Getenv("PATH")}
		}
		run(t, d, "--pass stats", "cmake", "-B", "out")
		d.Env = nil
		d.Run("cmake", "--build", "out").OK().Quiet()
		wantPrints(t, d, "out/program")
		buildProject(t, d, "out/program", "cmake", "--build", "out", "--clean-first")
	}
}

func TestTheBuildsOwnCompilerPathIsKept(t *testing.T) {
	t.Parallel()
	d := project(t)
	cc := testenv.GCC(t).CC
	cc1 := strings.TrimSpace(d.Run(cc, "-print-prog-name=cc1").OK().Stdout)
	d.Write("own/as", "#!/bin/sh\necho own as >&2\nexec /usr/bin/as \"$@\"\n")
	d.Write("own/cc1plus", "#!/bin/sh\necho own cc1plus >&2\nexec "+cc1+"plus \"$@\"\n")
	d.Env = []string{"COMPILER_PATH=" + d.Join("own")}
	result, r := run(t, d, forbid, cc, "-c", "main.cpp")
	result.Says("own as", "own cc1plus")
	r.want(t, 1, 1)

	// The note that spares later units the slow path must lapse with its program.
	if err := os.Remove(d.Join("own/cc1plus")); err != nil {
		t.Fatal(err)
	}
	_, r = run(t, d, forbid, cc, "-c", "main.cpp")
	r.want(t, 1, 1)
}

func TestOnlyTheFirstUnitStartsGo(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		_, r := run(t, project(t), forbid, "sh", "-c", `"$0" -c pick.c && GIMBAL_SELF=/bin/false "$0" -c pick.c -o again.o`, c.CC)
		r.want(t, 2, 2)
	})
}

func TestFirstUseBy64Compilers(t *testing.T) {
	t.Parallel()
	d := manyUnits(t, 64, 1)
	bin := relocate(t, d)
	// This g++ notes each build of the shim, and saves time on it.
	d.Run("rm", bin+"/g++").OK()
	d.Write("moved/bin/g++", "#!/bin/sh\ncase $* in *unit.cc*) echo built >>"+d.Join("builds")+"; esac\nexec "+testenv.GCC(t).CXX+" \"$@\" -O0\n")
	d.Env = []string{"GIMBAL_CACHE=" + d.Join("cache")}
	result, r := run(t, d, forbid, "make", "-j64", "CC="+bin+"/gcc")
	result.Quiet()
	r.want(t, 64, 64)
	if builds := d.Read("builds"); builds != "built\n" {
		t.Errorf("want one build of the shim, got %q", builds)
	}
	left, _ := filepath.Glob(d.Join("cache/shims/*/*"))
	if len(left) != 2 || filepath.Base(left[0]) != "gimbal.so" {
		t.Errorf("want one shim and its lock in the cache: %q", left)
	}
}

func TestWhatIsMissingComesWithItsInstallCommand(t *testing.T) {
	t.Parallel()
	t.Run("plugin headers", func(t *testing.T) {
		d := project(t)
		bin := relocate(t, d, "plugin/include")
		d.Gimbal(runArgs(forbid, bin+"/gcc", "-c", "pick.c")...).Fails().Says("apt-get install gcc-12-plugin-dev")
		// Also when the build hides the compiler's messages.
		d.Gimbal(runArgs(forbid, "sh", "-c", `"$0" -c pick.c 2>/dev/null; true`, bin+"/gcc")...).Says("apt-get install gcc-12-plugin-dev")
	})
	t.Run("g++", func(t *testing.T) {
		d := project(t)
		bin := relocate(t, d)
		d.Run("rm", bin+"/g++").OK()
		d.Env = []string{"PATH=" + bin, "GIMBAL_CACHE=" + d.Join("cache")}
		d.Gimbal(runArgs(forbid, bin+"/gcc", "-S", "pick.c")...).Fails().Says("apt-get install g++")
	})
}

func TestWhatIsNotHookedIsTold(t *testing.T) {
	t.Parallel()
	cc := testenv.GCC(t).CC
	t.Run("no compiler", func(t *testing.T) {
		project(t).Gimbal(runArgs(forbid, "true")...).OK().Says("no compiler")
		project(t).Gimbal(runArgs(forbid, "env", "-i", "PATH=/usr/bin", cc, "-c", "pick.c")...).OK().Says("no compiler")
	})
	t.Run("Clang among GCCs", func(t *testing.T) {
		testenv.Need(t, "/usr/bin/clang")
		result, r := run(t, project(t), forbid, "make", "CC=/usr/bin/clang", "CFLAGS=")
		result.Says("Clang cannot be hooked: the 1 file(s) that it made, such as pick.o")
		r.want(t, 1, 1)
	})
	t.Run("Fortran among C", func(t *testing.T) {
		testenv.Need(t, "gfortran-12")
		d := project(t)
		d.Write("main.f90", "print '(i0)', 6 * 7\nend\n")
		result, r := run(t, d, forbid, "gfortran-12", "main.f90", "pick.c")
		result.Says("compiled as Fortran reached no pass")
		r.want(t, 1, 1)
		if got := d.Run("./a.out").OK().Stdout; got != "42\n" {
			t.Errorf("the program printed %q", got)
		}
	})
}

func TestThePluginIsNeverLoadedTwice(t *testing.T) {
	t.Parallel()
	cc := testenv.GCC(t).CC
	inner := append([]string{testenv.Binary(t)}, runArgs("--pass stats", cc, "-c", "pick.c")...)
	project(t).Gimbal(runArgs(forbid, inner...)...).Fails().Says("already inside 'gimbal run'")
	project(t).Gimbal(runArgs(forbid, cc, "-fplugin=./gimbal.so", "-c", "pick.c")...).Fails().Says("load gimbal's plugin already")
}

func TestRememberedCompilersAreAskedAgainWhenTheyChange(t *testing.T) {
	t.Parallel()
	d := project(t)
	moved, usual := relocate(t, d)+"/gcc", testenv.GCC(t).CC
	d.Write("launcher.txt", `#include <stdlib.h>
#include <unistd.h>
int main(int count, char **args) { args[0] = realpath("`+d.Join("chosen")+`", 0); return execv(args[0], args); }`)
	d.Run("sh", "-ec", `mkdir links script launcher later; ln -s $0 links/gcc; ln -s $0 chosen
		$0 -x c launcher.txt -o launcher/gcc
		mkdir partial; cp -a moved/bin partial
		printf '#!/bin/sh\nexec "$(readlink %s/chosen)" "$@"\n' "$PWD" >script/gcc; chmod +x script/gcc
		sleep 2.1 # younger files are not remembered`, usual).OK()
	compileTwice := func() {
		t.Helper()
		for _, dir := range []string{"moved/bin", "links", "script", "launcher", "partial/bin", "later"} {
			d.Env = []string{"PATH=" + d.Path + "/" + dir + ":" + os.Getenv("PATH")}
			if _, err := os.Stat(d.Join("partial/lib")); err != nil && dir == "partial/bin" {
				d.Gimbal("run", "--pass", "stats", "--", "true").OK() // it has no cc1 yet
				continue
			}
			for range 2 {
				result, r := run(t, d, forbid, "sh", "-c", "gcc -c pick.c")
				if result.OK(); r.Units != 1 {
					t.Errorf("the gcc in %s was not hooked: %s", dir, result.Stderr)
				}
			}
		}
	}
	compileTwice()
	d.Run("sh", "-ec", "ln -sf $0 links/gcc; ln -sf $0 chosen; ln -s $0 later/gcc; cp -a moved/lib moved/include partial", moved).OK()
	compileTwice()
}
