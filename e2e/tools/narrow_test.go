package tools_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// Each function's letter is printed as it is, or as * (42) once moody has rewritten it.
func letters(t *testing.T) *testenv.Dir {
	setters := func(names ...string) (text string) {
		for _, name := range names {
			text += fmt.Sprintf("void set_%s(char *p) { *p = '%[1]s'; }\n", name)
		}
		return text
	}
	d := testenv.NewDir(t, map[string]string{
		"one.c": setters("a", "b", "c"), "sub/two.c": setters("d", "e"),
		"main.c": `int puts(const char *); void set_a(char *), set_b(char *), set_c(char *), set_d(char *), set_e(char *);
			char s[6]; int main(void) { set_a(s), set_b(s + 1), set_c(s + 2), set_d(s + 3), set_e(s + 4), puts(s); }`,
		"build": "#!/bin/sh\n$CC -fchecking -c one.c & $CC -fchecking -c sub/two.c && wait $!\n",
	})
	d.Env = []string{"CC=" + testenv.GCC(t).CC}
	d.Run(testenv.GCC(t).CC, "-c", "main.c").OK()
	return d
}

func buildAndRun(t *testing.T, d *testenv.Dir, flags ...string) (string, testenv.Result) {
	t.Helper()
	r := d.Gimbal(slices.Concat([]string{"run", "--pass", moody(t)}, flags, []string{"--", "./build"})...).OK()
	d.Run(testenv.GCC(t).CC, "main.o", "one.o", "two.o").OK()
	return strings.TrimSpace(d.Run("./a.out").OK().Stdout), r
}

func TestOnlyAndBisectChooseFunctions(t *testing.T) {
	t.Parallel()
	d := letters(t)
	for _, test := range []struct{ flags, want, says string }{
		{"--only set_[be]", "a*cd*", ""},
		{"--only set_a --only *@two.c", "*bc**", ""},
		{"--only sit_*", "abcde", "--only sit_* matches no function"},
		{"--bisect 0", "abcde", "--bisect 0 of 3"},
		{"--bisect 2", "**c**", "  set_b@one.c (changed)\n  set_e@sub/two.c (changed)\n"},
		{"--bisect 2 --only *@one.c", "**cde", "in each unit:\n  set_b@one.c (changed)\n"},
		{"--bisect 9", "*****", "--bisect 9 of 3; no included function has the number 9"},
	} {
		got, r := buildAndRun(t, d, append(strings.Fields(test.flags), "--report", "report.json")...)
		if r.Says(test.says); got != test.want {
			t.Errorf("%s: the program prints %s, want %s", test.flags, got, test.want)
		}
		sums := d.Report()
		reader, writer, chosen := sums.Passes[0], sums.Passes[1], strings.Count(test.want, "*")
		if reader.Functions != 5 || writer.Functions != chosen || writer.Excluded != 5-chosen || writer.Skipped != 0 {
			t.Errorf("%s: the report has %+v", test.flags, sums.Passes)
		}
		if (sums.Bisect != nil) != strings.Contains(test.flags, "bisect") {
			t.Errorf("%s: the report's bisect is %+v", test.flags, sums.Bisect)
		}
	}
}

func TestNarrowingInTheConfigFileAndUnderCcache(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ccache")
	d := letters(t)
	d.Env = []string{"CC=ccache " + testenv.GCC(t).CC, "CCACHE_DIR=" + d.Join("ccache")}
	for _, test := range [][2]string{{`only = ["set_a"]`, "*bcde"}, {`only = "set_b"`, "a*cde"}, {"bisect = 1", "*bc*e"}, {"", "*****"}, {`only = "set_a"`, "*bcde"}} {
		d.Write("gimbal.toml", test[0])
		if got, _ := buildAndRun(t, d); got != test[1] {
			t.Errorf("%s: the program prints %s, want %s", test[0], got, test[1])
		}
	}
	d.Run("ccache", "--print-stats").OK().Prints("direct_cache_hit\t2\n") // in the last build alone
}

func TestBadNarrowingIsRefusedBeforeTheBuild(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	for flag, want := range map[string]string{
		"--only=operator[]": "backslash", "--only=": "NAME@FILE", "--only=f@": "NAME@FILE", "--bisect=-1": "from 0", "--sarif=no/x": "cannot write",
	} {
		d.Gimbal("run", "--pass", "stats", flag, "--", "touch", "ran").Fails().Says(want)
	}
	if _, err := os.Stat(d.Join("ran")); err == nil {
		t.Error("the build ran")
	}
}
