package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const finding = "a.c:2:"

// A project has a source file, and a cache and a temporary directory of its own.
type project struct {
	*testenv.Dir
	t          *testing.T
	cc         string
	warm, shim string // the shim for cc in the tests' cache, and its place in this one
}

// newProject returns a project whose cache holds only the shim.
func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{t: t, cc: testenv.GCC(t).CC, Dir: testenv.NewDir(t, map[string]string{
		"a.c": "int system(const char *);\nint f(void) { return system(\"x\"); }\n", "tmp/.keep": "",
	})}
	p.Env = []string{"TMPDIR=" + p.Join("tmp"), "GIMBAL_RUNTIME_DIR=" + p.Join("runtime")}
	p.warm = plugin(p.Gimbal(p.flags("--pass", "stats")...))
	p.shim = p.Join(filepath.Join("cache/shims", filepath.Base(filepath.Dir(p.warm)), "gimbal.so"))
	p.must(os.MkdirAll(filepath.Dir(p.shim), 0o755))
	p.Install(p.warm, p.shim)
	p.Env = append(p.Env, "GIMBAL_CACHE="+p.Join("cache"))
	return p
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) flags(args ...string) []string {
	return append([]string{"flags", "--cc", p.cc}, args...)
}

// plugin returns the file that 'gimbal flags' has named.
func plugin(flags testenv.Result) string {
	return strings.TrimPrefix(strings.Fields(flags.OK().Stdout)[0], "-fplugin=")
}

// build returns the arguments of a run that has a finding.
func (p *project) build() []string {
	return []string{"run", "--pass", "forbid-calls,names=system", "--", p.cc, "-S", "a.c"}
}

// only returns the one file that matches a pattern.
func (p *project) only(pattern string) string {
	p.t.Helper()
	paths, _ := filepath.Glob(p.Join(pattern))
	if len(paths) != 1 {
		p.t.Fatalf("want one %s, got %q", pattern, paths)
	}
	return paths[0]
}

// relocate moves to a copy of GCC, whose g++ builds a shim at once by copying
// it, and notes that in the file builds.
func (p *project) relocate() {
	lib := filepath.Dir(strings.TrimSpace(p.Run(p.cc, "-print-prog-name=cc1").OK().Stdout))
	copied := p.Join("moved" + strings.TrimPrefix(lib, "/usr"))
	p.Write("moved/bin/g++", "#!/bin/sh\ncase $* in *unit.cc*) echo built >>"+p.Join("builds")+"; cp "+p.warm+" plugin.so; esac\n")
	p.must(os.MkdirAll(filepath.Dir(copied), 0o755))
	p.Run("cp", "-rs", lib, copied).OK()
	p.Install(p.cc, p.Join("moved/bin/gcc"))
	p.cc = p.Join("moved/bin/gcc")
}

// writeTinyPass makes a Go package that is quick to link. It is no server, but
// leaves a word in the file ran.
func (p *project) writeTinyPass(word string) {
	p.Write("tiny/go.mod", "module tiny\n")
	p.Write("tiny/main.go", `package main
import "os"
func main() { os.WriteFile("`+p.Join("ran")+`", []byte("`+word+`"), 0o644) }
`)
}

func (p *project) wantTinyPassRan(result testenv.Result, word string) {
	p.t.Helper()
	if ran := p.Take("ran")["ran"]; ran != word {
		p.t.Errorf("the pass wrote %q, want %q\n%s", ran, word, result.Stderr)
	}
}

// readOnly runs gimbal with the cache mounted read-only, since modes do not stop root.
func (p *project) readOnly(args ...string) testenv.Result {
	p.t.Helper()
	return p.mounted("true", args...)
}

// mounted is like readOnly, and runs one more command first.
func (p *project) mounted(more string, args ...string) testenv.Result {
	p.t.Helper()
	testenv.Need(p.t, "unshare", "mount")
	unshare := []string{"--mount", "--user", "--map-root-user", "sh", "-ec"}
	const mount = "mount --bind cache cache; mount -o remount,bind,ro cache; "
	if probe := p.Run("unshare", append(unshare, mount)...); probe.Status != 0 {
		testenv.NoNamespaces(p.t, "cannot mount in a user namespace: "+probe.Stderr)
	}
	return p.Run("unshare", slices.Concat(unshare, []string{mount + more + `; exec "$@"`, "sh", testenv.Binary(p.t)}, args)...)
}

// A damage changes a file's contents.
type damage func([]byte) []byte

func truncated(text []byte) []byte { return text[:len(text)/2] }
func emptied([]byte) []byte        { return nil }
func zeroed(text []byte) []byte    { return make([]byte, len(text)) }
func holed(text []byte) []byte {
	clear(text[len(text)/4 : len(text)/2])
	return text
}

func damages() []damage { return []damage{truncated, emptied, zeroed, holed} }

// damage keeps the file's inode and time, as a disk's fault would.
func (p *project) damage(path string, how damage) {
	p.t.Helper()
	info, err := os.Stat(path)
	p.must(err)
	p.must(errors.Join(os.WriteFile(path, how([]byte(testenv.ReadFile(p.t, path))), 0), os.Chtimes(path, info.ModTime(), info.ModTime())))
}
