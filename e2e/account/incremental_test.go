package account

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	partial = "the results cover only what this run compiled or linked"
	// recorded has a build wait until gimbal has looked at its first object.
	recorded = `until [ -s "$(ls "$GIMBAL_CACHE"/records/*/*.index 2>/dev/null | head -1)" ]; do sleep 0.01; done; `
)

func TestATreeGivesTheCleanBuildsResults(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t)
		p.use(c.CC)
		p.Write("b.c", "int main(void);\nint b(void) { return main(); }\n")
		const flags = "--tree . " + forbid + " --pass stats --pass callgraph"
		clean := p.run(flags, "make").complete(allCompiled)
		clean.Says("gimbal: 3 units (3 compiled, 0 reused), 2 findings, 0 functions changed\n")
		graph := p.Take("callgraph.*")
		for script, units := range map[string]string{"make": allReused, "rm b.o; make": "a.c:reused b.c:compiled main.c:reused"} {
			again := p.run(flags, script).complete(units)
			again.Says(finding, "recursion across files")
			testenv.Equal(t, "sums", []any{again.Units, again.Functions, again.Passes[:2], *again.Passes[2].WholeBuild},
				[]any{3, clean.Functions, clean.Passes[:2], *clean.Passes[2].WholeBuild})
			testenv.Equal(t, "SARIF", again.sarif, clean.sarif)
			testenv.Equal(t, "graph", p.Take("callgraph.*"), graph)
			testenv.Equal(t, "told to be partial", strings.Contains(again.Stderr, partial), false)
		}
	})
}

func TestWithoutATree(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.run(forbid, "make lib.a").complete("a.c:compiled b.c:compiled").Says(partial)
	p.run(forbid, "make").complete("a.c:reused b.c:reused main.c:compiled").findings(1).Says(finding, partial)
	p.run(forbid, "make").incomplete("").Says("no compiler was hooked")
	testenv.Equal(t, "a clean build's last words", p.run("--pass lower-switch", "make -sB").Stderr, "gimbal: 3 units (3 compiled, 0 reused), 0 findings, 0 functions changed\n")
	testenv.Equal(t, "with --quiet", p.run("--quiet --pass lower-switch", "make -sB b.o").Stderr, "")
}

func TestProbesDropOut(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Write("probe.c", "int probe(void) { return 1; }\n")
	p.Write("wrong.c", "}\n")
	const probes = `$CC -c -x c /dev/null -o /dev/null; echo '}' | $CC -c -x c - -o x.o 2>/dev/null || true
		$CC -c probe.c; rm probe.o; $CC -c wrong.c 2>/dev/null || true
		cp a.c conftest.c; echo 'int main(void) { return 0; }' >>conftest.c; $CC conftest.c -o conftest 2>/dev/null; rm conftest*
		`
	p.run("--strict --tree . --pass callgraph", probes).complete("").Says("only probes")
	o := p.run(forbid+" --pass callgraph", probes+"make").complete(allCompiled).findings(1)
	testenv.Equal(t, "probes", describe(o.Probes), "/dev/null:compiled <stdin>:failed conftest.c:compiled probe.c:compiled wrong.c:failed")
	testenv.Equal(t, "whole build", o.Passes[1].WholeBuild.Result, "complete")
	p.run(forbid, probes+"make").incomplete("").Says("forbid-calls did not run")

	p.run(forbid, "$CC -c a.c -o /dev/null; $CC -c b.c").complete("b.c:compiled").findings(0).Says("leave out their errors and findings:\n    a.c")

	p.run(forbid, "$CC -c wrong.c 2>log || $CC -c b.c").complete("b.c:compiled")

	// These are not probes, since the build does not hide their errors.
	p.run(forbid, "$CC -c wrong.c 2>&1 | cat; $CC -c b.c").incomplete("b.c:compiled wrong.c:failed").Says("did not compile, and the build went on:\n    wrong.c")
	p.run(forbid, "exec 2>log; $CC -c wrong.c || $CC -c b.c").incomplete("b.c:compiled wrong.c:failed")
	p.run(forbid, "$CC -Werror -c a.c || true").incomplete("a.c:failed").findings(1)
}

func TestARecordHoldsOnlyForItsSources(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const flags = "--tree . " + forbid
	p.Write("b.h", "\n")
	p.Write("b.c", "#include \"b.h\"\n"+p.Read("b.c"))
	p.run(flags, "make").complete(allCompiled)

	// The object's bytes stay the same, but the finding has moved.
	before := p.Read("a.o")
	p.sh(`sed -i '1i // more' a.c; make`)
	testenv.Equal(t, "the same object", p.Read("a.o") == before, true)
	o := p.run(flags, "make").findings(0)
	o.has(false, ":unseen/linked a.c:unseen/earlier a.c:unseen/earlier b.c:reused main.c:reused")
	p.run(flags, "rm a.o; make").complete("a.c:compiled b.c:reused main.c:reused").Says("a.c:3:22: warning")

	// Other flags could have given those bytes too.
	p.sh("$CC -DX -c a.c; sleep 0.02")
	p.run(flags, "true").Says("a.o (from a.c)")
	p.run(flags, "rm a.o; make").OK()

	// The Makefile does not know of the header.
	p.Write("b.h", "// more\n")
	p.run(flags, "make").Says("b.o (b.h has changed")
	p.Write("b.h", "\n")
	p.run(flags, "make").complete(allReused)

	p.run(flags, "touch forced.h; $CC -include forced.h -c b.c; make").complete("a.c:reused b.c:compiled main.c:reused")
	p.run(flags, "echo >forced.h").Says("b.o (forced.h has changed")
	p.run(flags, "rm b.o; make").OK()

	p.run(flags, "cp b.c old.c; $CC -c old.c").complete("a.c:reused b.c:reused main.c:reused old.c:compiled")
	p.run(flags, "rm old.c").complete(allReused).Says("objects whose sources are gone:\n    old.o")
	p.run(flags, "rm old.o; cp b.c made.c; $CC -c made.c; rm made.c").OK()
	p.run(flags, "true").complete("a.c:reused b.c:reused made.c:reused main.c:reused")
}

func TestGeneratedSources(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const flags = "--tree . " + forbid
	p.run(flags, "cp a.c made.c; $CC -c made.c -o x.o; "+recorded+"cp b.c made.c; $CC -c made.c -o y.o").OK()
	p.run(flags, "true").complete("made.c:reused made.c:reused").findings(1)

	// A run that is killed has not noted that it removed the source.
	p.sh("rm *.o")
	p.loseCache()
	p.Gimbal(append(strings.Fields("run "+forbid+" -- sh -ec"), "$CC -c made.c; "+recorded+`rm made.c; kill -9 $PPID; rm -r "$GIMBAL_RUN"`)...).Fails()
	p.run(flags, "true").incomplete("made.c:unseen/stale")
}

func TestEqualBytesFromAnotherSourceAreUnseen(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Write("one/a.c", p.Read("a.c"))
	p.Write("two/a.c", "\n"+p.Read("a.c"))
	o := p.run("--tree . "+forbid, "cd one; $CC -c a.c; cd ../two; env -i PATH=/usr/bin $CC -c a.c; ar rc lib.a a.o")
	o.incomplete("a.c:unseen/unhooked a.c:unseen/unhooked one/a.c:compiled").Says("two/a.o (from a.c)", "two/lib.a(a.o)")
	testenv.Equal(t, "the same object", p.Read("one/a.o") == p.Read("two/a.o"), true)
}

func TestEqualMembersOfAnArchiveAreTwoUnits(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, dir := range []string{"one", "two"} {
		p.Write(dir+"/x.c", "__attribute__((used)) static int x(void) { return 1; }\n")
	}
	p.run(forbid, "$CC -c one/x.c -o one/x.o; $CC -c two/x.c -o two/x.o; ar qc x.a one/x.o two/x.o").OK()
	p.run(forbid, "ld -r --whole-archive x.a -o both.o").complete("one/x.c:reused two/x.c:reused")
}

func TestWhatABuildDoesToItsObjects(t *testing.T) {
	t.Parallel()
	const others = "$CC -c b.c main.c; "
	for name, script := range map[string]string{
		"moved":                     "mkdir -p .libs; $CC -c a.c; mv a.o .libs/moved.o",
		"moved by the same process": `$CC -c a.c -o tmp.o; exec mv tmp.o a.o`,
		"rewritten in place":        "$CC -g -c a.c; objcopy -g a.o tmp; cat tmp >a.o; rm tmp",
		"with its symbols renamed":  "$CC -c a.c; objcopy --redefine-sym system=other a.o",
		"linked, and then moved":    "$CC -c a.c; $CC main.o a.o b.o -s -o tmp; mv tmp program",
		"rewritten into another":    "$CC -g -c a.c -o tmp.o; objcopy -g tmp.o a.o; rm tmp.o",
		"archived and removed":      "$CC -c a.c; ar rc lib.a a.o; rm a.o",
		"in a thin archive":         "$CC -c a.c; ar rcT lib.a a.o; $CC main.o b.o lib.a",
		"joined":                    "$CC -c a.c; ld -r a.o b.o -o both.o; rm a.o; $CC main.o both.o",
		"joined without gimbal":     "$CC -c a.c; /usr/bin/ld -r a.o b.o -o both.o; $CC main.o both.o",
		"linked without gimbal":     "$CC -c a.c; env -i PATH=/usr/bin $CC main.o a.o b.o",
		"linked and removed":        "$CC -c a.c; $CC main.o a.o b.o; rm *.o",
		"linked in the same step":   "$CC a.c main.o b.o -o tmp; mv tmp program; strip program",
		"in a shared library":       "$CC -shared -fPIC a.c -o liba.so.1; ln -s liba.so.1 liba.so; $CC main.o b.o -L. -la",
		"by way of assembly":        "$CC -S a.c; $CC -c a.s; $CC main.o a.o b.o",
		"piped to the assembler":    "$CC -S a.c -o - | as -o a.o; $CC main.o a.o b.o",
		"piped to a late assembler": "$CC -S a.c -o - | (sleep 0.3; as -o a.o); $CC main.o a.o b.o",
		"with saved temporaries":    "$CC -save-temps -c a.c; $CC main.o a.o b.o",
		"beside assembly":           "$CC -pipe -c a.c; echo '.section .note.GNU-stack' >x.s; $CC -c x.s; $CC main.o a.o b.o x.o",
		"compiled twice over":       "$CC -c a.c; $CC -fcompare-debug -c a.c",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.run(forbid, others+script).complete(allCompiled).findings(1)
			p.run("--tree . "+forbid, "true").complete(allReused).findings(1)
		})
	}
}

func TestACopyCountsOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const flags = "--tree . " + forbid
	p.run(flags, "make; cp a.o copy.o; objcopy -R .comment b.o bare.o; strip program -o stripped").complete(allCompiled).findings(1)
	p.run(flags, "true").complete(allReused).findings(1)
	// One that no run has seen being made could as well be from a compile of its own.
	p.sh("cp a.o other.o; sleep 0.02")
	p.run(flags, "true").incomplete("a.c:reused a.c:unseen/earlier b.c:reused main.c:reused")
}

func TestAnOlderProgramAddsNoUnit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const flags = "--tree . " + forbid
	p.Write("b.c", "int system(const char *);\nint b(void) {\n#ifdef X\nsystem(\"\");\n#endif\nreturn 0; }\n")
	p.run(flags, "make CFLAGS=-DX; mkdir installed; cp program lib.a installed").complete(allCompiled).findings(2)
	p.run(flags, "make -B").incomplete("a.c:compiled b.c:compiled b.c:unseen/stale main.c:compiled").findings(1).
		Says("installed/lib.a(b.o) (b.o has changed")
	p.run(flags, "rm -r installed").complete(allReused).findings(1)

	// An LTO object differs each time.
	p.run(flags, "make -B CFLAGS=-flto").OK()
	p.run(flags, "make -B CFLAGS=-flto a.o").complete("a.c:compiled b.c:reused main.c:reused").findings(1)
	p.run(flags, "make -B").OK()

	// A build may use one name for two objects, which only a run that makes both can know.
	const variant = "$CC -DX -c b.c; $CC main.o a.o b.o -o variant; "
	p.run(flags, variant).Says("program (b.o has changed")
	p.run(flags, variant+"rm b.o; make").complete("a.c:reused b.c:compiled b.c:compiled main.c:reused").findings(2)
	p.run(flags, "true").complete("a.c:reused b.c:reused b.c:reused main.c:reused").findings(2)
	p.run(flags, variant).complete("a.c:reused b.c:compiled b.c:reused main.c:reused").findings(2)
}

func TestWhatOnlyLooksLikeAKnownObjectIsUnseen(t *testing.T) {
	t.Parallel()
	const plain = "env -i PATH=/usr/bin $CC"
	for name, script := range map[string]string{
		"a program with more code": "make; echo 'int more(void) { return 1; }' >two/b.c; cat b.c >>two/b.c; " + plain + " main.o a.o two/b.c -o program",
		"a program with LTO code":  "make; " + plain + " -flto main.o b.o two/a.c -o program",
		"after a probe to stdout":  "$CC -S a.c -o - >/dev/null; " + plain + " -c two/a.c -o two/a.o",
		"beside assembly":          "$CC -S a.c; " + plain + " -c two/a.c -o two/a.o",
		"stripped of its origin":   plain + " -c a.c; strip -g -R .comment a.o",
		"linked, and all removed":  "$CC -c b.c main.c; " + plain + " -c a.c; $CC main.o a.o b.o; rm a.o a.out",
		"copied over an object":    plain + " -c two/a.c -o other; $CC -c a.c; " + recorded + "cat other >a.o; rm other",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.Write("two/a.c", strings.NewReplacer("system", "atoi", "true", "1234").Replace(p.Read("a.c")))
			if o := p.run("--tree . "+forbid, script); o.Complete || o.Count("unseen") != 1 {
				t.Errorf("got %s\n%s", describe(o.UnitList), o.Stderr)
			}
		})
	}
}

func TestATreeThatIsRestoredKeepsItsRecords(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.run(forbid, "make").OK()
	p.run("--tree . "+forbid, "touch a.o").complete(allReused)
	p.sh("tar cf - *.o lib.a program >saved; make clean; tar xf saved")
	p.run("--tree . "+forbid, "true").complete(allReused)
	p.run("--tree nowhere --tree sub "+forbid, "mkdir -p sub nowhere; $CC -c b.c").Says("these lie outside --tree", "b.o")
}

func TestBadTrees(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Gimbal("run", "--tree", "a.c", "--", "true").Fails().Says("it must be a directory")
	p.run("--tree nowhere "+forbid, "$CC -c b.c").incomplete("b.c:compiled").Says("--tree nowhere cannot be read")
	p.run("--tree . "+forbid, "ar rc lib.a b.o; truncate -s -100 lib.a; mkfifo pipe.o").incomplete("b.c:reused").Says("lib.a is damaged")
	p.run("--tree . "+forbid, "rm lib.a; truncate -s 100 b.o").incomplete(":unseen/unhooked").Says("b.o")

	p.Write("conf/gimbal.toml", "tree = [\"../out\"]\nprebuilt = [\"../out/*.a\"]\nquiet = true\nstrict = true\n")
	p.sh("mkdir out; $CC -c main.c; ar rc out/main.a main.o")
	p.run(forbid, "$CC -c b.c -o out/b.o").OK()
	p.run("--config conf/gimbal.toml "+forbid, "true").complete("b.c:reused").Quiet()
	p.Gimbal("serve", "--tree", ".", "--pass", "stats").Fails().Says("need 'gimbal run'")
}
