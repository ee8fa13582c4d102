package runtimes_test

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/gcc/runtimes"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// runtime has all that could collide with a unit: statics named like the
// unit's, like a mnemonic and like a word of a string, a jump table, constants.
const runtime = `
#include <stdio.h>
static int count;
static const char *names[] = {"count .L2 \" count", "b"};
__attribute__((noinline)) static int add(int x) { static int calls; return x + ++calls; }
__attribute__((constructor)) static void start(void) { count = 40; }
__attribute__((weak)) void hook(int n) {
	switch (n) {
	case 0: __atomic_fetch_add(&count, 1, __ATOMIC_SEQ_CST); break;
	case 1: count = add(count); break;
	case 2: printf("%s %d %.1f\n", names[count & 1], count, count * 0.5); break;
	case 3: count *= 7; break;
	case 4: count ^= 99; break;
	case 5: count >>= 2; break;
	}
}
`

const (
	mainUnit = `
#include <stdio.h>
void hook(int), other(void);
static volatile int count = 7;
__attribute__((noinline)) static int add(int x) { return x + count; }
int main(void) { hook(0); other(); hook(2); printf("%d\n", add(count)); }
`
	otherUnit = "void hook(int); void other(void) { hook(1); }\n"
	printed   = "count .L2 \" count 42 21.0\n14\n"
)

func target(driver string, flags ...string) runtimes.Target {
	hello := &link.Hello{Driver: []byte(driver)}
	for _, flag := range flags {
		hello.Options = append(hello.Options, []byte(flag))
	}
	return runtimes.TargetOf(hello)
}

func compileRuntime(t *testing.T, driver, source string, flags ...string) string {
	t.Helper()
	compiled, err := runtimes.Compile(t.Context(), target(driver, flags...), source)
	if err != nil {
		t.Fatal(err)
	}
	return string(compiled.Assembly)
}

func TestRuntimeLinksHoweverOftenItIsAdded(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		assembly := compileRuntime(t, c.CXX, runtime)
		second := compileRuntime(t, c.CC, `static int count; __attribute__((weak)) int second(int n) { return n ? count++ : 0; }`)
		d := testenv.NewDir(t, map[string]string{"main.c": mainUnit, "other.c": otherUnit})
		toplevel := "__asm__(\"" + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(assembly) + "\");\n"
		for _, unit := range []string{"main", "other"} {
			own := d.Run(c.CC, "-O2", "-g", "-fPIC", "-S", "-o", "-", unit+".c").OK().Stdout
			d.Write(unit+".s", own+assembly+second+assembly)
			d.Write(unit+"-lto.c", toplevel+d.Read(unit+".c"))
		}
		d.Run(c.CC, "-shared", "-o", "libother.so", "other.s").OK().Quiet()
		for name, args := range map[string][]string{
			"two objects":    {"main.s", "other.s"},
			"shared library": {"main.s", d.Join("libother.so")},
			"LTO":            {"-O2", "-flto", "main-lto.c", "other-lto.c"},
		} {
			d.Run(c.CC, args...).OK().Quiet()
			if got := d.Run("./a.out").OK().Stdout; got != printed {
				t.Errorf("%s: printed %q, want %q", name, got, printed)
			}
		}
	})
}

func TestRuntimeAssemblesForOtherTargets(t *testing.T) {
	// The statics are named like registers, conditions and prefixes.
	const source = `static volatile unsigned x0, w1, hi, cc, ls, lock, eax;
__attribute__((weak)) int hook(unsigned x) { __sync_fetch_and_add(&lock, x0 + w1 + eax); return (x > hi) + (x <= ls) + (x < cc); }`
	for _, target := range [][]string{{"gcc-12", "-m32"}, {"gcc-12", "-masm=intel"}, {"aarch64-linux-gnu-gcc-12", "-mbranch-protection=standard"}} {
		t.Run(target[1], func(t *testing.T) {
			driver, flag := target[0], target[1]
			testenv.Need(t, driver)
			d := testenv.NewDir(t, map[string]string{"x.c": strings.NewReplacer("hook", "own", "eax", "ax_").Replace(source)})
			d.Write("x.s", d.Run(driver, flag, "-O2", "-fPIC", "-S", "-o", "-", "x.c").OK().Stdout+compileRuntime(t, driver, source, flag))
			d.Run(driver, flag, "-shared", "-nostdlib", "x.s").OK().Quiet()
		})
	}
}

func TestRuntimeSeesTheUnitsLastHeaders(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"name.h": "#define NAME from_header\n"})
	const source = "#include <name.h>\n__attribute__((weak)) int NAME;"
	testenv.Contains(t, compileRuntime(t, testenv.GCC(t).CC, source, "-idirafter"+d.Path), "from_header:")
}

func TestBadRuntimeIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"int total;":         "defines total, which is neither weak nor static",
		"void hook(void) {}": "defines hook, which is neither weak nor static",
		"__attribute__((weak, ms_abi)) void hook(int n) {}": "a pass cannot call hook, since it is ms_abi",
		"void hook(void) {": "error: expected declaration",
	} {
		_, err := runtimes.Compile(t.Context(), target(testenv.GCC(t).CC), source)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
