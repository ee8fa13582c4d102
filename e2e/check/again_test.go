package check

import (
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestASecondCheckRedoesWhatChanged(t *testing.T) {
	t.Parallel()
	const on, off = "#undef CALL\n#define CALL system(0)\n", "#undef CALL\n#define CALL 0\n"
	p := newProject(t, map[string]string{
		"src/a.c": "int system(const char *);\n#include <first.h>\n#include \"lib/second.h\"\n#if __has_include(<option.h>)\n#include <option.h>\n#endif\n" +
			"int a(void) { return CALL; }\n",
		"b.c": clean, "system/first.h": off, "system/lib/second.h": "", "include/other.h": "", "flags.rsp": "-O0",
		"cc": "#!/bin/sh\nexec " + testenv.GCC(t).CC + " \"$@\"\n",
	})
	p.commands("./cc @flags.rsp -Igenerated -Iinclude -isystem system -c src/a.c", "CC -c b.c")
	const none, one, both = "b.c:reused src/a.c:reused", "b.c:reused src/a.c:compiled", "b.c:compiled src/a.c:compiled"
	p.check(forbid).complete(both).findings(0)
	for _, change := range []struct {
		file, text, units string
		findings          int
	}{
		{"system/first.h", off, none, 0},
		{"include/unrelated.h", "", none, 0},
		{"system/first.h", on, one, 1},
		{"include/first.h", off, one, 0},
		{"generated/first.h", on, one, 1},
		{"src/lib/second.h", off, one, 0},
		{"include/option.h", on, one, 1},
		{"flags.rsp", "-O1", one, 1},
		{"cc", "#!/bin/sh\nexec " + testenv.GCC(t).CC + " -Dsystem=other \"$@\"\n", one, 0},
	} {
		t.Log(change.file)
		p.Write(change.file, change.text)
		p.check(forbid).complete(change.units).findings(change.findings)
	}
	p.check(forbid + "+other").complete(both).findings(1)
	p.check(forbid).complete(none)
	p.Env = []string{"CPATH=include"}
	p.check(forbid).complete(both)
	if err := os.Remove(p.Join("include/option.h")); err != nil {
		t.Fatal(err)
	}
	p.check(forbid + "+other").complete(both).findings(0)
}

func TestAnEmbeddedFileIsAnInput(t *testing.T) {
	t.Parallel()
	for _, c := range testenv.CondaCompilers(t) {
		p := newProject(t, map[string]string{"a.c": "int system(const char *);\nint a(void) { if (\n#embed \"the data\"\n== 'y') return system(0); return 0; }\n", "the data": "y"})
		p.cc = c.CC
		p.commands("CC -c a.c")
		if o := p.check(forbid); !strings.Contains(o.Stderr, "invalid preprocessing directive") {
			o.findings(1)
			p.check(forbid).complete("a.c:reused")
			p.Write("the data", "n")
			p.check(forbid).complete("a.c:compiled").findings(0)
		}
	}
}

func TestChecksAndBuildsShareNoRecord(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": calling, "b.c": clean})
	p.commands("CC -c a.c", "CC -c b.c")
	p.gimbal("run", forbid+" -- "+p.cc+" -fchecking -c a.c").OK()
	p.Run(p.cc, "-fchecking", "-c", "b.c").OK()
	p.check(forbid).complete("a.c:compiled b.c:compiled")
	p.gimbal("run", forbid+" --tree . -- true").has(0, false, "a.c:reused b.c:unseen/earlier")
}

func TestASecondCheckPrintsEveryFinding(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": "int system(const char *);\nvoid a(void) {\n" + strings.Repeat("system(0);\n", 150) + "}\n"})
	p.commands("CC -c a.c")
	for _, units := range []string{"a.c:compiled", "a.c:reused"} {
		testenv.Equal(t, "the warnings", strings.Count(p.check(forbid).complete(units).Stderr, "warning: call to forbidden"), 150)
	}
}

func TestAProfileIsAnInput(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": "int w[99];\nvoid cold(int n) { while (n--) w[n] += n; }\nint main(void) { return 0; }\n"})
	p.commands("CC -O3 -fprofile-use -c a.c")
	const stats = "--pass stats,at=late"
	without := p.check(stats).complete("a.c:compiled")
	p.Run("sh", "-ec", `$0 -O3 -fprofile-generate -c a.c; $0 -fprofile-generate a.o; ./a.out`, p.cc).OK()
	with := p.check(stats).complete("a.c:compiled")
	with.equals(p.gimbal("run", stats+" -- "+p.cc+" -O3 -fprofile-use -c a.c"))
	if with.Passes[0].Counters["statements"] >= without.Passes[0].Counters["statements"] {
		t.Error("the profile has not made the cold function smaller")
	}
}
