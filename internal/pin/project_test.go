package pin_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A project is a directory with a scripted server installed as PIN's is.
type project struct {
	*testenv.Dir
	t       *testing.T
	cc      string
	options string   // of the pass, each after a comma
	flags   []string // for gimbal, after the pass
}

// The space is there because the original's checksum command trips over one.
const serverDir = "pin home/"

func newProject(t *testing.T, script string, files map[string]string) *project {
	t.Helper()
	r := &project{Dir: testenv.NewDir(t, files), t: t, cc: testenv.GCC(t).CC, options: ",log_level=0"}
	r.Env = []string{"SCRIPT=" + script, "TRANSCRIPTS=" + testenv.Root() + "/internal/pin/testdata/transcripts"}
	r.Write(serverDir+"libpin_user.so", "passes")
	r.Write(serverDir+"libpin_user.sha256", fmt.Sprintf("%x  libpin_user.so\n", sha256.Sum256([]byte("passes"))))
	if err := os.Symlink(testenv.Self(t), r.Join(serverDir+"pin_server")); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *project) pass() string { return "pin:" + serverDir + "pin_server" + r.options }

func (r *project) build(command ...string) testenv.Result {
	r.t.Helper()
	return r.Gimbal(slices.Concat([]string{"run", "--quiet", "--report", "report.json", "--pass", r.pass()}, r.flags, []string{"--"}, command)...)
}

func (r *project) compile(args ...string) testenv.Result {
	r.t.Helper()
	return r.build(append([]string{r.cc, "-O2", "-fchecking"}, args...)...)
}

// counts checks the first pass's line of the report.
func (r *project) counts(functions, changed, skipped int) {
	r.t.Helper()
	if pass := r.Report().Passes[0]; pass.Functions != functions || pass.Changed != changed || pass.Skipped != skipped {
		r.t.Errorf("the report has %+v, not %d functions, %d changed and %d skipped", pass, functions, changed, skipped)
	}
}

// prints runs a.out.
func (r *project) prints(text string) {
	r.t.Helper()
	testenv.Equal(r.t, "the program's output", r.Run("./a.out").OK().Stdout, text+"\n")
}

// leavesAlone checks that a.o is what plain GCC makes.
func (r *project) leavesAlone(args ...string) {
	r.t.Helper()
	r.Run(r.cc, append([]string{"-O2", "-fchecking", "-c", "-o", "plain.o"}, args...)...).OK()
	if r.Read("plain.o") != r.Read("a.o") {
		r.t.Error("the object differs from plain GCC's")
	}
}

func testdata(t *testing.T, name string) map[string]string {
	t.Helper()
	return map[string]string{"a.c": testenv.ReadFile(t, "testdata/"+name)}
}
