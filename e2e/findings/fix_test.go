package findings

import (
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

func TestEachFixIsMadeOnce(t *testing.T) {
	t.Parallel()
	const before = "\uFEFFint f(int n) { return fresh(old(n), n / 2) + old(fresh(n, 1)); }\r\n#include \"h.h\"\r\nint g(void) {\r\n\t/* é */ drop(\r\n1);\r\n\treturn h(); }"
	const after = "\uFEFFint f(int n) { return fresh(fresh(n, 0), n / 2) + fresh(fresh(n, 1), 0); }\r\n#include \"h.h\"\r\nint g(void) {\r\n\t/* é */ (void)\r\n0;\r\n\treturn h(); }"
	for _, run := range [][2]string{{"", "$CC -c a.c b.c"}, {",whole=true", "$CC -x c++ -c a.c b.c"}, {"", "$CC -Werror -c a.c b.c"}} {
		p := newProject(t, map[string]string{"a.c": before, "b.c": before, "real.h": "static int h(void) { return old(1); }\n"})
		p.Run("sh", "-c", "ln -s real.h h.h; chmod 750 a.c").OK()
		p.run(run[0]+" --fix", run[1]).Says("fixed 7 findings, in 3 files")
		testenv.Equal(t, "the files", []string{p.Read("a.c"), p.Read("b.c"), p.Read("real.h")}, []string{after, after, "static int h(void) { return fresh(1, 0); }\n"})
		testenv.Equal(t, "the mode and the link", p.Run("stat", "-c", "%A", "a.c", "h.h").Stdout, "-rwxr-x---\nlrwxrwxrwx\n")
		p.finds(p.run(" --fix", "$CC -Werror -c a.c b.c").OK().Says("fixed 0 findings"))
	}
}

func TestEachCallAmongArgumentsIsFixed(t *testing.T) {
	t.Parallel()
	const before = `int f(int n) { return fresh(old(n), old(old(2 /* ) */))) + fresh(sizeof ")", old(
  ')')); }
#ifdef __cplusplus
namespace n { struct S { int drop(int); template <class T> S &self(); ~S(); }; }
int g(n::S *p) { n::S s; return fresh(s.drop(1), p->self<int>().n::S::drop(2)) + ::drop(3); }
#endif
`
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, language := range []string{"c", "c++"} {
			p := newProject(t, map[string]string{"a.c": before})
			p.use(c.CC)
			p.run(" --fix", "$CC -x "+language+" -c a.c").OK()
			testenv.Contains(t, p.Read("a.c"), "fresh(fresh(n, 0), fresh(fresh(2 /* ) */, 0), 0)) + fresh(sizeof \")\", fresh(\n  ')', 0)); }")
			if language == "c++" {
				testenv.Contains(t, p.Read("a.c"), "return fresh((void)\n0, (void)\n0) + (void)\n0; }")
			}
		}
	})
}

func TestADoubtfulFixIsLeft(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ source, build, says string }{
		"overlap":      {"void f(void) { drop(old(1)); }\n", "$CC -c a.c", "its fix overlaps another"},
		"folded":       {"int f(int x) { x = sizeof x ? drop(1) : fresh(1, 2); x += (int)drop(2); x = drop(3) + 0; return(drop(4)); }\n", "$CC -c a.c", "4 findings"},
		"default":      {"int old_too(int n = old(1));\nint f() { return old_too(); }\n", "$CC -x c++ -c a.c", "1 finding"},
		"charset":      {"int f(void) { return fresh(sizeof \"\xe9\xe9\xe9\", 0)+drop(1)+12345; }\n", "$CC -finput-charset=latin1 -c a.c", "1 finding"},
		"precompiled":  {"static int f(void) { return fresh(drop(1), 0); }\n", "$CC -x c-header a.c -o a.c.gch; echo 'int g(void) { return f(); }' >u.c; gcc -include a.c -c u.c", "1 finding"},
		"macro":        {"#define old(n) old(n)\n#define ID(x) x\nvoid f(void) { old(1); ID(drop(2)); }\n", "$CC -c a.c", "2 findings"},
		"other text":   {"void f(void) { (old)(1); }\n", "$CC -c a.c", "1 finding"},
		"suppressed":   {"void f(void) { old(1); } // gimbal:ignore old\n", "$CC -c a.c", "1 suppressed"},
		"preprocessed": {"void f(void) {     drop(1);  drop(2);   }\n", "$CC -save-temps -c a.c", "2 findings"},
		"#line":        {"#line 3\nvoid f(void) { drop(1); }\n// and on this line is no call\n", "$CC -c a.c", "1 finding"},
		"variants":     {"void f(void) { sized(N); }\n", "$CC -DN=1 -c a.c; $CC -DN=2 -c a.c -o b.o", "do not agree"},
		"read-only":    {"void f(void) { old(1); }\n", "chmod a-w a.c; $CC -c a.c", "read-only"},
	} {
		p := newProject(t, map[string]string{"a.c": c.source})
		p.run(" --fix", c.build).OK().Says("fixed 0 findings", c.says)
		testenv.Equal(t, name, p.Read("a.c"), c.source)
	}
}

func TestAFileThatHasChangedIsNotFixed(t *testing.T) {
	t.Parallel()
	const source = "void f(void) { old(1); }\n"
	for _, options := range []string{"", ",whole=true"} {
		p := newProject(t, map[string]string{"a.c": source, "b.c": source})
		p.run(options+" --fix", "$CC -c a.c b.c; echo // later >>a.c").OK().Says("a.c:1:16: the source has changed", "fixed 1 finding,")
		testenv.Equal(t, "the files", p.Read("a.c")+p.Read("b.c"), source+"// later\nvoid f(void) { fresh(1, 0); }\n")
		p.Write("older.c", "void g(void) { old(2); }\n")
		p.run(options+" --fix", "$CC -c a.c; mv older.c a.c").OK().Says("the source has changed", "fixed 0 findings")
	}
}

func TestAReusedUnitIsFixedToo(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"sub/a.c": "void f(void) { old(1); }\n"})
	p.run("", "cd sub; $CC -c a.c").OK()
	p.run(" --fix --tree .", "true").OK().Says("1 reused", "fixed 1 finding")
	testenv.Contains(t, p.Read("sub/a.c"), "fresh(1, 0)")
}

func TestPasstestChecksFixesAgainstAGoldenFile(t *testing.T) {
	t.Parallel()
	for _, options := range []string{"", "whole=true"} {
		config := testenv.Passtest(t, testenv.GCC(t))
		config.Options = options
		r := config.Compile(t, modern(), "testdata/fixed.c")
		r.GoldenFixes("testdata/fixed.golden")
		first := r.Reports[0]
		testenv.Equal(t, "the report", []any{first.Rule, first.CWE, first.Path[0].At.Range().Start.Line, first.At.Range().End}, []any{"old", 477, 3, ir.Pos{File: "testdata/fixed.c", Line: 4, Column: 16}})
	}
	if source, _ := os.ReadFile("testdata/fixed.c"); strings.Contains(string(source), "fresh") {
		t.Error("the source has changed")
	}
}
