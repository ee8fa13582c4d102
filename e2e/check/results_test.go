package check

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// The table of labels, the thunk and the handler that only a late pass finds dead each need care in a compiler that makes no code.
var awkward = map[string]string{
	"a.c": calling + "static int unused_result(int n) { return n ? system(\"x\") : 0; }\nint folded(void) { return unused_result(0); }\n" +
		"int jump(int n) { static void *to[] = {&&x, &&y}; goto *to[n]; x: return system(\"x\"); y: return 1; }\n",
	"b.cc": `extern "C" int system(const char *) noexcept;
struct A { virtual int f(); }; struct B { virtual int g(); }; struct C : A, B { int g() override; };
int C::g() { return system("g"); }
__attribute__((noinline)) static int sum(int n) { int s = 0; for (int i = 0; i < 4; i++) s += i; if (s != 6) throw n; return n; }
int handles(int n) { try { return sum(n); } catch (...) { return system("never"); } }
`,
}

func TestResultsEqualThoseOfABuild(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t, awkward)
		p.cc = c.CC
		for flags, at := range map[string]string{"-O2": "early", "-O1 -g": "after:einline", "-O2 -g": "late", "-O0 -g": "late", "-O3 --coverage": "after:ccp#2"} {
			p.commands("CC "+flags+" -c a.c", "CC "+flags+" -c b.cc")
			passes := forbid + ",at=" + at + " --pass stats,at=" + at
			checked := p.check(passes).complete("a.c:compiled b.cc:compiled")
			checked.Says(finding)
			checked.equals(p.gimbal("run", passes+" -- "+c.CC+" "+flags+" -c a.c b.cc"))
		}
	})
}

func TestTheCompilerStopsEarly(t *testing.T) {
	t.Parallel()
	// GCC reports each of these only as it makes code.
	p := newProject(t, map[string]string{"a.c": calling + "void no(void) __attribute__((error(\"no\")));\nvoid c(void) { no(); }\n"})
	p.Run(p.cc, "-S", "-o", "/dev/null", "a.c").Fails()
	p.commands("CC -O2 -flto -fsanitize=address -c a.c")
	for _, at := range []string{"early", "after:einline", "late"} {
		p.check(forbid + ",at=" + at).complete("a.c:compiled").findings(1).Says(finding)
	}
}

func TestCrossCompiler(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "aarch64-linux-gnu-gcc-12")
	p := newProject(t, map[string]string{"a.c": calling + "#ifndef __aarch64__\n#error\n#endif\n"})
	p.commands("aarch64-linux-gnu-gcc-12 -c a.c")
	p.check(forbid).complete("a.c:compiled").Says(finding)
}

func TestOnlyFindingsFailACheck(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t, map[string]string{"a.c": calling, "b.c": "int b(void) { int unused; }\n"})
		p.cc = c.CC
		p.commands("CC -Wall -Werror -c b.c", "CC -Werror -Wno-error -c a.c")
		if o := p.check(forbid).complete("a.c:compiled b.c:compiled"); strings.Contains(o.Says(finding).Stderr, "unused") {
			t.Errorf("the compiler's own warning is printed:\n%s", o.Stderr)
		}
		p.commands("CC -Wall -Werror -c b.c", "CC -Werror -c a.c")
		o := p.check(forbid).has(1, true, "a.c:compiled b.c:reused")
		testenv.Equal(t, "how often it is printed", strings.Count(o.Stderr, "a.c:2:22: error: call to forbidden function"), 1)
		p.check(forbid).has(1, true, "a.c:reused b.c:reused").Says("call to forbidden function")
		p.check(forbid + " --severity forbid-calls=note").complete("a.c:reused b.c:reused")
	})
}

func TestWholeBuildStepsGetEveryUnit(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"a.c": "int system(const char *), b(int);\nint a(int n) { return system(\"true\") + b(n); }\n", "b.c": "int a(int);\nint b(int n) { return a(n); }\n",
	})
	p.commands("CC -Werror -c a.c", "CC -c b.c")
	passes := forbid + " --pass callgraph,dot=,json=" + p.out.Join("graph.json")
	for _, units := range []string{"a.c:compiled b.c:compiled", "a.c:reused b.c:reused"} {
		o := p.check(passes).has(1, true, units)
		testenv.Equal(t, "the step's result", o.Passes[1].WholeBuild.Result, "complete")
		o.Says("recursion")
	}
	p.Write("b.c", "?")
	p.check(passes).has(1, false, "a.c:reused b.c:failed").Says("the result of callgraph for the whole build is incomplete: 1 unit did not compile")
}

func TestAFailedPassFailsEachCheck(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": calling})
	p.commands("CC -c a.c")
	p.check(forbid+" --retries 0 --fault crash,rate=1").has(1, false, "a.c:failed")
	p.check(forbid+" --retries 0 --fault crash,rate=1 --on-failure skip").has(0, false, "a.c:compiled").findings(0)
	p.check(forbid).complete("a.c:compiled").findings(1)
}

func TestBuildSystems(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"cmake": "cmake -G Ninja -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_C_COMPILER_WORKS=1 -DCMAKE_C_ABI_COMPILED=1",
		"meson": `CC="ccache $CC" meson setup build`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, name, "ninja", "ccache")
			p := newProject(t, map[string]string{
				"a.c": "\nint a(void) { return RUN(WORDS); }\n", "b.c": clean, "pch/all.h": "int system(const char *);\n#define RUN(x) system(x)\n",
				"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(p a.c b.c)\n" +
					"target_compile_definitions(p PRIVATE \"WORDS=\\\"it's a \\\\\\\\b\\\"\")\ntarget_precompile_headers(p PRIVATE pch/all.h)\n",
				"meson.build": "project('p', 'c')\nstatic_library('p', 'a.c', 'b.c', c_pch: 'pch/all.h', c_args: '-DWORDS=\"it\\'s a \\\\\\\\b\"')\n",
			})
			p.Env = []string{"CC=" + p.cc, "CCACHE_DISABLE=1"}
			p.Run("sh", "-ec", script).OK()
			checked := p.check(forbid + " -p build").complete("a.c:compiled b.c:compiled").findings(1)
			checked.equals(p.gimbal("run", forbid+" -- ninja -C build"))
			// The build's precompiled header is now out of date.
			p.Write("pch/all.h", "#define RUN(x) 0\n")
			p.check(forbid + " -p build").complete("a.c:compiled b.c:compiled").findings(0)
		})
	}
}
