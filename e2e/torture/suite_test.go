package torture

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	release = "gcc-12.2.0"
	tarball = "/usr/src/gcc-12/" + release + "-dfsg.tar.xz"

	executeFolder = "gcc.c-torture/execute"
	sprintfTest   = "gcc.dg/tree-ssa/builtin-sprintf.c"

	// suiteSize guards against a folder that is only partly read.
	suiteSize = 1709
)

// A test is a program that exits with 0 if it was compiled right.
type test struct {
	name    string   // such as "ieee/inf-1.c"
	sources []string // the first has the directives
}

// suite returns all the tests.
func suite(t *testing.T) []test {
	root := unpack(t)
	execute := filepath.Join(root, executeFolder)
	var tests []test
	for _, folder := range []string{".", "ieee", "builtins"} {
		paths, _ := filepath.Glob(filepath.Join(execute, folder, "*.c"))
		for _, path := range paths {
			sources := []string{path}
			if folder == "builtins" {
				if strings.HasSuffix(path, "-lib.c") {
					continue
				}
				sources = append(sources, strings.TrimSuffix(path, ".c")+"-lib.c", filepath.Join(execute, "builtins/lib/main.c"))
			}
			tests = append(tests, test{filepath.Join(folder, filepath.Base(path)), sources})
		}
	}
	tests = append(tests, test{sprintfTest, []string{filepath.Join(root, sprintfTest)}})
	if len(tests) != suiteSize {
		t.Fatalf("%s has %d tests, not %d", root, len(tests), suiteSize)
	}
	return tests
}

// unpack returns a directory that has the needed part of GCC's folder testsuite.
func unpack(t *testing.T) string {
	testenv.Need(t, tarball, "tar", "xz")
	parent := filepath.Join(testenv.Root(), "build", "test", "torture")
	lock, err := cache.Lock(parent)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lock.Close() }()
	root, partial := filepath.Join(parent, release), filepath.Join(parent, "partial")
	if _, err := os.Stat(root); err == nil {
		return root
	}
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		t.Fatal(err)
	}
	// With --occurrence, tar stops once it has both, about halfway through the tarball.
	const from = release + "/gcc/testsuite/"
	tar := exec.CommandContext(t.Context(), "tar", "-xf", tarball, "-C", partial, "--no-same-owner", "--strip-components=3",
		"--occurrence", from+executeFolder, from+sprintfTest)
	if output, err := tar.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tar, err, output)
	}
	if err := os.Rename(partial, root); err != nil {
		t.Fatal(err)
	}
	return root
}

// A line of a test's Tcl script that sets flags on every target; those under a condition are indented.
var scriptFlags = regexp.MustCompile(`(?m)^(set|lappend) additional_flags (.*)$`)

// flags returns what GCC's own harness adds after the level of optimisation.
func (x test) flags(t *testing.T, ia32 bool) []string {
	var flags []string
	switch filepath.Dir(x.name) {
	case "ieee":
		flags = []string{"-fno-inline"}
		if ia32 {
			flags = append(flags, "-ffloat-store")
		}
	case "builtins":
		flags = strings.Fields("-fno-tree-dse -fno-tree-loop-distribute-patterns -fno-tracer -fno-ipa-ra -fno-inline-functions")
	}
	script, _ := os.ReadFile(strings.TrimSuffix(x.sources[0], ".c") + ".x") // few tests have one
	for _, m := range scriptFlags.FindAllStringSubmatch(string(script), -1) {
		if m[1] == "set" {
			flags = nil
		}
		flags = append(flags, strings.Fields(strings.ReplaceAll(m[2], `"`, ""))...)
	}
	directed, err := directedFlags(testenv.ReadFile(t, x.sources[0]), ia32)
	if err != nil {
		t.Fatalf("%s: %v", x.name, err)
	}
	return append(flags, directed...)
}
