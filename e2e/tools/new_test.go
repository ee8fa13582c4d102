package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestNewPassStandsAloneAndIsRebuiltOnChange(t *testing.T) {
	t.Parallel()
	d := offlineDir(t, map[string]string{"x.c": "char *strcpy(char *, const char *); void f(char *to, char *from) { strcpy(to, from); }"})
	d.Gimbal("new", "first/9 lives").OK()
	if err := os.Rename(d.Join("first/9 lives"), d.Join("it's moved")); err != nil {
		t.Fatal(err)
	}
	const pass = "./it's moved"
	if found := d.Run("grep", "-rlF", testenv.Root()+"/", pass).Stdout; found != "" {
		t.Errorf("these files name the checkout:\n%s", found)
	}
	for _, dependency := range strings.Fields(d.Run("go", "list", "-C", pass, "-deps", "-test").OK().Stdout) {
		if strings.Contains(dependency, "protoactor") || strings.Contains(dependency, "go.uber.org") {
			t.Errorf("the SDK links %s", dependency)
		}
	}

	run := func() testenv.Result { return d.Gimbal("run", "--pass", pass, "--", "gcc", "-c", "x.c") }
	server := func() os.FileInfo {
		built, _ := filepath.Glob(filepath.Join(testenv.Cache(), "passes", "it's moved-*"))
		var newest os.FileInfo
		for _, path := range built {
			if info, err := os.Stat(path); err == nil && (newest == nil || info.ModTime().After(newest.ModTime())) {
				newest = info
			}
		}
		return newest
	}
	run().OK().Says("strcpy does not know the size of to_1 [pass-9-lives]")
	first := server()
	if run().OK(); !os.SameFile(first, server()) {
		t.Error("an unchanged pass was linked again")
	}

	source := d.Read(pass + "/main.go")
	d.Write(pass+"/main.go", strings.Replace(source, "does not know", "ignores", 1))
	run().OK().Says("strcpy ignores")

	// The server that is still in the cache must not stand in for a broken source.
	d.Write(pass+"/main.go", strings.Replace(source, "c.Warnf", "c.Wranf", 1))
	if r := run().Says("the pass ./it's moved does not build", "\nit's moved/main.go:15:6: c.Wranf undefined"); r.Status != 2 {
		t.Errorf("status %d, want 2", r.Status)
	}
}

func TestNewKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{"mine/main.go": "precious"})
	d.Gimbal("new", "mine").Fails().Says("mine is not empty")
	d.Gimbal("new", "mine/main.go").Fails().Says("not a directory")
	if d.Read("mine/main.go") != "precious" {
		t.Error("the file was overwritten")
	}
}

func TestDirectoryThatIsNoPass(t *testing.T) {
	t.Parallel()
	d := offlineDir(t, map[string]string{"bare/x.c": "", "lib/go.mod": "module lib\n", "lib/lib.go": "package lib\n"})
	d.Gimbal("passes", "./bare").Fails().Says("./bare does not build", "gimbal new")
	d.Gimbal("passes", "./lib").Fails().Says("./lib must be package main")
	d.Run("sh", "-c", "cd lib && gimbal passes .").Fails().Says(". must be package main")
	d.Env = []string{"PATH=/nowhere"}
	d.Gimbal("passes", "./lib").Fails().Says("needs go in PATH")
}
