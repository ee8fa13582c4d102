package check

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	forbid  = "--pass forbid-calls,names=system"
	calling = "int system(const char *);\nint a(void) { return system(\"true\"); }\n"
	clean   = "int b(void) { return 0; }\n"
	finding = "a.c:2:22: warning: call to forbidden function 'system'"
)

// A project keeps gimbal's own outputs out of its tree.
type project struct {
	*testenv.Dir
	t   *testing.T
	cc  string
	out *testenv.Dir
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	return &project{Dir: testenv.NewDir(t, files), t: t, cc: testenv.GCC(t).CC, out: testenv.NewDir(t, nil)}
}

type entry map[string]any

// write makes the database. CC in a command is the compiler, and the directory is by default the project's.
func (p *project) write(entries ...entry) {
	p.t.Helper()
	for _, e := range entries {
		if command, has := e["command"].(string); has {
			e["command"] = strings.ReplaceAll(command, "CC ", p.cc+" -fchecking ")
		}
		if _, has := e["directory"]; !has {
			e["directory"] = p.Path
		}
	}
	text, err := json.MarshalIndent(entries, "", " ")
	if err != nil {
		p.t.Fatal(err)
	}
	p.Write("compile_commands.json", string(text))
}

// commands makes a database of commands that each end with their source.
func (p *project) commands(commands ...string) {
	p.t.Helper()
	var entries []entry
	for _, command := range commands {
		entries = append(entries, entry{"command": command, "file": command[strings.LastIndex(command, " ")+1:]})
	}
	p.write(entries...)
}

// An outcome is a check, or a run, that has ended.
type outcome struct {
	testenv.Result
	report.Report
	sarif string
	t     *testing.T
}

func (p *project) gimbal(command, args string) outcome {
	p.t.Helper()
	files := []string{command, "--report", p.out.Join("report.json"), "--sarif", p.out.Join("out.sarif")}
	o := outcome{t: p.t, Result: p.Gimbal(slices.Concat(files, strings.Fields(args))...)}
	if _, err := os.Stat(p.out.Join("report.json")); err != nil {
		p.t.Fatalf("no report:\n%s", o.Stderr)
	}
	o.Report, o.sarif = p.out.Report(), p.out.Read("out.sarif")
	p.out.Take("report.json")
	return o
}

// check fails the test if the check writes anything in the project.
func (p *project) check(args string) outcome {
	p.t.Helper()
	before := p.tree()
	o := p.gimbal("check", args)
	testenv.Equal(p.t, "the tree after a check", p.tree(), before)
	return o
}

func (p *project) tree() (files []string) {
	_ = filepath.WalkDir(p.Path, func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil {
			files = append(files, path+" "+info.ModTime().String())
		}
		return nil
	})
	return files
}

func (o outcome) has(status int, complete bool, units string) outcome {
	o.t.Helper()
	var words []string
	for _, unit := range o.UnitList {
		words = append(words, strings.TrimSuffix(unit.Source+":"+unit.State+"/"+unit.Cause, "/"))
	}
	if got := strings.Join(words, " "); got != units || o.Complete != complete || o.Status != status {
		o.t.Errorf("got %s, complete: %t, status %d\nwant %s, complete: %t, status %d\n%s", got, o.Complete, o.Status, units, complete, status, o.Stderr)
	}
	return o
}

func (o outcome) complete(units string) outcome {
	o.t.Helper()
	return o.has(0, true, units)
}

func (o outcome) findings(want int) outcome {
	o.t.Helper()
	if got := o.Passes[0].Findings; got != want {
		o.t.Errorf("got %d findings, want %d\n%s", got, want, o.Stderr)
	}
	return o
}

// equals checks that a check has the results of a build.
func (o outcome) equals(built outcome) {
	o.t.Helper()
	built.OK()
	testenv.Equal(o.t, "the passes' sums", o.Passes, built.Passes)
	testenv.Equal(o.t, "the SARIF", o.sarif, built.sarif)
}
