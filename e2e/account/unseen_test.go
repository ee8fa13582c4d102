package account

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestACompilerThatGetsPastTheHooksIsNamed(t *testing.T) {
	t.Parallel()
	for name, compile := range map[string]string{
		"env -i in a sub-make":   "env -i PATH=/usr/bin make -f inner.mk CC=\"$CC\"",
		"env -i in an .mk file":  "make -f outer.mk",
		"env -i in build.ninja":  "ninja",
		"-B":                     "$CC -B/usr/lib/gcc/ -c a.c",
		"-B in a response file":  "echo -B/usr/lib/gcc/ >flags; $CC @flags -c a.c",
		"--prefix":               "$CC --prefix=/usr/lib/gcc/ -c a.c",
		"-no-canonical-prefixes": "/bin/gcc -no-canonical-prefixes -c a.c",
		"COMPILER_PATH":          "COMPILER_PATH=/usr/bin $CC -c a.c",
		"GCC_EXEC_PREFIX":        "GCC_EXEC_PREFIX=/usr/lib/gcc/ $CC -c a.c",
		"Clang":                  "/usr/bin/clang -c a.c",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "ninja", "/usr/bin/clang", "/bin/gcc")
			p := newProject(t)
			p.Write("inner.mk", "a.o:\n\t$(CC) -c a.c\n")
			p.Write("outer.mk", "override CC := env -i PATH=/usr/bin $(CC)\ninclude inner.mk\n")
			p.Write("build.ninja", "rule cc\n  command = env -i PATH=/usr/bin $$CC -c $in\nbuild a.o: cc a.c\n")
			units := "a.c:unseen/unhooked b.c:compiled main.c:compiled"
			if name == "Clang" {
				units = strings.Replace(units, "unhooked", "clang", 1)
			}
			o := p.run("--pass callgraph", compile+"; make").incomplete(units)
			o.OK().Says("the passes have not seen 1 file:\n    lib.a(a.o) (from a.c)\n  likely cause: ", "\n  remedy: ", "incomplete: it has not seen 1 unit")
			testenv.Equal(t, "whole build", o.Passes[0].WholeBuild.Result, "incomplete")

			// Only --strict knows of a compile that leaves no object.
			o = p.run("--strict "+forbid, "rm a.o; "+compile+"; rm a.o; $CC -c b.c")
			o.incomplete(strings.TrimSuffix(units, " main.c:compiled")).Says("a.o (from a.c): ")
			testenv.Equal(t, "status", o.Status, 1)
		})
	}
}

func TestStrictPassesAHookedBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.run("--strict --tree . "+forbid+",at=late", "make CFLAGS=-flto").complete(allCompiled).findings(1)
	o := p.run("--strict "+forbid, "$CC main.o lib.a").incomplete("a.c:unseen/earlier b.c:unseen/earlier main.c:unseen/earlier")
	testenv.Equal(t, "the status with objects from other passes", o.Status, 1)
	testenv.Equal(t, "the build's own status", p.run("--strict "+forbid, "exit 7").Status, 7)
}

func TestEachLinkerTellsWhichMembersItTakes(t *testing.T) {
	t.Parallel()
	cc := testenv.GCC(t).CC
	for name, link := range map[string]string{
		"bfd":             "$CC main.o lib.a",
		"gold":            "$CC -fuse-ld=gold main.o -L. -l:lib.a",
		"with a map":      "$CC main.o lib.a -Wl,-M >/dev/null",
		"with --verbose":  "$CC main.o lib.a -Wl,--verbose >/dev/null",
		"ld itself":       "ld -r main.o lib.a -o all.o",
		"ld behind -B":    "$CC -B/usr/lib/gcc/ main.o lib.a",
		"a response file": "echo main.o lib.a -o \\\"a b\\\" >args; $CC @args",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.use(cc)
			p.sh("echo 'int unused;' >unused.c; $CC -c a.c unused.c")
			o := p.run(forbid, "$CC -c b.c main.c; ar rc lib.a a.o b.o unused.o; "+link)
			o.incomplete("a.c:unseen/unhooked b.c:compiled main.c:compiled")
			testenv.Equal(t, "what the linker printed", o.Stdout, "")
		})
	}
}

func TestALinkIsAsWithoutGimbal(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("make")
	const script = `$CC main.o lib.a -Wl,-M; cksum a.out; ld -v; $CC main.o 2>&1 || echo $?; ld -o x nothing.o 2>/dev/null || echo $?`
	testenv.Equal(t, "the output", p.run(forbid, script).Stdout, p.sh(script).Stdout)
	testenv.Contains(t, p.run(forbid, "$CC main.o lib.a -Wl,-t").Stdout, "main.o\nlib.a\n")
}

func TestACrossToolchainsLibrariesAreNotTheBuilds(t *testing.T) {
	t.Parallel()
	const cc = "aarch64-linux-gnu-gcc-12"
	testenv.Need(t, cc)
	p := newProject(t)
	p.use(cc)
	p.run(forbid, "make CFLAGS=-static").complete(allCompiled)
}

func TestPrebuiltObjectsAndTheCapOnTheList(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("mkdir vendor; $CC -c a.c b.c; ar rc vendor/lib.a a.o b.o; for n in $(seq 12); do cp b.o vendor/$n.o; done; rm *.o")
	const build = "$CC main.c vendor/lib.a"
	o := p.run("--tree . "+forbid, build)
	o.Says("have not seen 14 files:", "vendor/1.o (from b.c)", "\n    and 4 more\n", "--prebuilt", "(1 compiled, 0 reused, 14 unseen)")
	testenv.Equal(t, "unseen in the report", o.Count("unseen"), 14)
	for _, flags := range []string{"--prebuilt vendor", "--prebuilt **/*.a --prebuilt vendor/[0-9]*.o"} {
		p.run("--strict --tree . "+flags+" "+forbid, build).complete("main.c:compiled")
	}
	p.Gimbal("run", "--prebuilt", "[a", "--", "true").Fails().Says("not a valid glob")
}

func TestALatePassIsOwedUntilTheLink(t *testing.T) {
	t.Parallel()
	const late = forbid + ",at=late"
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t)
		p.use(c.CC)
		p.Write("other.c", "int main(void) { return 0; }\n")
		ar := toolchain.Driver{Path: c.CC}.Sibling("gcc-ar")
		for _, lto := range []string{"-flto", "-flto -ffat-lto-objects"} {
			library := fmt.Sprintf("rm -f lib.a; $CC %s -c a.c b.c; %s rc lib.a a.o b.o; ", lto, ar)
			p.run(late, library+"$CC -flto other.c -o other").incomplete("a.c:compiled/owed b.c:compiled/owed other.c:compiled").
				Says("forbid-calls did not run on 2 units: with -flto", "a.o (from a.c)")
			o := p.run(late, "$CC "+lto+" main.c lib.a").complete("a.c:reused b.c:reused main.c:compiled").findings(1)
			testenv.Equal(t, "functions", []int{o.Functions, o.Passes[0].Functions}, []int{3, 3})
			p.run("--tree . "+late, "rm other").complete(allReused).findings(1).Says(finding)
			p.run("--tree . "+late, "rm a.out").incomplete("a.c:reused/owed b.c:reused/owed")
		}
		if c.CC == testenv.GCC(t).CC { // one link has run the pass, and the other has not
			p.run(late, "$CC -flto main.c lib.a; $CC -flto -c main.c; $CC -B/usr/lib/gcc/ -flto main.o lib.a -o other").
				incomplete("a.c:reused/owed b.c:reused/owed main.c:compiled main.c:compiled/owed")
		}
		p.run(late, "$CC -fno-lto main.c lib.a").complete("a.c:reused b.c:reused main.c:compiled").findings(1)
	})
}

func TestIncrementalLTONeitherSkipsAPassNorLeaksItsCode(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t)
		p.use(c.CC)
		if p.Run(c.CC, "-flto-incremental=.", "-E", "b.c").Status != 0 {
			return // it came with GCC 15
		}
		p.Write("b.c", "int b(void) { volatile int n = 3; while (n--) ; return 0; }\n")
		const build = "mkdir -p kept; $CC -flto -frandom-seed=1 -c a.c b.c main.c; $CC -flto -flto-incremental=kept a.o b.o main.o"
		for range 2 {
			o := p.run("--pass loop-checks,at=late", build).complete(allCompiled)
			testenv.Equal(t, "functions changed", o.Passes[0].Changed, 1)
			instrumented := p.Read("a.out")
			p.sh(build)
			testenv.Equal(t, "hooks with gimbal, and without", []bool{strings.Contains(instrumented, "gimbal"), strings.Contains(p.Read("a.out"), "__gimbal")}, []bool{true, false})
		}
	})
}

func TestDamagedRecordsAreMisses(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const flags = "--tree . " + forbid
	for _, damage := range []string{
		"truncate -s -1 $F", "truncate -s 0 $F", "printf X | dd of=$F bs=1 seek=28 conv=notrunc status=none", "sed -i '1s/record 1/record 2/' $F; [ ${F##*.} = record ] || rm $F",
	} {
		for _, kind := range []string{"record", "index"} {
			p.run(flags, "$CC -c a.c").complete("a.c:compiled")
			p.sh(fmt.Sprintf("for F in '%s'/*/*.%s; do %s; done", filepath.Join(p.cache, "records"), kind, damage))
			p.run(flags, "true").incomplete("a.c:unseen/earlier").findings(0)
			p.run(flags, "$CC -c a.c").OK()
			p.run(flags, "true").complete("a.c:reused").findings(1)
			p.loseCache()
		}
	}
}
