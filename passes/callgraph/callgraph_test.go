package callgraph_test

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/callgraph"
)

// outline reads the JSON by its documented keys, and gives a line for each thing in it.
func outline(t *testing.T, text string) (lines []string) {
	t.Helper()
	var g struct {
		Version   int
		Complete  bool
		Functions []struct {
			ID, Linkage  string
			Aliases      []string
			AddressTaken bool `json:"address_taken"`
		}
		Calls []struct {
			Caller, Callee, File string
			Line                 int
			Ambiguous            bool
		}
		IndirectCalls []struct{ Caller string } `json:"indirect_calls"`
		Cycles        []struct {
			Functions   []string
			AcrossFiles bool `json:"across_files"`
		}
	}
	if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "testdata/", "")), &g); err != nil || g.Version != 1 {
		t.Fatalf("version %d, %v", g.Version, err)
	}
	for _, f := range g.Functions {
		lines = append(lines, f.Linkage+" "+f.ID+word(f.Aliases != nil, fmt.Sprint(f.Aliases))+word(f.AddressTaken, "taken"))
	}
	for _, c := range g.Calls {
		lines = append(lines, fmt.Sprintf("%s -> %s at %s:%d%s", c.Caller, c.Callee, c.File, c.Line, word(c.Ambiguous, "perhaps")))
	}
	for _, c := range g.IndirectCalls {
		lines = append(lines, c.Caller+" -> *")
	}
	for _, c := range g.Cycles {
		lines = append(lines, fmt.Sprint("cycle ", c.Functions, word(c.AcrossFiles, "across files")))
	}
	if !g.Complete {
		lines = append(lines, "incomplete")
	}
	return lines
}

func word(holds bool, text string) string { return map[bool]string{true: " " + text}[holds] }

func wantOutline(t *testing.T, got []string, want ...string) {
	t.Helper()
	testenv.Equal(t, "the outline", strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func TestAProgramInC(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		got := testenv.Passtest(t, c, "-O1").Run(t, callgraph.Pass, "testdata/a.c", "testdata/b.c")
		wantOutline(t, outline(t, got.Outputs["json"]),
			"external abort taken", "public even", "weak hook", "public hook#2", "public main", "public odd", "public real [other_name]",
			"static a.c:helper", "static a.c:listed taken", "static b.c:helper", "public twice",
			"even -> a.c:helper at a.c:8",
			"main -> even at a.c:12", "main -> hook#2 at a.c:13", "main -> real at a.c:14", "main -> twice at a.c:15",
			"odd -> even at b.c:6", "odd -> b.c:helper at b.c:7",
			"a.c:helper -> odd at a.c:7", "b.c:helper -> b.c:helper at b.c:4",
			"main -> *",
			"cycle [even odd a.c:helper] across files", "cycle [b.c:helper]")
	})
}

func TestAProgramInCXX(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		got := outline(t, testenv.Passtest(t, c, "-O0", "-fno-exceptions").Run(t, callgraph.Pass, "testdata/shape.cc", "testdata/user.cc").Outputs["json"])
		wantOutline(t, got,
			"public _Z4leafd", "public _Z4leafi", "inline _Z6sharedIiET_S0_", "public _ZN5Shape4areaEv taken", "public _ZN5ShapeC2Ei [_ZN5ShapeC1Ei]",
			"public main", "static shape.cc:_ZL6hiddenv", "static user.cc:_ZL6hiddenv",
			"_Z6sharedIiET_S0_ -> _Z4leafi at shape.h:8",
			"_ZN5Shape4areaEv -> shape.cc:_ZL6hiddenv at shape.cc:6", "_ZN5ShapeC2Ei -> _Z6sharedIiET_S0_ at shape.cc:5",
			"main -> _ZN5ShapeC2Ei at user.cc:4", "main -> user.cc:_ZL6hiddenv at user.cc:5",
			"user.cc:_ZL6hiddenv -> _Z6sharedIiET_S0_ at user.cc:2",
			"main -> *")
	})
}

func TestProgramsOfOneBuildStayApart(t *testing.T) {
	cc := testenv.GCC(t).CC
	dir := testenv.NewDir(t, map[string]string{
		"lib.c": "void each(void);\nstatic void own(void) { each(); }\nvoid lib(void) { own(); }\n",
		"one.c": "void lib(void);\nvoid each(void) {}\nint main(void) { lib(); each(); }\n",
		"two.c": "void each(void) {}\nint main(void) { each(); }\n", "bad.c": "}",
	})
	dir.Gimbal("run", "--pass", "callgraph", "--", "sh", "-c", "$0 -S lib.c -o again.s && $0 -S two.c lib.c one.c bad.c", cc).Fails().Says("incomplete")
	wantOutline(t, outline(t, dir.Read("callgraph.json")),
		"public each", "public each#2", "public lib", "static lib.c:own", "static lib.c:own#2", "public main", "public main#2",
		"lib -> lib.c:own at lib.c:3", "lib -> lib.c:own#2 at lib.c:3",
		"lib.c:own -> each at lib.c:2 perhaps", "lib.c:own -> each#2 at lib.c:2 perhaps",
		"lib.c:own#2 -> each at lib.c:2 perhaps", "lib.c:own#2 -> each#2 at lib.c:2 perhaps",
		"main -> lib at one.c:3", "main -> each at one.c:3", "main#2 -> each#2 at two.c:2", "incomplete")
}

func TestTheSameBytesHoweverItIsBuilt(t *testing.T) {
	const units = 12
	files := map[string]string{
		"Makefile": "all: $(patsubst %.c,%.s,$(wildcard *.c))\n%.s: %.c\n\t@" + testenv.GCC(t).CC + " -fchecking $(F) -S $<\n",
	}
	for n := range units {
		files[fmt.Sprintf("u%02d.c", n)] = fmt.Sprintf("void f%02d(void);\nstatic void own(void) { f%02[1]d(); }\nvoid f%02d(void) { own(); }\n", (n+1)%units, n)
	}
	dir := testenv.NewDir(t, files)
	var first string
	for _, args := range []string{
		"-- make -j1", "--isolate -- make -j16 F=-g", "-- make -j16 F=-flto",
		"--seed 3 --retries 9 --timeout 500ms --fault crash,rate=0.2 --fault duplicate,rate=0.3 --fault drop,rate=0.1 -- make -j16",
	} {
		dir.Gimbal(strings.Fields("run --pass callgraph "+args+" -B")...).OK().
			Says("u00.c:2:25: warning: recursion across files: own reaches itself in 24 calls [callgraph]\n  u00.c:2:25: own calls f01\n  u01.c:3:18: f01 calls own\n",
				"\n  u00.c:3:18: f00 calls own\n")
		got := dir.Read("callgraph.json") + dir.Read("callgraph.dot")
		if first == "" {
			first = got
		} else if got != first {
			t.Errorf("with %s the graph differs:\n%s", args, got)
		}
		_ = os.Remove(dir.Join("callgraph.json"))
	}
	dir.Gimbal("run", "--pass", "callgraph,json=,recursion=error", "--", "make", "-B").Fails().Says("error: recursion across files")
	if _, err := os.Stat(dir.Join("callgraph.json")); err == nil {
		t.Error("json= has written a file")
	}
}

func TestNamesStayTextInGraphviz(t *testing.T) {
	testenv.Need(t, "dot")
	const file = `x"];y->{&amp;<b>\N.cc`
	dir := testenv.NewDir(t, map[string]string{
		file: "int größe(int (*f)());\nint operator\"\"_q(unsigned long long) { return größe(0); }\nint " + strings.Repeat("n", 20_000) + "(int (*f)()) { return f(); }\n",
	})
	dir.Gimbal("run", "--pass", "callgraph", "--", testenv.GCC(t).CXX, "-S", file).OK()
	svg := dir.Run("dot", "-Tsvg", "callgraph.dot").OK().Quiet().Stdout
	if nodes := strings.Count(svg, `class="node"`); nodes != 4 {
		t.Errorf("got %d nodes, want 4", nodes)
	}
	for _, label := range []string{file, `operator""_q`, "größe"} {
		if !strings.Contains(html.UnescapeString(svg), ">"+label+"<") {
			t.Errorf("no label %s in\n%s", label, dir.Read("callgraph.dot"))
		}
	}
}

func TestAHeadersStaticFunctionIsOneUnlessItsCallsDiffer(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{
		"h.h": "void a(void), b(void), c(void);\nstatic inline void same(void) { c(); }\nstatic inline void next(void) { NEXT(); }\n",
		"a.c": "#define NEXT b\n#include \"h.h\"\nvoid a(void) { same(); next(); }\n",
		"b.c": "#define NEXT c\n#include \"./h.h\"\nvoid b(void) { same(); next(); }\n",
	})
	dir.Gimbal("run", "--pass", "callgraph,recursion=error", "--", testenv.GCC(t).CC, "-O2", "-c", "a.c", "b.c").OK()
	wantOutline(t, outline(t, dir.Read("callgraph.json")),
		"public a", "static a.c:next", "static a.c:same", "public b", "static b.c:next", "external c",
		"a -> a.c:same at a.c:3", "a -> a.c:next at a.c:3", "a.c:next -> b at h.h:3", "a.c:same -> c at h.h:2",
		"b -> a.c:same at b.c:3", "b -> b.c:next at b.c:3", "b.c:next -> c at h.h:3")
}

func TestSystemHeadersAreLeftOutOnRequest(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		config := testenv.Passtest(t, c, "-isystem", "testdata/system")
		config.Options = "system=false,root=main"
		got := config.Compile(t, callgraph.Pass, "testdata/system.cc")
		wantOutline(t, outline(t, got.Outputs["json"]),
			"public _Z4bodyv", "public _Z5visiti", "external _Z7outsidev", "public main",
			"_Z4bodyv -> _Z5visiti at system.cc:7", "_Z5visiti -> _Z7outsidev at system.cc:4", "main -> _Z4bodyv at system.cc:10")
		testenv.Contains(t, got.Outputs["json"], `"via":"each"`)
	})
}

func TestARootThatMatchesNothingFailsTheRun(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{"a.c": "int main(void) {}\n", "callgraph.json": "earlier"})
	dir.Gimbal("run", "--pass", "callgraph,root=mian", "--", testenv.GCC(t).CC, "-c", "a.c").Fails().
		Says("gimbal: error: root=mian matches no function in the graph; the nearest name is main [callgraph]")
	testenv.Equal(t, "the file", dir.Read("callgraph.json"), "earlier")
}
