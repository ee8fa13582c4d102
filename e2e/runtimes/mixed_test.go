package runtimes_test

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// The linker takes the hooks from the first object, which here is built unlike the second.
func TestUnitsWithOtherOptionsShareAHook(t *testing.T) {
	gcc := testenv.GCC(t).CC
	for _, mix := range []struct{ cc, both, first, call, emulator string }{
		{gcc, "", "-march=haswell -mavx2 -fzero-call-used-regs=all", "", "qemu-x86_64 -cpu Nehalem"},
		{"aarch64-linux-gnu-gcc-12", "-mbranch-protection=standard", "-march=armv8.3-a+sve", "", "qemu-aarch64 -cpu cortex-a53"},
		{gcc, "", "-mabi=ms", "-DCONVENTION=ms_abi", "env"},
		{gcc, "-m32", "-mrtd -mregparm=3", "-DCONVENTION=stdcall,regparm(3)", "env"},
	} {
		t.Run(mix.first, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, mix.cc, strings.Fields(mix.emulator)[0])
			p := newProject(t, mix.cc)
			const passes = "burst-loads,all=true loop-checks"
			p.compile(passes, mix.both+" "+mix.first+" -O2 -c sum.c").OK()
			p.compile(passes, mix.both+" -O2 -static "+mix.call+" sum.o calls_sum.c").OK()
			run := func(fuel string) testenv.Result {
				return p.Run("env", strings.Fields("GIMBAL_FUEL="+fuel+" "+mix.emulator+" ./a.out")...)
			}
			run("").OK().Prints("4950")
			run("1000").OK().Prints("4950")
			run("10").Fails().Says("GIMBAL_FUEL=10 ran out in the loop at calls_sum.c")
		})
	}
}

func TestFreestandingUnitKeepsItsConventionForWhatARuntimeCalls(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.Write("own.c", "static int got;\nvoid report(int n) { got = n; }\n__attribute__((noipa)) int get(void) { return got; }\nint main(void) { return get() != 1; }\n")
	p.Env = append(p.Env, "RUNTIME=callback")
	p.compile(use(t, "name=tell_level"), "-m32 -mregparm=3 -ffreestanding -O2 own.c").OK()
	p.output()
}

func TestRuntimeThatNeedsAnExtensionGetsIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.Env = append(p.Env, "RUNTIME=extension")
	p.compile(use(t, "name=checksum"), "-msse4.2 -c empty.c").OK()
	p.Run("objdump", "-d", "empty.o").OK().Prints("crc32")
}

func TestHookInATransaction(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.Write("atomic.c", "int g[8];\nint main(int n, char **v) { __transaction_atomic { for (int i = 0; i < n + 6; i++) g[i] = i; } return g[6] != 6; }\n")
	p.compile("loop-checks trace-pointers", "-O2 -fgnu-tm atomic.c").OK()
	p.output()
	p.Run("env", "GIMBAL_FUEL=3", "./a.out").Fails().Says("ran out")
}
