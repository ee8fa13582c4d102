package account

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func newCached(t *testing.T) *project {
	t.Parallel()
	testenv.Need(t, "ccache")
	p := newProject(t)
	p.use("ccache " + testenv.GCC(t).CC)
	p.sh("touch -d yesterday *.c") // ccache distrusts a source as new as the compile
	return p
}

func TestAWarmCcacheGivesHitsAndCompleteResults(t *testing.T) {
	p := newCached(t)
	const flags = forbid + " --pass stats --pass callgraph"
	cold := p.run(flags, "make").complete(allCompiled)
	graph := p.Take("callgraph.*")
	warm := p.run(flags, "make clean; make").complete(allReused)
	testenv.Equal(t, "sums", warm.Passes[:2], cold.Passes[:2])
	testenv.Equal(t, "SARIF", warm.sarif, cold.sarif)
	testenv.Equal(t, "graph", p.Take("callgraph.*"), graph)
	testenv.Equal(t, "times that the finding is printed", strings.Count(warm.Stderr, finding), 1)

	p.run(flags, "$CC -c a.c -o tmp.o; mv tmp.o moved.o").complete("a.c:reused").findings(1)
	p.run(flags, "$CC -c a.c -o one.o; $CC -c a.c -o two.o").complete("a.c:reused a.c:reused").findings(1)
	p.run(flags, "CCACHE_LOGFILE=own $CC -c a.c; $CC -c b.c").incomplete("b.c:reused").Says("set CCACHE_LOGFILE outside the build")
	o := p.run(flags, "mkdir other; cp -p *.c Makefile other; make -C other").complete("other/a.c:reused other/b.c:reused other/main.c:reused")
	testenv.Contains(t, o.sarif, `"uri":"other/a.c"`)
	p.run("--tree other "+flags, "true").complete("other/a.c:reused other/b.c:reused other/main.c:reused")
}

func TestACommentMovesAFindingUnderCcache(t *testing.T) {
	p := newCached(t)
	p.run(forbid, "$CC -c a.c").complete("a.c:compiled")
	p.sh("cp -p a.c first; sed -i 's|return|/**/ return|' a.c")
	testenv.Contains(t, p.run(forbid, "$CC -c a.c").complete("a.c:compiled").sarif, `"startColumn":27`)
	testenv.Contains(t, p.run(forbid, "cp -p first a.c; $CC -c a.c").complete("a.c:reused").sarif, `"startColumn":22`)
	testenv.Equal(t, "the preprocessor's own output", p.run(forbid, "$CC -E a.c").Stdout, p.sh("$CC -E a.c").Stdout)
}

func TestCcacheHitsOfEqualBytesKeepTheirOwnResults(t *testing.T) {
	p := newCached(t)
	p.Write("x.c", "int system(const char *);\nint x(void) {\n#ifdef X\nvolatile int *p = 0; int n = 0; if (n) system((char *)p);\n#endif\nreturn 0; }\n")
	for _, state := range []string{"compiled", "reused"} {
		p.run(forbid, "$CC -O2 -c x.c -DX").complete("x.c:" + state).findings(1)
		first := p.Read("x.o")
		p.run(forbid, "$CC -O2 -c x.c").complete("x.c:" + state).findings(0)
		testenv.Equal(t, "the same object", p.Read("x.o") == first, true)
	}
}

func TestWhatABuildDoesToItsHits(t *testing.T) {
	p := newCached(t)
	p.Write("two/a.c", "\n"+p.Read("a.c"))
	p.Write("wrong.c", "}")
	const build = `rm -f *.o *.a; for n in a b two/a; do $CC -c $n.c -o tmp.o; mv tmp.o $n.o; done
		$CC -c wrong.c 2>/dev/null || $CC -c main.c; ar rc one.a main.o; $CC -O2 -c main.c`
	cold := p.run(forbid, build).complete("a.c:compiled b.c:compiled main.c:compiled main.c:compiled two/a.c:compiled")
	const reused = "a.c:reused b.c:reused main.c:reused main.c:reused two/a.c:reused"
	testenv.Equal(t, "SARIF", p.run(forbid, build).complete(reused).sarif, cold.sarif)
	testenv.Equal(t, "SARIF", p.run("--tree . "+forbid, "true").complete(reused).sarif, cold.sarif)
}

func TestTheCacheIsRemovedInMidBuild(t *testing.T) {
	p := newCached(t)
	p.run(forbid, `make b.o; rm -r "$GIMBAL_CACHE/hooks" "$GIMBAL_CACHE/records"; make a.o`).
		incomplete("b.c:compiled").Says("gimbal's cache was removed during the build")
	p.run(forbid, "make").incomplete("a.c:unseen/unhooked b.c:unseen/unhooked main.c:compiled")
	// What ccache stored meanwhile is under a key that is never used again.
	p.run(forbid, "make clean; make").complete("a.c:compiled b.c:compiled main.c:reused").findings(1)
}

func TestAHitWhoseRecordIsGoneIsUnseen(t *testing.T) {
	p := newCached(t)
	p.run(forbid, "$CC -c a.c").OK()
	p.sh(`rm -r "$GIMBAL_CACHE"/records/??`)
	p.run(forbid, "$CC -c a.c").incomplete("a.c:unseen/ccache").Says("CCACHE_RECACHE=1")
	p.run(forbid, "$CC -c a.c; mv a.o moved.o").incomplete("a.c:unseen/ccache").Says("moved.o")
	p.run(forbid, "CCACHE_RECACHE=1 $CC -c a.c").complete("a.c:compiled")
	p.run(forbid, "$CC -c a.c").complete("a.c:reused")
}

func TestCcacheKeepsDirectoriesApartForAFilter(t *testing.T) {
	p := newCached(t)
	p.sh("mkdir p q; cp -p a.c p; cp -p a.c q")
	for _, state := range []string{"compiled", "reused"} {
		p.run(forbid+",in=q", "cd p; $CC -c a.c; cd ../q; $CC -c a.c").complete("p/a.c:" + state + " q/a.c:" + state).findings(1)
	}
}
