// Package workload sets up the builds that benchmarks and long tests run.
package workload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// A Build is a command that can be run again and again.
type Build struct {
	Name    string
	Dir     string
	Command []string
	Clean   []string // undoes Command; may be empty
	Marker  string   // a text to count in what Command prints; may be empty

	CleanAll []string // set if Clean leaves most of the build, which must then be made once beforehand
	UpToDate bool     // it leaves all, so Command compiles nothing
}

// Options says where and how a workload is built.
type Options struct {
	Dir   string // made if need be
	CC    string // the C++ driver is its sibling
	Jobs  int
	Flags []string // for the compiler, after the workload's own
}

// Names lists the workloads that New knows.
func Names() []string {
	return []string{"stb", "stb-debug", "stb-short", "googletest", "one-liners", "switches", "tree", "one-edit", "no-op"}
}

// New sets up a workload by name.
func New(ctx context.Context, name string, o Options) (Build, error) {
	switch name {
	case "stb":
		return stb(o)
	case "stb-debug":
		return stbLibraries(name, o, "-O0", allOfStb)
	case "stb-short":
		return stbLibraries(name, o, "-O2", "image image_resize image_write sprintf truetype vorbis")
	case "googletest":
		return googletest(ctx, o)
	case "one-liners":
		return OneLiners(o, 300)
	case "switches":
		return Switches(o, 64, 40)
	case "tree":
		return Tree(o, 500, SmallUnit)
	case "one-edit", "no-op":
		build, err := Tree(o, 500, SmallUnit)
		build.Name, build.CleanAll, build.Clean = name, build.Clean, nil
		if build.UpToDate = name == "no-op"; !build.UpToDate {
			build.Clean = []string{"touch", "d0/u1.c"}
		}
		return build, err
	default:
		return Build{}, fmt.Errorf("unknown workload %q%s", name, suggest.Hint(name, Names()))
	}
}

const allOfStb = "c_lexer divide ds dxt herringbone_wang_tile hexwave image image_resize image_write include perlin rect_pack sprintf truetype vorbis"

func stb(o Options) (Build, error) { return stbLibraries("stb", o, "-O2", allOfStb) }

// stbLibraries is some of Debian's copy of Sean Barrett's single-file C libraries, one a unit.
func stbLibraries(workload string, o Options, level, names string) (Build, error) {
	const dir = "/usr/include/stb"
	if _, err := os.Stat(dir); err != nil {
		return Build{}, fmt.Errorf("the workload stb needs 'sudo apt-get install libstb-dev': %w", err)
	}
	sources := map[string]string{}
	for _, name := range strings.Fields(names) {
		sources[name] = fmt.Sprintf("#include <string.h>\n#define STB_%s_IMPLEMENTATION\n#include \"%s/stb_%s.h\"\n", strings.ToUpper(name), dir, name)
	}
	// herringbone_wang_tile has such pointers, and GCC 14 made them an error.
	return makefile(workload, o, level+" -Wno-incompatible-pointer-types", sources)
}

// googletest is its library and samples, configured by CMake.
func googletest(ctx context.Context, o Options) (Build, error) {
	configure := exec.CommandContext(ctx, "cmake", "-S", "/usr/src/googletest", "-B", o.Dir,
		"-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DBUILD_GMOCK=OFF", "-Dgtest_build_samples=ON", "-DCMAKE_C_COMPILER="+o.CC,
		"-DCMAKE_CXX_COMPILER="+toolchain.Driver{Path: o.CC}.Sibling("g++"), "-DCMAKE_CXX_FLAGS=-O2 "+strings.Join(o.Flags, " "))
	if output, err := configure.CombinedOutput(); err != nil {
		return Build{}, fmt.Errorf("the workload googletest needs 'sudo apt-get install googletest cmake': %w\n%s", err, output)
	}
	return Build{
		Name: "googletest", Dir: o.Dir,
		Command: []string{"cmake", "--build", ".", "-j", strconv.Itoa(o.Jobs)},
		Clean:   []string{"cmake", "--build", ".", "--target", "clean"},
	}, nil
}

// OneLiners is all overhead: each unit has next to nothing to compile.
func OneLiners(o Options, units int) (Build, error) {
	sources := map[string]string{}
	for unit := range units {
		sources[fmt.Sprint("u", unit)] = OneLine(unit)
	}
	return makefile("one-liners", o, "-O2", sources)
}

// OneLine is the source of a unit with one trivial function.
func OneLine(unit int) string { return fmt.Sprintf("int f%d(int n) { return n + %[1]d; }\n", unit) }

// Switches is many small functions, each with a switch to lower.
func Switches(o Options, units, functions int) (Build, error) {
	sources := map[string]string{}
	for unit := range units {
		var text strings.Builder
		for f := range functions {
			fmt.Fprintf(&text, "int f%d_%d(int n) { switch (n) { case 1: return n * %[1]d; case 4: return n + %[2]d; case 9: return 2; } return 0; }\n", unit, f)
		}
		sources[fmt.Sprint("u", unit)] = text.String()
	}
	return makefile("switches", o, "-O0", sources)
}

// What each function of Calls calls, and how often.
const (
	Callee          = "old"
	CallsInFunction = 100
)

// Calls is functions that only make calls.
func Calls(o Options, units, functions int) (Build, error) {
	sources := map[string]string{}
	for unit := range units {
		var text strings.Builder
		for f := range functions {
			fmt.Fprintf(&text, "void f%d_%d(void) {\n%s}\n", unit, f, strings.Repeat("\t"+Callee+"(0);\n", CallsInFunction))
		}
		sources[fmt.Sprint("u", unit)] = "void " + Callee + "(int);\n" + text.String()
	}
	return makefile("calls", o, "-O0 -fno-diagnostics-show-caret", sources)
}

// TenStatements is C that becomes ten GIMPLE statements, on unsigned x and y.
const TenStatements = "\tx = x * 33 + y; y ^= x >> 3; x += y << 2; if (x & 1) y += 7;\n"

// LongFunction is one function of about the given number of GIMPLE statements,
// one in ten of them a branch.
func LongFunction(o Options, statements int) (Build, error) {
	body := strings.Repeat(TenStatements, statements/10)
	return makefile("long function", o, "-O0", map[string]string{"long": "unsigned f(unsigned x, unsigned y) {\n" + body + "\treturn x ^ y;\n}\n"})
}

func makefile(name string, o Options, level string, sources map[string]string) (Build, error) {
	err := os.MkdirAll(o.Dir, 0o755)
	text := fmt.Sprintf("CC = %s\nall: $(patsubst %%.c,%%.o,$(wildcard *.c))\n%%.o: %%.c\n\t$(CC) %s %s -c $<\nclean:\n\trm -f *.o\n",
		o.CC, level, strings.Join(o.Flags, " "))
	err = errors.Join(err, os.WriteFile(filepath.Join(o.Dir, "Makefile"), []byte(text), 0o644))
	type entry struct {
		Directory string `json:"directory"`
		File      string `json:"file"`
		Command   string `json:"command"`
	}
	var entries []entry
	for _, unit := range slices.Sorted(maps.Keys(sources)) {
		if err == nil {
			err = os.WriteFile(filepath.Join(o.Dir, unit+".c"), []byte(sources[unit]), 0o644)
		}
		entries = append(entries, entry{".", unit + ".c", fmt.Sprintf("%s %s %s -c %s.c", o.CC, level, strings.Join(o.Flags, " "), unit)})
	}
	database, _ := json.Marshal(entries)
	err = errors.Join(err, os.WriteFile(filepath.Join(o.Dir, "compile_commands.json"), database, 0o644))
	return Build{
		Name: name, Dir: o.Dir,
		Command: []string{"make", "-r", "-k", "-j" + strconv.Itoa(o.Jobs)},
		Clean:   []string{"make", "-r", "clean"},
	}, err
}
