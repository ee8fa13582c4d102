package check

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestEntriesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	source := "int system(const char *);\n#ifdef CALL\nint a(void) { return system(CALL); }\n#endif\n"
	p := newProject(t, map[string]string{
		"a.c": source, "b.c": source, "c.c": source, "my dir/d e.c": source, "f.c": source, "g.c": source, "start.S": "", "all.h": "",
		"outer.rsp": "-O1\r\n@inner.rsp\r\n", "inner.rsp": "\ufeff'-DCALL=\"a b\"'\n",
	})
	testenv.Need(t, "ccache")
	p.Run("sh", "-ec", `mkdir links; ln -s "$(command -v ccache)" links/gcc-12`).OK()
	p.write(
		entry{"file": "a.c", "command": `env -u X A=1 ccache sloppiness=x distcc CC -DCALL=\"x\" -o a.o -c a.c`},
		entry{"file": p.Join("a.c"), "command": `env -u X A=1 icecc CC -DCALL=\"x\" -o again.o -c a.c`},
		entry{"file": "a.c", "command": `sccache CC -o other.o -c a.c`},
		entry{"file": "b.c", "command": "CC @outer.rsp -c b.c"},
		entry{"file": "c.c", "arguments": []string{p.cc, `-DCALL="x"`, "-o", "program", "b.c", "c.c", "lib.a", "-lm"}},
		entry{"file": "d e.c", "directory": "my dir", "command": `CC "-DCALL=\"a b\"" -c "d e.c"`},
		entry{"file": "../f.c", "directory": p.Join("links"), "command": `./gcc-12 -DCALL=0 -c ../f.c`},
		entry{"file": "g.c", "command": "CC -DCALL=0 -E g.c"},
		entry{"file": "start.S", "command": "CC -c start.S"},
		entry{"file": "all.h", "command": "CC -x c-header -o all.h.gch -c all.h"},
	)
	p.Write("compile_commands.json", "\ufeff"+strings.ReplaceAll(p.Read("compile_commands.json"), "\n", "\r\n"))
	p.check(forbid).complete("a.c:compiled a.c:compiled b.c:compiled c.c:compiled f.c:compiled my dir/d e.c:compiled").findings(5)
}

func TestEntriesThatCannotRunAreNamed(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "clang")
	files := map[string]string{"a.c": calling, "needs.c": "#include \"generated.h\"\n", "bad.c": "int f( {\n", "x.f90": "", "loop.rsp": "@loop.rsp"}
	for _, name := range strings.Fields("clang other nocc nodir rsp loop shell typed unnamed") {
		files[name+".c"] = clean
	}
	p := newProject(t, files)
	p.write(
		entry{"file": "a.c", "command": "CC -c a.c"},
		entry{"file": "bad.c", "command": "CC -c bad.c"},
		entry{"file": "clang.c", "command": "clang -c clang.c"},
		entry{"command": "CC -c a.c"},
		entry{"file": "gone.c", "command": "CC -c gone.c"},
		entry{"file": "loop.c", "command": "CC @loop.rsp -c loop.c"},
		entry{"file": "needs.c", "command": "CC -c needs.c"},
		entry{"file": "nocc.c", "command": "./nocc -c nocc.c"},
		entry{"file": p.Join("nodir.c"), "directory": p.Join("nodir"), "command": "CC -c ../nodir.c"},
		entry{"file": "other.c", "command": "true -c other.c"},
		entry{"file": "rsp.c", "command": "CC @gone.rsp -c rsp.c"},
		entry{"file": "shell.c", "command": "cd x && CC -c shell.c"},
		entry{"file": "typed.c", "arguments": "gcc -c typed.c"},
		entry{"file": "unnamed.c", "command": "CC -c a.c"},
		entry{"file": "x.f90", "command": "gfortran -c x.f90"},
	)
	o := p.check(forbid).has(1, false, "a.c:compiled bad.c:failed clang.c:unseen/clang entry 4:failed gone.c:failed loop.c:failed needs.c:failed nocc.c:failed "+
		"nodir.c:failed other.c:unseen/compiler rsp.c:failed shell.c:failed typed.c:failed unnamed.c:failed x.f90:unseen/language").findings(1)
	o.Says(finding, "generated.h: No such file", "bad.c\n    needs.c\n  cause: the compiler failed", "clang.c\n  cause: the compiler is Clang",
		"entry 4\n  cause: it has no \"file\"", "gone.c\n  cause: the source is not there", "loop.rsp names itself", "the compiler ./nocc is not there",
		"nodir is not there", "the compiler is not GCC", "gone.rsp cannot be read", `needs a shell, for "&&"`, `its "arguments" has a JSON string`,
		"does not name its", "neither C nor C++", "; incomplete\n")

	p.commands("CC -c a.c", "clang -c clang.c")
	p.check(forbid).has(0, false, "a.c:reused clang.c:unseen/clang")
	p.check(forbid+" --strict").has(1, false, "a.c:reused clang.c:unseen/clang")
	p.check(forbid + " --strict --prebuilt clang.c").complete("a.c:reused")
	p.check(forbid+" clang.c").has(1, false, "clang.c:unseen/clang")
}

func TestNothingIsWrittenInTheTree(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t, map[string]string{"a.c": calling})
		p.cc, p.Env = c.CC, []string{"DEPENDENCIES_OUTPUT=env.d", "GCC_COMPARE_DEBUG=1"}
		p.commands(
			"CC -MD -MP -MT a.o -MF a.d -save-temps --coverage -g -gsplit-dwarf -fdump-tree-all -fdump-ipa-cgraph=graph -fstack-usage -aux-info aux -o a.o -c a.c",
			"CC -O2 -Wp,-MMD,kernel.d,-DX -save-temps=cwd -dumpdir ./ -dumpbase x -fopt-info-all=info -fcallgraph-info -fprofile-note=n -ftest-coverage -c a.c",
			"CC -O1 -Xpreprocessor -MD -Xpreprocessor x.d -MFjoined.d -Wa,-adhln=list -time=times -fdump-ada-spec -fdump-go-spec=go -da -fprofile-use --output=b.o a.c",
		)
		for _, at := range []string{"early", "late"} {
			p.check(forbid + ",at=" + at).complete("a.c:compiled a.c:compiled a.c:compiled").findings(1)
		}
	})
}

func TestModulesAreReadButNotWritten(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		p := newProject(t, map[string]string{
			"m.cc":   "export module m;\nextern \"C\" int system(const char *);\nexport int a() { return system(\"x\"); }\n",
			"use.cc": "import m;\nint b() { return a(); }\n", "map": "$root .\nm m.gcm\n",
		})
		p.cc = c.CXX
		for _, flags := range []string{"-std=c++20 -fmodules-ts", "-O1 -std=c++20 -fmodules-ts -fmodule-mapper=map"} {
			p.commands("CC "+flags+" -c m.cc", "CC "+flags+" -c use.cc")
			p.check(forbid).has(1, false, "m.cc:compiled use.cc:failed").findings(1)
			p.Run(c.CXX, strings.Fields(flags+" -c m.cc")...).OK()
			p.check(forbid + " --twice").complete("m.cc:compiled use.cc:compiled").findings(1)
		}
	})
}

func TestFilesChooseEntries(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"src/a.c": calling, "src/deep/b.c": clean, "src2/c.c": "int c;\n", "src/x.h": "", "new.c": "", "empty/x": ""})
	p.commands("CC -c src/a.c", "CC -c src/deep/b.c", "CC -c src2/c.c")
	p.Run("sh", "-ec", "mkdir build; mv compile_commands.json build; ln -s src link").OK()
	o := p.check(forbid + " -p build src").complete("src/a.c:compiled src/deep/b.c:compiled")
	o.Says("cover only the named files: 2 of the database's 3 entries")
	testenv.Equal(t, "the scope", o.Scope, "files")
	p.check("link/a.c -j1 " + forbid).complete("src/a.c:reused").Says(finding)
	testenv.Equal(t, "the scope", p.check(forbid+" -p build/compile_commands.json .").complete("src/a.c:reused src/deep/b.c:reused src2/c.c:compiled").Scope, "database")
	for file, want := range map[string]string{
		"new.c": "new.c is in no entry", "typo.c": "there is no such file", "src/x.h": "name a source that includes it", "empty": "has a source under empty",
	} {
		p.refuses(forbid+" src/a.c "+file, want)
	}
}

func (p *project) refuses(args, want string) {
	p.t.Helper()
	testenv.Equal(p.t, "the status of "+args, p.Gimbal(strings.Fields("check "+args)...).Says(want).Status, 2)
}

func TestUsageErrors(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": calling})
	p.refuses(forbid+" -p .", "there is no compile_commands.json")
	for text, want := range map[string]string{
		"": "must be a JSON array", "{}": "must be a JSON array", "[]": "has no entries", `[{"file": "a.c"}, {"file"`: "entry 2 is not valid JSON",
		"[{}": "cut short", "[{}] [{}]": "more after the array", `[{"directory": ".", "file": "a.s", "command": "as a.s"}]`: "nothing to check",
	} {
		p.Write("compile_commands.json", text)
		p.refuses(forbid, want)
	}
	p.commands("CC -c a.c")
	p.refuses("", "needs a --pass")
	p.refuses(forbid+" -j0", "at least 1")
	p.refuses(forbid+" --pass licm --pass lower-switch", "licm rewrites code; lower-switch rewrites code")
	for _, flag := range []string{"--tree=.", "--only=a", "--bisect=1", "--distcc"} {
		p.refuses(forbid+" "+flag, "is for 'gimbal run'")
	}
	p.Write("gimbal.toml", "pass = [\"forbid-calls,names=system\"]\ntree = [\".\"]\nstrict = true\nonly = [\"x\"]\ncapture = \"x.capture\"\n")
	p.check("").complete("a.c:compiled").findings(1)
	p.refuses("--pass pin:./pin_server", "is a PIN server")
}
