package runtimes_test

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestRuntimeAndUnitKeepTheirOwnSymbols(t *testing.T) {
	for _, build := range [][3]string{
		{testenv.GCC(t).CC, "early", "-O0 -g"},
		{testenv.GCC(t).CC, "late", "-O2 -fno-toplevel-reorder"},
		{testenv.GCC(t).CC, "early", "-O2 -flto"},
		{newest(t), "late", "-O2 -flto -masm=intel"},
	} {
		t.Run(build[1]+" "+build[2], func(t *testing.T) {
			t.Parallel()
			p := newProject(t, build[0])
			p.compile(use(t, "name=greet,at="+build[1]), build[2]+" -fno-builtin own_names.c").OK().Quiet()
			testenv.Equal(t, "output", p.output(), "runtime\nwritten\n11111\n")
		})
	}
}

func TestLTOObjectLinksWithoutGimbal(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile(use(t, "name=greet"), "-O2 -flto -masm=intel -fno-builtin -c own_names.c").OK()
	p.Run(p.cc, "-O2", "-flto", "-masm=intel", "own_names.o").OK().Quiet()
	testenv.Equal(t, "output", p.output(), "runtime\nwritten\n11111\n")
}

func TestBuiltInHooksCallNothingOfTheProgram(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile("trace-pointers", "-O2 static_syscall.c").OK()
	testenv.Equal(t, "output", p.output("GIMBAL_TRACE=trace"), "guest syscall 7\n")
	testenv.Contains(t, p.Read("trace"), " in main\n")

	p.compile("trace-pointers loop-checks,at=late", "-O2 guest_names.c").OK()
	testenv.Equal(t, "output", p.output("GIMBAL_TRACE=trace", "GIMBAL_FUEL=9"), "guest syscall 7\nguest modules 8\n")
}

func TestIntelSyntax(t *testing.T) {
	t.Parallel()
	p := newProject(t, newest(t))
	p.compile("loop-checks", "-O2 -masm=intel intel_main.c intel_lib.c").OK()
	testenv.Equal(t, "output", p.output("GIMBAL_FUEL=9"), "42\n")

	p.compile(use(t, "name=add_alias"), "-O2 -masm=intel -S empty.c").OK().Quiet()
	p.Run(p.cc, "empty.s").OK().Quiet()
	testenv.Equal(t, "output", p.output(), "41\n")
}

func TestProgramsDefinitionReplacesAWeakOne(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.Write("own.c", "#include <stdio.h>\nlong total = 5;\nvoid greet(void) { printf(\"own %ld\\n\", total); }\nint main(void) { return 0; }\n")
	p.compile(use(t, "name=greet"), "own.c").OK().Quiet()
	testenv.Equal(t, "output", p.output(), "own 5\n")
}

func TestWholeProgramKeepsWhatARuntimeUses(t *testing.T) {
	for _, build := range [][2]string{{"early", "-flto"}, {"late", "-flto"}, {"early", "-fwhole-program"}} {
		t.Run(build[0]+" "+build[1], func(t *testing.T) {
			t.Parallel()
			p := newProject(t, testenv.GCC(t).CC)
			p.Env = append(p.Env, "RUNTIME=callback")
			p.Write("own.c", "#include <stdio.h>\nint level = 2;\nvoid report(int n) { printf(\"level %d\\n\", n); }\n")
			sources := " own.c empty.c"
			if build[1] != "-flto" {
				p.Write("own.c", p.Read("own.c")+p.Read("empty.c"))
				sources = " own.c"
			}
			p.compile(use(t, "name=tell_level,at="+build[0]), "-O2 "+build[1]+sources).OK().Quiet()
			testenv.Equal(t, "output", p.output(), "level 2\n")
		})
	}
}

func TestNameThatAssemblyHoldsIsRefused(t *testing.T) {
	const main = "int main(void) { return 0; }\n"
	for text, refused := range map[string]bool{
		`static __attribute__((used)) void write(void) {} void f(void) { __asm__("call write"); }`: true,
		`__asm__(".lcomm write, 8");`:  true,
		`__asm__("write = 5");`:        true,
		`__asm__(".set mine, write");`: false,
		`static int write(void) __attribute__((weakref("other"))); void *p = write;`: true,
		`__asm__(".text\nwrite: ret");`:                                              true,
		`static __attribute__((used)) void write(void) { __asm__("nop # write"); }`:  false,
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, testenv.GCC(t).CC)
			p.Write("held.c", text+"\n"+main)
			if r := p.compile(use(t, "name=greet"), "held.c"); refused {
				r.Fails().Says("needs the symbol 'write', but inline assembly in this unit uses that name")
			} else if r.OK(); !strings.HasSuffix(p.output(), "written\n") {
				t.Error("the runtime did not reach the C library's write")
			}
		})
	}
}

func TestTraceOutlivesItsDescriptor(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	p.compile("trace-pointers", "-O2 closes_descriptors.c").OK()
	testenv.Equal(t, "output", p.output("GIMBAL_TRACE=closed"), "still running\n")
	testenv.Contains(t, p.Read("closed"), "closes_descriptors.c:6:")

	p.compile("trace-pointers", "reuses_descriptors.c").OK()
	p.output("GIMBAL_TRACE=reused")
	testenv.Contains(t, p.Read("reused"), " in later\n")
	testenv.Equal(t, "the program's own file", p.Read("own"), "")
}
