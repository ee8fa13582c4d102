package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const oneCall = "int f(int n) {\n  return /* é */ old(n +\n    1);\n}\n"

func TestGCCPrintsThePathAndTheFix(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t, map[string]string{"a.c": "int f(int n) {\n  return old(n + 1);\n}\n"})
		p.use(c.CC)
		for _, language := range []string{"c", "c++"} {
			r := p.run("", "$CC -x "+language+" -c a.c -fdiagnostics-parseable-fixits").OK()
			testenv.Matches(t, r.Stderr, `(?s)a.c:2:1[03]: warning: old is obsolete \[CWE-477\] \[modern/old\]\n.*`+
				`a.c:1:5: note: \(1\) entering f\n +1 \| int f.*a.c:2:10: note: \(2\) calling <old>\n.* \^~{9}\n.*`+
				`api.h:1:5: note: declared here.*a.c:2:10: note: fix: use fresh.* fresh.*, 0\)\n`+
				`fix-it:"a.c":\{2:10-2:13\}:"fresh"\nfix-it:"a.c":\{2:19-2:20\}:", 0\)"`)
			p.finds(r, "a.c:2 warning")
		}
		with := p.Read("a.o")
		p.Run("sh", "-c", "$CC -x c++ -c a.c").OK()
		testenv.Equal(t, "the object is plain GCC's", with == p.Read("a.o"), true)
	})
}

func TestSarifHasAllOfAFinding(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": oneCall})
	p.run("", "$CC -c a.c").OK()
	ofUnit, r := p.Read("out.sarif"), p.results()[0]
	testenv.Equal(t, "the result", fmt.Sprint(r.RuleID, r.Locations, r.CodeFlows, r.RelatedLocations, r.Fixes),
		"modern/old[a.c:2:18-3:7 ] [{[{[{a.c:1:5-1:6 entering f} {a.c:2:18-3:7 calling <old>}]}]}] [api.h:1:5-1:8 declared here] [{[{[{{18 21} {fresh}} {{6 7} {, 0)}}]}]}]")
	testenv.Contains(t, ofUnit, `"$schema"`, `"help": {`, `Call fresh {{instead}}.`, `"external/cwe/cwe-477"`)
	// Stored baselines hold these.
	testenv.Equal(t, "the fingerprints", fmt.Sprint(r.PartialFingerprints),
		"map[gimbalContext/v1:e19a3e6bd231b4a gimbalFinding/v1:5ae4b4dd5a244f95:1 primaryLocationLineHash:98530430054aa43a:1]")

	whole := p.run(",whole=true", "$CC -c a.c").OK()
	testenv.Equal(t, "the log of a whole-build step", p.Read("out.sarif"), ofUnit)
	whole.Says("a.c:2:19: warning: old is obsolete [CWE-477] [modern/old]\n    2 |   return /* é */ old(n +\n      |                  ^~~~~~~\n",
		"a.c:1:5: note: (1) entering f", "api.h:1:5: note: declared here", "a.c:2:19: note: fix: use fresh", "      |                  fresh\n")
}

func TestAPlaceThatIsNoneCannotHurtTheCompiler(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t, map[string]string{"a.c": "void f(void) { stray(); }\n\n", "b.c": "void f(void) { unruly(); }\n"})
		p.use(c.CC)
		p.Run("mkfifo", "pipe").OK()
		for _, file := range []string{"a.c", "api.h", "missing.c", "pipe", "."} {
			r := p.run(",file="+file+" --html out.html", "$CC -c a.c").OK()
			testenv.Equal(t, "findings in "+file, strings.Count(r.Stderr, "warning: 100%s stray"), 4)
			testenv.Equal(t, "a line is padded to its column", len(r.Stderr) > 4000, false)
		}
		p.run("", "$CC -c b.c").Fails().Says(`invalid finding: the pass declares no rule "odl"`, "old")
	})
}

func headerProject(t *testing.T) *project {
	t.Parallel()
	files := map[string]string{"inc/h.h": "static inline int h(void) { return old(0); }\n", "Makefile": "all: a.o b.o c.o\n%.o: %.c\n\t$(CC) -Iinc $(MORE) -c $<\n"}
	for _, name := range []string{"a", "b", "c"} {
		files[name+".c"] = "#include <h.h>\nint " + name + "(void) { return h(); }\n"
	}
	files["c.c"] += "int own(void) { return old(1); }\n"
	return newProject(t, files)
}

func TestAFindingInAHeaderIsOneEverywhere(t *testing.T) {
	p := headerProject(t)
	both := []string{"h.h:1 warning", "c.c:3 warning"}
	p.finds(p.run(" --tree .", "make -j3").OK(), both...)
	p.finds(p.run(" --tree .", "make").OK(), both...)
	p.finds(p.run(" --tree .", "rm b.o; make").OK(), both...)
	p.finds(p.run("", "cd inc; $CC -I. -c ../a.c; cd ..; $CC -Iinc/../inc -c b.c; $CC -I$PWD/inc -c c.c").OK(), both...)
	p.Take("inc/a.o")
	// What a probe or a silenced compiler would have printed is still shown.
	p.finds(p.run("", "cp a.c conftest.c; $CC -Iinc -c conftest.c 2>log; rm conftest.*; $CC -Iinc -c b.c").OK(), "h.h:1 warning")
	p.finds(p.run("", "$CC -Iinc -c a.c 2>/dev/null; $CC -w -Iinc -c b.c; $CC -Iinc -c c.c").OK(), both...)

	p.run("", "rm *.o; make -k -j3 MORE=-Werror").Fails()
	testenv.Equal(t, "the objects despite -Werror", len(p.Files("*.o")), 0)
	testenv.Equal(t, "findings", p.Report().Passes[0].Findings, 2)
	testenv.Equal(t, "their level", p.results()[0].Level, "error")
	p.finds(p.run("", "$CC -Iinc -c a.c; $CC -Iinc -x c++ -c b.c").OK(), "h.h:1 warning")
	// The build has ignored one compile's error, but the reused unit has it too.
	p.run(" --tree . --severity old=error", "rm b.o; $CC -Iinc -c b.c || true").Fails()
}

func TestASystemHeaderHidesAFindingEverywhere(t *testing.T) {
	p := headerProject(t)
	r := p.run("", "make MORE='-isystem inc'").OK().Says("1 finding (besides 1 in system headers)")
	p.finds(r, "c.c:3 warning")
	p.finds(p.run("", "make -B MORE='-isystem inc -Wsystem-headers'").OK(), "c.c:3 warning", "h.h:1 warning")
	p.finds(p.run("", "make -B a.o MORE='-isystem inc -Werror -save-temps'").OK())
	p.Write("inc/h.h", "#pragma GCC system_header\n"+p.Read("inc/h.h"))
	p.finds(p.run("", "make -B").OK(), "c.c:3 warning")
	// Neither a pragma below it nor a system macro at the file's end hides one.
	p.Write("inc/h.h", "#include <stdio.h>\nstatic inline int h(void) { return old(0); }\n#pragma GCC system_header\nstatic int i(void) { return old(1); }\n")
	p.Write("a.c", "#include <h.h>\nint a(void) { return h() + i() + old(2); }\n__BEGIN_DECLS\n__END_DECLS\n")
	p.finds(p.run("", "make -B a.o").OK(), "h.h:2 warning", "a.c:2 warning")
	p.run("", "make -B a.o MORE='-x c++ -save-temps'").OK().Says("h.h:2:", "a.c:2:")
}

func TestCcacheRepeatsNoFindingTwiceAndNoneThatIsExcused(t *testing.T) {
	p := headerProject(t)
	testenv.Need(t, "ccache")
	p.use("ccache " + testenv.GCC(t).CC)
	p.Run("sh", "-c", "touch -d yesterday *.c *.h inc/*").OK()
	for _, state := range []string{"3 compiled", "3 reused"} {
		p.finds(p.run("", "make -B -j3").OK().Says(state), "h.h:1 warning", "c.c:3 warning")
	}
	p.Write("base.sarif", p.Read("out.sarif"))
	p.finds(p.run("", "make -B b.o").OK().Says("1 reused"), "h.h:1 warning")
	p.finds(p.run(" --baseline base.sarif", "make -B MORE=-Werror").OK())
	p.finds(p.run(" --baseline base.sarif", "make -B").OK())
	p.finds(p.run(" --severity old=error", "make -B").Fails().Says("3 reused"), "h.h:1 error", "c.c:3 error")
}

func TestNamesAreRelativeThroughLinks(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"real/a.c": oneCall, "elsewhere/b.c": oneCall, "far/c.c": oneCall, "real/deep/keep": ""})
	p.Run("sh", "-c", "ln -s real link; ln -s ../elsewhere real/src; ln -s ../../far real/deep/src").OK()
	p.Env = append(p.Env, "GIMBAL="+testenv.Binary(t), "PASS="+testenv.Self(t))
	p.Run("sh", "-c", `cd link && $GIMBAL run --pass $PASS --sarif ../out.sarif -- sh -c '
		$CC -c $PWD/a.c; $CC -c $(pwd -P)/a.c -o again.o; $CC -c $PWD/deep/src/c.c; cd -P src; $CC -c b.c'`).OK()
	var names []string
	for _, r := range p.results() {
		names = append(names, r.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	}
	testenv.Equal(t, "the files", names, []string{"a.c", "deep/src/c.c", "src/b.c"})
}

func TestThePageHasSourceAndPathsAsText(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"<i>.c": "int f(int n) {\n  return old(n<1); // </pre><script>\n}\nint g(void) { return old(2); } // gimbal:ignore old <b>why\n"})
	p.run(" --html out.html", "$CC -c ./*.c").OK()
	page := p.Read("out.html")
	testenv.Contains(t, page, "<mark>old(n&lt;1)</mark>", "&lt;/pre&gt;&lt;script&gt;", "&lt;i&gt;.c:2:10", "calling &lt;old&gt;", "  return fresh(n&lt;1, 0);", "&lt;b&gt;why")
	for _, unwanted := range []string{"<script", "<i>", "incomplete:", "src=", "http"} {
		testenv.Equal(t, "the page has "+unwanted, strings.Contains(page, unwanted), false)
	}
	p.run(" --html out.html", "$CC -c ./*.c; false").Fails()
	testenv.Contains(t, p.Read("out.html"), "These results are incomplete")
}
