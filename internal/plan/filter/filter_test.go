package filter_test

import (
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func mustNew(t *testing.T, in, notIn, dir string) *filter.Filter {
	t.Helper()
	f, err := filter.New(in, notIn, dir)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestGlobs(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"[root]/src/a.c": "", "far/lib/v.c": ""})
	root := d.Join("[root]")
	if err := os.Symlink("../far/lib", root+"/vendor"); err != nil {
		t.Fatal(err)
	}
	files := strings.Fields("a.c src/a.c src/sub/b.h src2/a.c c++/x[1].c vendor/v.c vendor/../w.c ../far/lib/v.c /usr/include/stdio.h")
	for glob, want := range map[string]string{
		"src":              "src/a.c src/sub/b.h",
		"./src/":           "src/a.c src/sub/b.h",
		"src/**":           "src/a.c src/sub/b.h",
		"src/*":            "src/a.c",
		"s*/":              "src/a.c src/sub/b.h src2/a.c",
		"a.c+**/*.h":       "a.c src/sub/b.h",
		"**/a.c":           "a.c src/a.c src2/a.c",
		"/**/*.h":          "src/sub/b.h /usr/include/stdio.h",
		`c??/x\[1\].c`:     "c++/x[1].c",
		"vendor":           "vendor/v.c ../far/lib/v.c",
		"../far/*.c":       "vendor/../w.c",
		"/usr/include/*.h": "/usr/include/stdio.h",
	} {
		in, notIn := mustNew(t, glob, "", root), mustNew(t, "", glob, root)
		var got []string
		for _, file := range files {
			path := filter.Locate(root, file)
			if in.Takes(path) {
				got = append(got, file)
			}
			testenv.Equal(t, "not-in="+glob+" on "+file, notIn.Takes(path), !in.Takes(path))
		}
		testenv.Equal(t, glob, strings.Join(got, " "), want)
	}
}

func TestBadGlobs(t *testing.T) {
	for glob, want := range map[string]string{"[": "not a valid glob", "{a": "not a valid glob", `a\`: "not a valid glob", "c++": "empty item", "*/../a": "match nothing"} {
		if _, err := filter.New("", glob, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", glob, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	in, both := mustNew(t, "a", "", ""), mustNew(t, "a", "b", "")
	testenv.Equal(t, "none taken", both.Warnings("p", 0, 3), []string{"p ran on no function: in=a,not-in=b leaves out all 3"})
	testenv.Equal(t, "all taken", both.Warnings("p", 3, 0), []string{"p ran on every function: in=a,not-in=b leaves out none"})
	for _, warnings := range [][]string{in.Warnings("p", 3, 0), both.Warnings("p", 1, 2), both.Warnings("p", 0, 0), mustNew(t, "", "", "").Warnings("p", 0, 3)} {
		testenv.Equal(t, "no typo", warnings, nil)
	}
}
