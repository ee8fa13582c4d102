package campaign

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A program is one source file that links to an executable.
type program struct {
	name   string
	source string // its text
	flags  string // go after the source
	want   string // what it prints under plain GCC

	seeds  string           // the GIMBAL_CAMPAIGN_SEEDS that select it
	halves func() []program // of a batch; nil if it cannot be divided
}

func (p program) executable() string { return "./" + p.name + ".out" }

func (p program) command(c testenv.Compiler, flags string) string {
	return fmt.Sprintf("%s -fchecking %s %s %s -o %s", c.For(p.name), flags, p.name, p.flags, p.executable())
}

// plainOutput returns what a program prints when gimbal has no part in it.
func (p program) plainOutput(t *testing.T, c testenv.Compiler, flags string) string {
	d := testenv.NewDir(t, map[string]string{p.name: p.source})
	d.Run("sh", "-c", p.command(c, flags)).OK()
	return d.Run(p.executable()).OK().Stdout
}

// runMatrix checks the programs in each chosen cell, and returns once all are done.
// It also reports whether they all ran, or -run left some out.
func runMatrix(t *testing.T, programs []program) (sums *tally, complete bool) {
	sums = new(tally)
	chosen, started := cells(t), 0
	t.Run("in", func(t *testing.T) {
		for _, c := range chosen {
			t.Run(c.String(), func(t *testing.T) {
				started++
				t.Parallel()
				for _, f := range c.check(t, programs, sums) {
					c.narrow(t, f).report(t, c)
				}
			})
		}
	})
	t.Log(sums)
	return sums, started == len(chosen)
}

type failure struct {
	program program
	flags   string
	problem string
}

// check builds the programs with each of the level's sets of flags, and runs them.
func (c cell) check(t *testing.T, programs []program, sums *tally) []failure {
	var dirs []*testenv.Dir
	for _, flags := range c.level.flags {
		dirs = append(dirs, c.build(t, programs, flags, sums))
	}
	var failures []failure
	for _, p := range programs {
		for n, flags := range c.level.flags {
			problem := c.problem(t, dirs[n], p, flags)
			if problem == "" && n > 0 && !bytes.Equal(loaded(t, dirs[0], p), loaded(t, dirs[n], p)) {
				problem = "its code differs from that at " + c.level.flags[0]
			}
			if problem != "" {
				failures = append(failures, failure{p, flags, problem})
				break
			}
		}
	}
	return failures
}

// build compiles all programs in one run of gimbal, which then compiles the passes' runtimes only once.
func (c cell) build(t *testing.T, programs []program, flags string, sums *tally) *testenv.Dir {
	d := testenv.NewDir(t, nil)
	var script strings.Builder
	for _, p := range programs {
		d.Write(p.name, p.source)
		fmt.Fprintf(&script, "%s 2>%s.log\n", p.command(c.compiler, flags), p.name)
	}
	d.Write("build.sh", script.String()+"exit 0\n")
	sums.add(t, c, c.gimbal(d, "sh", "build.sh"))
	return d
}

// gimbal runs a build with the cell's passes, and returns the report.
func (c cell) gimbal(d *testenv.Dir, command ...string) report.Report {
	d.Gimbal(slices.Concat([]string{"run", "--report", "report.json"}, c.passFlags(), []string{"--"}, command)...).OK()
	return d.Report()
}

// problem says what is wrong with a program that was built in d, if anything.
func (c cell) problem(t *testing.T, d *testenv.Dir, p program, flags string) string {
	if _, err := os.Stat(d.Join(p.executable())); err != nil {
		return "it does not compile:\n" + d.Read(p.name+".log")
	}
	want := p.want
	for _, hooks := range [][]string{nil, {"GIMBAL_FUEL=" + rewriting.Never, "GIMBAL_FAIL=" + rewriting.Never, "GIMBAL_TRACE=" + os.DevNull}} {
		got := d.Run("env", append(hooks, "timeout", "300", p.executable())...)
		if got.Stdout != want {
			want = p.plainOutput(t, c.compiler, flags)
		}
		if got.Status != 0 || got.Stdout != want {
			return fmt.Sprintf("with the variables %v, it ends with status %d and prints\n%s%sin place of\n%s",
				hooks, got.Status, got.Stdout, got.Stderr, want)
		}
	}
	if want != p.want {
		t.Logf("%s prints something else at %s than at -O0, but so it does under plain GCC", p.name, flags)
	}
	return ""
}

// loaded returns the code and data of an executable.
func loaded(t *testing.T, d *testenv.Dir, p program) []byte {
	image := []byte(d.Read(p.executable()))
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	var contents []byte
	for _, s := range file.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type == elf.SHT_PROGBITS {
			contents = append(contents, image[s.Offset:s.Offset+s.Size]...)
		}
	}
	return contents
}

// narrow halves a batch for as long as one half fails by itself.
func (c cell) narrow(t *testing.T, f failure) failure {
	if f.program.halves != nil {
		if smaller := c.check(t, f.program.halves(), new(tally)); len(smaller) > 0 {
			return c.narrow(t, smaller[0])
		}
	}
	return f
}

func (f failure) report(t *testing.T, c cell) {
	p := f.program
	if err := os.WriteFile(filepath.Join(t.ArtifactDir(), p.name), []byte(p.source), 0o644); err != nil {
		t.Error(err)
	}
	variables := "GIMBAL_CAMPAIGN=full"
	if p.seeds != "" {
		variables += " GIMBAL_CAMPAIGN_SEEDS=" + p.seeds
	}
	t.Errorf("%s, %s at=%s, %s: %s\nTo repeat it, and keep the source:\n\t%s go test ./e2e/campaign -v -artifacts -run '%s$'\n"+
		"To build that source:\n\tgimbal run %s -- %s",
		p.name, c.row, c.at, f.flags, f.problem, variables, t.Name(), strings.Join(c.passFlags(), " "), p.command(c.compiler, f.flags))
}
