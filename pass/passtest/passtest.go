// Package passtest tests a pass with a real GCC.
//
//	func TestNoGets(t *testing.T) { passtest.Compile(t, NoGets, "testdata/input.c") }
//
//	func TestRemMask(t *testing.T) {
//		passtest.Run(t, RemMask, "testdata/mask.c").Golden("testdata/mask.golden")
//	}
//
// The source states each finding that it should get in a comment on that line,
// as one quoted regular expression for each:
//
//	gets(line); // want "gets can overflow"
//
// A missing finding fails the test, and so does a surplus one.
//
// The pass runs inside the test's process, so breakpoints and coverage work.
// It runs more than once on each function, as under gimbal's --twice, and the
// test fails if the replies differ.
// GCC always runs with -fchecking, which verifies the code that it gets back.
package passtest

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A Config says how to compile. Its zero value is ready to use.
type Config struct {
	Options string   // for the pass, as in "at=late,names=a+b"
	Flags   []string // for the compiler, such as -O2 or -lm
	CC, CXX string   // by default gcc and g++
	Gimbal  string   // by default $GIMBAL, or else gimbal in PATH
	Args    []string // for gimbal run, such as a --pass to run first
	Env     []string // added to the environment of gimbal and the compiler
}

// Compile is [Config.Compile] with the defaults.
func Compile(t testing.TB, p *pass.Pass, file string) *Result {
	t.Helper()
	return Config{}.Compile(t, p, file)
}

// Run is [Config.Run] with the defaults.
func Run(t testing.TB, p *pass.Pass, files ...string) *Result {
	t.Helper()
	return Config{}.Run(t, p, files...)
}

// Compile compiles a C or C++ file with the pass, and checks its "want" comments.
// The compilation may fail only through the pass's own Errorf.
func (c Config) Compile(t testing.TB, p *pass.Pass, file string) *Result {
	t.Helper()
	return c.build(t, p, []string{file}, false)
}

// Run is like Compile, but links the files into a program, once with the pass and
// once with plain GCC. It runs both, and fails the test unless they print the
// same and exit with the same status.
func (c Config) Run(t testing.TB, p *pass.Pass, files ...string) *Result {
	t.Helper()
	r := c.build(t, p, files, true)
	plain := filepath.Join(t.TempDir(), filepath.Base(r.File))
	if out := execute(t, c.Env, c.compiler(files, plain)...); out.Status != 0 {
		t.Fatalf("plain GCC failed:\n%s", out.Stderr)
	}
	want := executeFor(t, programLimit, nil, plain)
	if want.Status < 0 {
		t.Fatalf("the program is killed by a signal even without the pass:\n%v", want)
	}
	if r.Output = r.Exec(); r.Output != want {
		t.Errorf("%s changed what the program does.\nWith the pass: %v\nWith plain GCC: %v", p.Name, r.Output, want)
	}
	return r
}

func (c Config) compiler(files []string, output string) []string {
	driver, inputs := cmp.Or(c.CC, "gcc"), files
	if slices.ContainsFunc(files, func(file string) bool { return language(file) == "c++" }) {
		// Left to itself, g++ would take C for C++.
		driver, inputs = cmp.Or(c.CXX, "g++"), nil
		for _, file := range files {
			inputs = append(inputs, "-x", language(file), file)
		}
	}
	return slices.Concat([]string{driver, "-fchecking", "-o", output}, inputs, c.Flags)
}

func language(file string) string {
	switch filepath.Ext(file) {
	case ".c":
		return "c"
	case ".cc", ".cpp", ".cxx", ".c++", ".C":
		return "c++"
	}
	return "none"
}

func (c Config) build(t testing.TB, p *pass.Pass, files []string, link bool) *Result {
	t.Helper()
	gimbal, err := exec.LookPath(cmp.Or(c.Gimbal, os.Getenv("GIMBAL"), "gimbal"))
	if err != nil {
		t.Fatalf("passtest needs gimbal in PATH, or its path in $GIMBAL: %v", err)
	}
	dir := t.TempDir()
	r := &Result{File: filepath.Join(dir, "program"), t: t}
	if !link {
		r.File += ".o"
		c.Flags = append([]string{"-c"}, c.Flags...)
	}
	watch := newWatcher(p)
	server, stop, err := serve(watch.passes())
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	if c.Options != "" {
		server += "," + c.Options
	}
	report := filepath.Join(dir, "report.json")
	// The time limit leaves room for a debugger; go test has its own.
	out := execute(t, c.Env, slices.Concat(
		[]string{gimbal, "run", "--config", os.DevNull, "--twice", "--retries", "0", "--timeout", "24h", "--report", report},
		c.Args, []string{"--pass", server, "--"}, c.compiler(files, r.File))...)
	out.Stderr = notForTests.ReplaceAllString(out.Stderr, "")
	r.Stderr = out.Stderr
	var ofUnits []found
	r.Funcs, ofUnits = watch.results()
	r.setFindings(append(ofUnits, watch.addGathered(r, files)...))

	sums, err := readReport(report)
	refused := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == "error" })
	if err != nil || sums.Units == 0 || sums.FailedUnits > 0 || out.Status != 0 && (link || !refused) {
		t.Fatalf("cannot compile %s with %s:\n%s", strings.Join(files, " "), p.Name, out.Stderr)
	}
	own := sums.Passes[len(sums.Passes)-2] // an observer follows it
	if own.Skipped > 0 || len(r.Funcs) == 0 {
		t.Fatalf("%s did not run on all of %s, or no function was compiled:\n%s", p.Name, strings.Join(files, " "), out.Stderr)
	}
	if own.WholeBuild != nil && own.WholeBuild.Result == "failed" {
		t.Fatalf("the whole-build step of %s failed:\n%s", p.Name, out.Stderr)
	}
	r.Counters = own.Counters
	checkWants(t, files, r.Findings)
	return r
}

// The replay command names a server that ends with the test, and the summary is of no build.
var notForTests = regexp.MustCompile("(?m)^(" + replay.Advice + `|gimbal: \d+ units? \(|gimbal: the results cover only).*\n`)

// A summary is the part of gimbal's report that a test needs.
type summary struct {
	Units       int
	FailedUnits int `json:"failed_units"`
	Passes      []struct {
		Skipped    int
		Counters   map[string]int
		WholeBuild *struct{ Result string } `json:"whole_build"`
	}
}

func readReport(path string) (sums summary, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &sums)
	}
	return sums, err
}
