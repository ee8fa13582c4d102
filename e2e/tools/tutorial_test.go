// Package tools_test uses the tools for pass authors as an author would.
package tools_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// offlineDir returns a directory whose PATH has gimbal, and where go downloads nothing.
func offlineDir(t *testing.T, files map[string]string) *testenv.Dir {
	t.Helper()
	testenv.GCC(t)
	d := testenv.NewDir(t, files)
	d.Env = []string{"PATH=" + filepath.Dir(testenv.Binary(t)) + ":" + os.Getenv("PATH"), "GIMBAL=", "GOPROXY=off", "GOWORK=off"}
	return d
}

var fence = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

func TestTutorial(t *testing.T) {
	t.Parallel()
	d := offlineDir(t, nil)
	follow(t, d, page(t, "docs/tutorial.md"))
	if !strings.Contains(d.Read("example.html"), "after checkdiv") {
		t.Error("the page does not show the pass")
	}
}

func TestFromAMakefileToAFirstCrash(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "clang", "afl-fuzz", "llvm-symbolizer-14")
	d := offlineDir(t, nil)
	if err := os.CopyFS(d.Path, os.DirFS(filepath.Join(testenv.Root(), "examples", "fuzz"))); err != nil {
		t.Fatal(err)
	}
	d.Env = append(d.Env, testenv.AFLEnv()...)
	follow(t, d, page(t, "docs/fuzzing.md"))
}

func TestAdoptingACheck(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "cmake")
	follow(t, offlineDir(t, nil), page(t, "docs/adopting.md"))
}

func TestReadme(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "clang", "llvm-symbolizer-14")
	d := offlineDir(t, nil)
	for _, example := range []string{"examples/check", "examples/demo", "examples/fuzz"} {
		if err := os.CopyFS(d.Join(example), os.DirFS(filepath.Join(testenv.Root(), example))); err != nil {
			t.Fatal(err)
		}
	}
	d.Run("make", "-C", "examples/fuzz", "clean").OK() // the commands may have been run in this checkout
	before, rest, _ := strings.Cut(page(t, "README.md"), "```go\n")
	code, after, found := strings.Cut(rest, "```\n")
	if !found {
		t.Fatal("the README shows no pass")
	}
	follow(t, d, before+after)
	testenv.Contains(t, d.Read("mylint/main.go"), code)
}

func page(t *testing.T, name string) string {
	t.Helper()
	return testenv.ReadFile(t, filepath.Join(testenv.Root(), name))
}

// follow saves each block of a page that names a file, and runs each console block.
// The lines shown must be among the output, in order. "..." stands for any text;
// a command with it is one that an earlier command printed.
func follow(t *testing.T, d *testenv.Dir, markdown string) {
	blocks := fence.FindAllStringSubmatch(markdown, -1)
	var printed string
	for _, block := range blocks {
		language, file, text := block[1], block[2], block[3]
		if file != "" {
			d.Write(file, text)
			continue
		}
		if language != "console" {
			t.Fatalf("nothing tests this block:\n%s", text)
		}
		for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			if strings.Contains(command, "...") {
				command = elided(command).FindString(printed)
			}
			output := d.Run("sh", "-c", "exec 2>&1; "+command).OK().Stdout
			if !elided(shown).MatchString(output) {
				t.Fatalf("$ %s\n%s\nThe page shows:\n%s", command, output, shown)
			}
			printed += output
		}
	}
}

func elided(shown string) *regexp.Regexp {
	return regexp.MustCompile(strings.NewReplacer(`\.\.\.`, `.*`, "\n", `(?s:.*)`).Replace(regexp.QuoteMeta(strings.TrimSpace(shown))))
}
