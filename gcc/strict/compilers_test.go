package strict

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A tree runs builds with hooks like gimbal's, whose plugin does nothing and needs no engine.
type tree struct {
	gcc, hooks string
}

func newTree(t *testing.T) tree {
	t.Helper()
	gcc := testenv.GCC(t).CC
	d := testenv.NewDir(t, map[string]string{"plugin.c": "int plugin_is_GPL_compatible; int plugin_init() { return 0; }"})
	d.Run(gcc, "-shared", "-fPIC", "plugin.c", "-o", pluginName).OK()
	programs := filepath.Dir(d.Run(gcc, "-print-prog-name=cc1").OK().Stdout)
	for _, name := range []string{"cc1", "cc1plus", "lto1"} {
		d.Write(name, fmt.Sprintf("#!/bin/sh\nexec %s/%s \"$@\" -fplugin=%s\n", programs, name, d.Join(pluginName)))
	}
	return tree{gcc, d.Path}
}

// A build is a script, and a line "compiler source output: cause" for each compile that it must show.
type build struct{ script, want string }

func (tr tree) check(t *testing.T, builds map[string]build) {
	for name, b := range builds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := testenv.NewDir(t, map[string]string{
				"a.c": "int main() { return 0; }\n", "sub/b.c": "int b;\n", "c.cc": "int c;\n", "h.h": "int h;\n", "s.S": "\n",
			})
			d.Env = []string{"CC=" + tr.gcc, "COMPILER_PATH=" + tr.hooks, envHooks + "=" + tr.hooks, "SELF=" + testenv.Self(t)}
			var lines []string
			for _, u := range watched(t, d.Command("sh", "-ec", b.script)) {
				name := bareName(u.Compiler)
				if !u.Clang {
					name = filepath.Base(u.Compiler)
				}
				if _, err := os.Stat(u.Compiler); err != nil || u.Clang != (name == "clang") || !strings.HasPrefix(u.Dir, d.Path) {
					t.Errorf("wrong compiler or directory: %+v", u)
				}
				lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s %s %s: %s", name, u.Source, u.Output, u.Cause), d.Path, "$PWD"))
			}
			testenv.Equal(t, "the unhooked", strings.Join(lines, "\n"), b.want)
		})
	}
}

const (
	cleared   = ": its environment was cleared"
	prefixed  = ": -B/usr/lib/gcc/ comes before gimbal's hooks"
	undriven  = ": it was not started by GCC's driver"
	notHooked = ": Clang cannot be hooked"
)

func TestUnhookedGCC(t *testing.T) {
	newTree(t).check(t, map[string]build{
		"cleared":         {`env -i $CC -c a.c`, "cc1 a.c $PWD/a.o" + cleared},
		"prefix":          {`$CC -B/usr/lib/gcc/ -S c.cc`, "cc1plus c.cc $PWD/c.s" + prefixed},
		"response-file":   {`echo '-B /usr/lib/gcc/ -I.' >r; $CC @r -MD -D X -c a.c -o "it's a.o"`, "cc1 a.c $PWD/it's a.o" + prefixed},
		"long-prefix":     {`cd sub; $CC --prefix=/usr/lib/gcc/ -pipe -c b.c -o ../b.o`, "cc1 b.c $PWD/b.o" + prefixed},
		"twice-and-link":  {`env -i $CC -S a.c; env -i $CC -S a.c; $CC -B/usr/lib/gcc/ sub/b.c a.s`, "cc1 a.c $PWD/a.s" + cleared + "\ncc1 sub/b.c $PWD/a.out" + prefixed},
		"standard-input":  {`env -i $CC -S -xc - -o - <a.c`, "cc1 - " + cleared},
		"search-path":     {`COMPILER_PATH=/ $CC -S a.c`, "cc1 a.c $PWD/a.s: COMPILER_PATH no longer names gimbal's hooks"},
		"earlier-in-path": {`ln -s $(env -i $CC -print-prog-name=cc1) sub; COMPILER_PATH=sub:$COMPILER_PATH $CC -S a.c`, "cc1 a.c $PWD/a.s: sub comes before gimbal's hooks in COMPILER_PATH"},
		"exec-prefix": {`GCC_EXEC_PREFIX=/usr/lib/gcc/ $CC -S a.c`,
			"cc1 a.c $PWD/a.s: GCC_EXEC_PREFIX=/usr/lib/gcc/ comes before gimbal's hooks"},
		"no-canonical-prefixes": {`/bin/${CC##*/} -no-canonical-prefixes -S a.c`,
			"cc1 a.c $PWD/a.s: -no-canonical-prefixes puts GCC's own directory before gimbal's hooks"},
		"no-driver": {`ln -s $(env -i $CC -print-prog-name=cc1) other; echo "-quiet @s" >r; echo "'a.c' -o a\\ b.s" >s; ./other @r`,
			"cc1 a.c $PWD/a b.s" + undriven},
		"another-plugin": {`cp $GIMBAL_HOOKS/gimbal.so notgimbal.so; env -i $CC -fplugin=./notgimbal.so -S a.c`, "cc1 a.c $PWD/a.s" + cleared},
		"lto":            {`$CC -flto -c a.c; $CC -B/usr/lib/gcc/ -flto a.o -o p`, "lto1  $PWD/p" + prefixed},
		"lto-in-one":     {`$CC -flto -c a.c; env -i PATH="$PATH" $CC -flto -flto-partition=none a.o`, "lto1  $PWD/a.out" + cleared},
		"not-prepare":    {`$SELF other env -i $CC -S a.c; echo 'env -i $CC -S c.cc; :' >__prepare; sh __prepare`, "cc1 a.c $PWD/a.s" + cleared + "\ncc1plus c.cc $PWD/c.s" + cleared},
	})
}

func TestRemovedHooks(t *testing.T) {
	tr := tree{testenv.GCC(t).CC, filepath.Join(t.TempDir(), "gone")}
	tr.check(t, map[string]build{"all": {`$CC -S a.c`, "cc1 a.c $PWD/a.s: gimbal's hooks were removed from its cache"}})
}

func TestExemptGCC(t *testing.T) {
	const bare = `CC="$CC -B/usr/lib/gcc/"; `
	newTree(t).check(t, map[string]build{
		"hooked":             {script: `$CC -flto a.c c.cc`},
		"plugin-in-a-file":   {script: `echo -fplugin=$GIMBAL_HOOKS/gimbal.so >r; $(env -i $CC -print-prog-name=cc1) -quiet a.c @r`},
		"another-script":     {script: `cp $GIMBAL_HOOKS/cc1 sub; $CC -Bsub/ -S a.c`},
		"missing":            {script: `! env PATH=$PWD:/nowhere cc1 a.c && ! env ./clang -c a.c`},
		"not-executable":     {script: `head -c 64 /bin/sh >cc1; ! ./cc1 a.c`},
		"preprocessing":      {script: bare + `$CC -E a.c; $CC -M a.c; $CC -c s.S`},
		"syntax":             {script: bare + `$CC -fsyntax-only a.c`},
		"precompiled-header": {script: bare + `$CC h.h`},
		"lto-merge":          {script: `$CC -flto -c a.c; ` + bare + `$CC -flto -r a.o -o r.o`},
		"lto-analysis":       {script: `$CC -flto -c a.c; $(env -i $CC -print-prog-name=lto1) -quiet -fwpa -fltrans-output-list=list a.o`},
		"information":        {script: bare + `$CC -v --version; $CC -Q --help=target; $CC --target-help; $CC -print-search-dirs`},
		"probes":             {script: bare + `$CC -c a.c -o /dev/null; $CC -S -xc /dev/null -o p.s; $CC -S -xc - -o p.s </dev/null`},
		"prepare":            {script: `$SELF __prepare env -i $CC -S a.c`},
	})
}

// A relocated GCC has other paths, and a later one spells some options differently.
func TestCondaGCC(t *testing.T) {
	hooks := newTree(t).hooks
	for _, c := range testenv.CondaCompilers(t) {
		d := testenv.NewDir(t, map[string]string{"a.c": "int a;", "h.h": "int h;"})
		d.Env = []string{"COMPILER_PATH=" + hooks, envHooks + "=" + hooks}
		found := watched(t, d.Command("sh", "-ec", `$0 h.h; $0 -S a.c`, c.CC))
		if len(found) != 1 || found[0].Source != "a.c" || found[0].Output != d.Join("a.s") || !strings.Contains(found[0].Cause, "relocated") {
			t.Errorf("%s: %+v", c.Name, found)
		}
	}
}

func TestClang(t *testing.T) {
	testenv.Need(t, "clang")
	const link = `ln -s $(command -v clang) `
	tree{}.check(t, map[string]build{
		"integrated":    {`env -i $(command -v clang) -c a.c`, "clang a.c $PWD/a.o" + notHooked},
		"separate":      {`clang -fno-integrated-cc1 -c c.cc -oc.obj`, "clang c.cc $PWD/c.obj" + notHooked},
		"and-link":      {`clang a.c sub/b.c -Xlinker -E -o p`, "clang a.c $PWD/p" + notHooked + "\nclang sub/b.c $PWD/p" + notHooked},
		"link-as-cc":    {link + `cc; ./cc -S -x c h.h`, "clang h.h $PWD/h.s" + notHooked},
		"response-file": {`echo '-c "a.c"' >r; clang @/dev/fd/5 5<r`, "clang a.c $PWD/a.o" + notHooked},
		"front-end":     {`clang -cc1 -emit-obj a.c -o f.o`, "clang a.c $PWD/f.o" + notHooked},
		"piped-file":    {`echo --version | clang @/dev/stdin`, "clang  : it may have compiled, but its response file /dev/stdin cannot be read (not a regular file)"},

		"preprocessing":  {script: link + `clang-cpp; ./clang-cpp a.c; clang -E a.c; clang -MM a.c`},
		"no-code":        {script: `clang -fsyntax-only a.c; clang h.h; clang --version a.c; clang -print-search-dirs a.c`},
		"probes":         {script: `clang -c a.c -o /dev/null; clang -c -xc /dev/null`},
		"assemble-link":  {script: `clang -c s.S -MD -MT x.c; clang -r s.o -o r.c`},
		"not-really-one": {script: `ln -s /bin/true clang; ./clang -c a.c; echo '#!/bin/sh' >clang-9; chmod +x clang-9; ./clang-9 -c a.c`},
	})
}

func TestClangNames(t *testing.T) {
	for name, want := range map[string]bool{
		"clang": true, "clang++-14": true, "clang-3.9": true, "clang15": true, "aarch64-linux-android21-clang++": true, "clang.real": true,
		"clangd": false, "clang-format-14": false, "clang-tidy": false, "libclang": false, "llvm": false,
	} {
		testenv.Equal(t, name, namesClang("/bin/cc", "/bin/"+name), want)
	}
	testenv.Equal(t, "one program for all of LLVM", namesClang("/bin/clang", "/bin/llvm"), true)
}

func TestResponseFileThatNamesItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r")
	if err := os.WriteFile(path, []byte("@"+path), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := expand(process(os.Getpid()), []string{"@" + path})
	testenv.Contains(t, fmt.Sprint(err), "nested too deeply")
}

// The program has no C library, so that it needs none for 32 bits. Its pointers are
// 32 bits wide in any case. A kernel without x32 fails the call only after the filter.
const execFromOtherABI = `
void _start(void) {
	static unsigned argv[5];
	argv[0] = (long)CC1, argv[1] = (long)"-quiet", argv[2] = (long)"a.c", argv[3] = (long)"-oa.s";
	long result;
#ifdef __i386__
	asm volatile("int $0x80" : "=a"(result) : "a"(11), "b"(argv[0]), "c"(argv), "d"(0) : "memory");
	asm volatile("int $0x80" : : "a"(1), "b"(1));
#else
	asm volatile("syscall" : "=a"(result) : "a"(0x40000000 + 520), "D"((long)argv[0]), "S"(argv), "d"(0L) : "rcx", "r11", "memory");
	asm volatile("syscall" : : "a"(60), "D"(0));
#endif
}`

const execFromDescriptor = `
#define _GNU_SOURCE
#include <fcntl.h>
#include <unistd.h>
int main(void) {
	char *argv[] = {"x", "-quiet", "a.c", "-oa.s", 0};
	return execveat(open(CC1, O_PATH), "", argv, environ, AT_EMPTY_PATH);
}`

func callerOf(source, flags string) build {
	return build{
		"$CC -xc - -o caller -DCC1=\\\"$(env -i $CC -print-prog-name=cc1)\\\" " + flags + " <<'END'" + source + "\nEND\n./caller",
		"cc1 a.c $PWD/a.s" + undriven,
	}
}

func TestOtherABIs(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Skip(t, testenv.NotX86)
	}
	newTree(t).check(t, map[string]build{
		"i386": callerOf(execFromOtherABI, "-m32 -nostdlib -static -fno-pie"),
		"x32":  callerOf(execFromOtherABI, "-nostdlib -static -fno-pie"),
	})
}

func TestExecveat(t *testing.T) {
	newTree(t).check(t, map[string]build{"descriptor": callerOf(execFromDescriptor, "")})
}
