package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Compiler is a GCC under test.
type Compiler struct {
	Name    string // such as "gcc-12", for subtests
	CC, CXX string
	Conda   bool // a relocated toolchain from conda-forge
}

// For returns the driver for a source file.
func (c Compiler) For(source string) string {
	if filepath.Ext(source) == ".c" {
		return c.CC
	}
	return c.CXX
}

// GCC returns the compiler for tests that need just one: Debian's GCC 12.
func GCC(t testing.TB) Compiler {
	t.Helper()
	return debian(t, "12")
}

// IA32 has the flags with which [GCC] builds for 32-bit x86. Debian's gcc-multilib would
// put the kernel's headers on the path, but it conflicts with the cross compilers.
const IA32 = "-m32 -idirafter /usr/include/x86_64-linux-gnu"

// NeedIA32 ends a test that cannot link a program with [IA32], as [Need] would.
func NeedIA32(t testing.TB) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		Skip(t, NotX86)
	}
	Need(t, "/usr/lib/gcc/x86_64-linux-gnu/12/32/libgcc.a")
}

// Compilers returns Debian's GCC 11 and 12, then conda-forge's. With -short it returns only [GCC].
func Compilers(t testing.TB) []Compiler {
	t.Helper()
	if testing.Short() {
		return []Compiler{GCC(t)}
	}
	return append([]Compiler{debian(t, "11"), debian(t, "12")}, CondaCompilers(t)...)
}

func debian(t testing.TB, version string) Compiler {
	t.Helper()
	c := Compiler{Name: "gcc-" + version, CC: "/usr/bin/gcc-" + version, CXX: "/usr/bin/g++-" + version}
	Need(t, c.CC, c.CXX)
	return c
}

// CondaCompilers returns the compilers in the conda prefixes that
// GIMBAL_TEST_CONDA lists, separated by colons. One that is listed must be there.
func CondaCompilers(t testing.TB) []Compiler {
	t.Helper()
	var compilers []Compiler
	for _, prefix := range filepath.SplitList(os.Getenv("GIMBAL_TEST_CONDA")) {
		found, _ := filepath.Glob(filepath.Join(prefix, "bin", "*-conda-linux-gnu-gcc"))
		if len(found) == 0 {
			t.Fatalf("GIMBAL_TEST_CONDA lists %s, which holds no GCC", prefix)
		}
		compilers = append(compilers, Compiler{
			Name: "conda-" + filepath.Base(prefix), CC: found[0], CXX: strings.TrimSuffix(found[0], "gcc") + "g++", Conda: true,
		})
	}
	return compilers
}

// EachCompiler runs test once for each of [Compilers], as parallel subtests.
func EachCompiler(t *testing.T, test func(*testing.T, Compiler)) {
	t.Helper()
	for _, c := range Compilers(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

// Program is a self-checking source file: it exits with 0 if it was compiled right.
type Program struct {
	Name  string // such as "vla.c"
	Path  string
	Flags []string // from its "// flags:" line; they go after the source
}

// Programs lists testdata/programs.
func Programs(t testing.TB) []Program {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(Root(), "testdata", "programs", "*.c*"))
	if len(paths) == 0 {
		t.Fatal("testdata/programs is empty")
	}
	var programs []Program
	for _, path := range paths {
		p := Program{Name: filepath.Base(path), Path: path}
		for line := range strings.Lines(ReadFile(t, path)) {
			if flags, ok := strings.CutPrefix(line, "// flags:"); ok {
				p.Flags = strings.Fields(flags)
			}
		}
		programs = append(programs, p)
	}
	return programs
}
