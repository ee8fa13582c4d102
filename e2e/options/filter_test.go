package options

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// In tree, each source has one function of its own, and one from the header.
func tree(t *testing.T, name string) project {
	unit := func(function string) string {
		return "#include \"h.h\"\nint " + function + "(int a) { return h(a); }\n"
	}
	return newProject(t, name, map[string]string{
		"include/h.h": "static int h(int a) { return a + 1; }\n", "all": "a b h main",
		"a.c": unit("a"), "arch/boot/b.c": unit("b"), "main.c": "int main(void) { return 0; }\n",
	})
}

const compileTree = "$CC -Iinclude -S a.c; cd arch; $CC -I../include -S boot/b.c"

// counts checks each pass's functions, excluded and changed in report.json.
func (p project) counts(want ...string) {
	p.t.Helper()
	var got []string
	for _, pass := range p.Report().Passes {
		got = append(got, fmt.Sprint(pass.Functions, pass.Excluded, pass.Changed))
		testenv.Equal(p.t, "skipped", pass.Skipped, 0)
	}
	testenv.Equal(p.t, "functions, excluded and changed", strings.Join(got, ", "), strings.Join(want, ", "))
}

func TestFilterMatchesTheSourceOrTheFunctionsFile(t *testing.T) {
	p := tree(t, "rules")
	if err := os.Symlink("arch", p.Join("link")); err != nil {
		t.Fatal(err)
	}
	// The header's function is in two units, and its finding is printed once.
	for filter, want := range map[string][2]string{
		"not-in=arch/boot":              {"h/1 a/1", "2 2 0"},
		"in=**/*.h":                     {"h/1", "2 2 0"},
		"in=link/**,not-in=include":     {"b/1", "1 3 0"},
		"in=a.c+" + p.Join("arch/*/b*"): {"h/1 a/1 b/1", "4 0 0"},
	} {
		p.finds(want[0], "--report report.json --pass ./server,rules=all,"+filter, compileTree)
		p.counts(want[1])
	}
}

func TestEachPassHasItsOwnFilter(t *testing.T) {
	p := tree(t, "")
	p.Write("a.c", "#include \"h.h\"\nint a(int x) { switch (x) { case 1: return 7; case 5: return h(x); case 9: return 2; } return 0; }\n")
	p.run("--report report.json --isolate --pass lower-switch,not-in=a.c --pass lower-switch,not-in=include --pass stats,in=arch "+
		"--pass identity-unit,not-in=include --pass identity-unit --pass arg-alias,in=arch", compileTree).OK()
	p.counts("2 2 0", "2 2 1", "2 2 0", "2 2 0", "4 0 0", "2 2 0")
	testenv.Equal(t, "the functions that stats counted", p.Report().Passes[2].Counters["functions"], 2)

	// No other pass has the bodies sent that lower-switch does not want.
	p.run("--report report.json --only a --pass lower-switch,not-in=include", compileTree).OK()
	p.counts("1 3 1")
}

func TestFilterAtALink(t *testing.T) {
	p := tree(t, "rules")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p, out := project{p.Dir, t}, t.TempDir()
		build := strings.NewReplacer("GCC", c.CC+" -fchecking -flto", "OUT", out).Replace(
			"GCC -c main.c -o OUT/m.o; (cd arch; GCC -I../include -c boot/b.c -o OUT/b.o); GCC -r -flinker-output=nolto-rel OUT/m.o OUT/b.o -o OUT/all")
		p.finds("b/1", "--pass ./server,rules=all,at=late,in=arch/boot/*.c --pass ./server,rules=all,at=late,not-in=arch+include+main.c", build)
	})
}

func TestUnitPassSaysNothingOfWhatIsLeftOut(t *testing.T) {
	p := tree(t, "census")
	p.finds("a", "--report report.json --pass ./server,not-in=include+arch", compileTree)
	p.counts("1 3 0")
	testenv.Equal(t, "the counters", p.Report().Passes[0].Counters, map[string]int64{"seen": 1, "facts": 1})

	p.finds("h a", "--report report.json --only a --pass identity-unit --pass ./server", "$CC -Iinclude -S a.c")
	p.counts("1 1 0", "2 0 0")
}

func TestUnitPassChangesNothingThatIsLeftOut(t *testing.T) {
	p := newProject(t, "careless", map[string]string{
		"caller.h": "int outer(void) { return used(1); }\n",
		"a.c":      "static int used(int a) { return a + 1; }\nstatic int own(int a) { return a + 2; }\n#include \"caller.h\"\nint f(void) { return own(3); }\n",
	})
	p.run("--report report.json --pass specialize,not-in=*.h", "$CC -S a.c").OK()
	p.counts("3 1 2")
	if code := p.Read("a.s"); !strings.Contains(code, "own.specialized") || strings.Contains(code, "used.specialized") {
		t.Errorf("want a clone of own, and none of used:\n%s", code)
	}
	p.finds("used own f", "--pass ./server,not-in=*.h", "$CC -S a.c")
	p.run("--pass ./server,change=true,not-in=*.h", "$CC -S a.c").Fails().Says("it changes 'outer', which in= or not-in= leaves out")
}

func TestOwnOptionWins(t *testing.T) {
	p := tree(t, "own")
	p.finds("a:[feet a/1", "--pass ./server,in=[feet,not-in=include,rules=all", "$CC -Iinclude -S a.c")
}

func TestFilterOfAConfigFileStartsBesideIt(t *testing.T) {
	p := tree(t, "rules")
	p.Write("arch/gimbal.toml", `pass = ["../server,rules=../all,in=boot/**,not-in=../include"]`)
	p.finds("b/1", "--config arch/gimbal.toml", compileTree)
}

func TestCcacheKeepsFiltersApart(t *testing.T) {
	const settings = `pass = ["%sserver,rules=%s,in=*.c"]`
	p := newProject(t, "rules", map[string]string{"a.c": source("f"), "all": "f"})
	p.Write("here.toml", fmt.Sprintf(settings, "./", p.Join("all")))
	p.Write("sub/there.toml", fmt.Sprintf(settings, "../", p.Join("all")))
	p.cached(miss, "f/1", "--config here.toml")
	p.cached(miss, "", "--config sub/there.toml")
	p.cached(hit, "f/1", "--config here.toml")
}

func TestBadFilterIsRefusedBeforeTheBuild(t *testing.T) {
	p := tree(t, "")
	for flags, text := range map[string]string{
		"--pass stats,in=src/[a":       `pass stats, option in: "src/[a" is not a valid glob`,
		"--pass stats,notin=a":         `did you mean "not-in"?`,
		"--pass stats,in=a.c --distcc": "cannot go with distcc's workers",
	} {
		result := p.run(flags, "echo built").Says(text)
		testenv.Equal(t, "the status and output", []any{result.Status, result.Stdout}, []any{2, ""})
	}
}

func TestPathsAreCompleted(t *testing.T) {
	p := tree(t, "")
	p.Gimbal("__completeNoDesc", "run", "--pass", "stats,not-in=a.c+arch/b").OK().Prints("stats,not-in=a.c+arch/boot/\n:")
}
