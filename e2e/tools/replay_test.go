package tools_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const stores = `int a, b;
void f(void) { a = 1; b = 2; }
void g(void) { b = 3; }
`

var advice = regexp.MustCompile(`(?m)^gimbal: to run it again without GCC: (.*) (\S+\.json)$`)

func moody(t *testing.T) string { return testenv.Build(t, "./e2e/tools/testdata/moody") }

func TestPrintedCommandFailsInTheSameWay(t *testing.T) {
	t.Parallel()
	server := moody(t)
	for mood, cause := range map[string]string{
		"panic":   "panic: answers [true false] (at ",
		"error":   "returned an error: answers [true false]",
		"exit":    "answers [true false]",
		"invalid": "invalid patch",
	} {
		t.Run(mood, func(t *testing.T) {
			const odd = `it's $HOME, "a" dir`
			d := testenv.NewDir(t, map[string]string{odd + "/x.c": stores})
			if d.Path = d.Join(odd); os.Symlink(server, d.Join("server")) != nil {
				t.Fatal("cannot link the server")
			}
			failed := d.Gimbal("run", "--retries=0", "--pass", "./server,mood="+mood, "--", testenv.GCC(t).CC, "-fchecking", "-c", "x.c").Fails().Says(cause)
			command := advice.FindStringSubmatch(failed.Stderr)
			if command == nil {
				t.Fatalf("no command in:\n%s", failed.Stderr)
			}
			elsewhere := testenv.NewDir(t, nil)
			elsewhere.Env = []string{"PATH=/nowhere"}
			r := elsewhere.Run("/bin/sh", "-c", command[1]+" "+command[2]).Says(cause, "pass 'moody' failed on function 'f'")
			if r.Prints("func f()"); r.Status != 1 {
				t.Errorf("status %d, want 1", r.Status)
			}
		})
	}
}

func TestSkippingSavesOneSnapshotForAUnit(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{"x.c": stores})
	r := d.Gimbal("run", "--on-failure=skip", "--pass", moody(t)+",mood=error", "--", testenv.GCC(t).CC, "-c", "x.c").OK().Says("'f'", "'g'")
	if n := len(advice.FindAllString(r.Stderr, -1)); n != 1 {
		t.Errorf("%d commands, want 1:\n%s", n, r.Stderr)
	}
}

// Every release must pass this with the file as it is.
func TestSnapshotOfVersion1(t *testing.T) {
	t.Parallel()
	server, saved := moody(t), testenv.ReadFile(t, "testdata/snapshot-v1.json")
	d := testenv.NewDir(t, map[string]string{"v1.json": saved, "mailed.json": "\uFEFF" + strings.ReplaceAll(saved, "\n", "\r\n")})
	for _, file := range []string{"v1.json", "mailed.json"} {
		d.Gimbal("replay", "--pass", server+",mood=fine", file).OK().Prints("x.c:2:18: note: answers [true false] [moody]", "// after moody", "@a = store 42")
	}
	d.Gimbal("replay", "--pass", server+",mood=curious", "v1.json").OK().Prints("never asked 1 of 3 questions", "[true false true]")
	d.Gimbal("replay", "--pass", "stats", "v1.json").OK().Prints("// counted 1: functions", "// stats changes nothing")

	// In the server's own process a panic is left for a debugger to catch.
	d.Run(server, "replay", "v1.json").Fails().Says("panic: answers [true false]", "goroutine 1 [running]", "moody/main.go:")
}

func TestReplayRefusesBadInput(t *testing.T) {
	t.Parallel()
	saved := testenv.ReadFile(t, "testdata/snapshot-v1.json")
	for text, want := range map[string]string{
		"":                   "not a gimbal snapshot",
		`{"version": 1}`:     "not a gimbal snapshot",
		saved[:len(saved)/2]: "or a damaged one",
		saved:                "name a pass of your own with --pass",
		strings.Replace(saved, `"version": 1`, `"version": 2`, 1):      "its version is 2, and this gimbal reads version 1",
		strings.Replace(saved, `"tables"`, `"chairs"`, 1):              "the snapshot is damaged",
		strings.Replace(saved, `"pass": "moody"`, `"pass": "./me"`, 1): "is not the name of a pass",
	} {
		if r := testenv.NewDir(t, map[string]string{"s": text}).Gimbal("replay", "s").Says(want); r.Status != 2 {
			t.Errorf("%s: status %d, want 2", want, r.Status)
		}
	}
}
