package runtimes_test

import (
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestRuntimeHasTheUnitsABI(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile(use(t, "name=describe"), "-m32 -fshort-enums -fshort-wchar -funsigned-char -D_FILE_OFFSET_BITS=64 empty.c").OK()
	testenv.Equal(t, "output", p.output(), "enum 1, wchar_t 2, char 200, off_t 8\n")
}

func TestRuntimeUsesTheSysroot(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.Write("root/usr/local/include/unistd.h", "#define FROM_SYSROOT\n#include_next <unistd.h>\n")
	if err := os.Symlink("/usr/include", p.Join("root/usr/include")); err != nil {
		t.Fatal(err)
	}
	for _, flags := range []string{"--sysroot root", "-nostdinc -isystem root/usr/local/include"} {
		p.compile(use(t, "name=describe"), flags+" -c empty.c").OK()
		p.Run(p.cc, "empty.o").OK()
		testenv.Contains(t, p.output(), "sysroot\n")
	}
}

func TestRuntimeHasUnwindTables(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile(use(t, "name=unwind"), "-O2 -g empty.c").OK()
	testenv.Equal(t, "output", p.output(), "unwound\n")
}

func TestRuntimeIsHardenedLikeTheUnit(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile("loop-checks", "-O2 -fcf-protection=full -fstack-protector-strong -fno-pie -mindirect-branch=keep -c sum.c").OK()
	code := p.Run("objdump", "-dr", "--no-show-raw-insn", "sum.o").OK().Stdout
	testenv.Matches(t, code, `<construct\S*>:\n.*endbr64`, `<__gimbal_loop_check>:\n.*endbr64`, `__stack_chk_fail`)
	if strings.Contains(code, "GOT") {
		t.Errorf("the runtime of a unit that is not position-independent uses the GOT:\n%s", code)
	}
}

// Debian's GCC compiles for a PIE by default, and a simple object then links into a library too.
func TestObjectForAPIEStillGoesIntoALibrary(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile("loop-checks", "-O2 -fPIE -c sum.c").OK()
	p.Run(p.cc, "-shared", "sum.o").OK().Quiet()
}

func TestBuiltInHooksOnOtherTargets(t *testing.T) {
	for _, target := range []struct{ cc, flags, emulator string }{
		{testenv.GCC(t).CC, "-m32", "env"},
		{"aarch64-linux-gnu-gcc-12", "-mbranch-protection=standard", "qemu-aarch64"},
	} {
		t.Run(target.flags, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, target.cc, target.emulator)
			p := newProject(t, target.cc)
			p.compile("loop-checks trace-pointers", target.flags+" -c closes_descriptors.c").OK()
			for _, symbol := range strings.Fields(p.Run("nm", "-uj", "closes_descriptors.o").OK().Stdout) {
				if !strings.Contains(" close puts __environ dl_iterate_phdr strerror _GLOBAL_OFFSET_TABLE_ ", " "+symbol+" ") {
					t.Errorf("the object needs %s", symbol)
				}
			}
			p.Run(p.cc, append(strings.Fields(target.flags), "-static", "closes_descriptors.o")...).OK()
			p.Run("env", "GIMBAL_TRACE=trace", target.emulator, "./a.out").OK().Prints("still running")
			testenv.Contains(t, p.Read("trace"), " in main\n")
			p.Run("env", "GIMBAL_FUEL=007", target.emulator, "./a.out").Fails().Says("GIMBAL_FUEL=7 ran out")
		})
	}
}

func TestFreestandingCode(t *testing.T) {
	for _, flags := range []string{"-mcmodel=kernel -fno-pie -nostdinc", "-m32 -ffreestanding"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, testenv.GCC(t).CC)
			args := flags + " -O2 -c sum.c"
			p.compile("burst-loads,all=true", args).OK()
			p.Run("nm", "sum.o").OK().Prints("W __gimbal_burst_load")
			if needed := p.Run("nm", "-uj", "sum.o").OK().Stdout; strings.TrimSpace(strings.ReplaceAll(needed, "_GLOBAL_OFFSET_TABLE_", "")) != "" {
				t.Errorf("the object needs %s", needed)
			}
			p.compile("loop-checks", args).Fails().Says("the built-in hook needs Linux and a C library", "hook=")
			p.compile("loop-checks,hook=check", args).OK()
		})
	}
}

func TestCcacheKeepsTheRuntime(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ccache")
	p := newProject(t, testenv.GCC(t).CC)
	p.Env = append(p.Env, "CCACHE_DIR="+p.Join("ccache"))
	for _, counted := range []string{"1 compiled", "1 reused"} {
		p.Take("*.o")
		p.Gimbal("run", "--pass", "loop-checks", "--", "ccache", p.cc, "-fchecking", "-c", "closes_descriptors.c").OK().Says(counted)
		p.Run(p.cc, "closes_descriptors.o").OK()
		p.Run("env", "GIMBAL_FUEL=5", "./a.out").Fails().Says("ran out")
	}
}
