package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/report"
)

// Dir is a temporary directory in which a test runs commands.
type Dir struct {
	Path    string
	Env     []string // added to the environment of each command
	t       testing.TB
	raceEnv []string
}

// NewDir makes a directory that holds the given files, by relative name.
func NewDir(t testing.TB, files map[string]string) *Dir {
	t.Helper()
	d := &Dir{Path: t.TempDir(), t: t, raceEnv: watchRaces(t)}
	for name, text := range files {
		d.Write(name, text)
	}
	return d
}

// Join returns the absolute path of a file in the directory.
func (d *Dir) Join(name string) string {
	return filepath.Join(d.Path, name)
}

// Write makes a file, which is executable if it starts with "#!".
func (d *Dir) Write(name, text string) {
	d.t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	// A child forked meanwhile would hold a script open, so that it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := d.Join(name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), mode)); err != nil {
		d.t.Fatal(err)
	}
}

// Read returns the contents of a file in the directory.
func (d *Dir) Read(name string) string {
	d.t.Helper()
	return ReadFile(d.t, d.Join(name))
}

// ReadJSON decodes a file in the directory into value.
func (d *Dir) ReadJSON(name string, value any) {
	d.t.Helper()
	if err := json.Unmarshal([]byte(d.Read(name)), value); err != nil {
		d.t.Fatalf("%s: %v", name, err)
	}
}

// Report returns what `--report report.json` wrote in the directory.
func (d *Dir) Report() (r report.Report) {
	d.t.Helper()
	d.ReadJSON("report.json", &r)
	return r
}

// Files returns the contents of the files that match a pattern such as "*.o", by name.
func (d *Dir) Files(pattern string) map[string]string {
	d.t.Helper()
	names, err := fs.Glob(os.DirFS(d.Path), pattern)
	if err != nil {
		d.t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range names {
		files[name] = d.Read(name)
	}
	return files
}

// Take is like [Dir.Files], but also removes the files.
func (d *Dir) Take(pattern string) map[string]string {
	d.t.Helper()
	files := d.Files(pattern)
	for name := range files {
		if err := os.Remove(d.Join(name)); err != nil {
			d.t.Fatal(err)
		}
	}
	return files
}

// ReadFile returns the contents of a file, or fails the test.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Command prepares a command in a process group of its own, which is killed
// if the command outlasts the test or 15 minutes.
func (d *Dir) Command(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.t.Context(), 15*time.Minute)
	d.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = d.Path
	// Under 'make test', a test's own make must not take itself for a sub-make.
	cmd.Env = slices.Concat(os.Environ(), []string{"GIMBAL_CACHE=" + Cache(), "LC_ALL=C", "MAKEFLAGS=", "MAKELEVEL=0"}, d.raceEnv, d.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Result is what a command did.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 if a signal ended it
	command        string
	t              testing.TB
}

// Run runs a command to its end, with whatever status.
func (d *Dir) Run(name string, args ...string) Result {
	d.t.Helper()
	var stdout, stderr strings.Builder
	cmd := d.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		d.t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), cmd.String(), d.t}
}

// Gimbal runs gimbal to its end, with whatever status.
func (d *Dir) Gimbal(args ...string) Result {
	d.t.Helper()
	return d.Run(Binary(d.t), args...)
}

// OK fails the test unless the command succeeded.
func (r Result) OK() Result {
	r.t.Helper()
	if r.Status != 0 {
		r.t.Fatalf("%s: status %d\n%s%s", r.command, r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// Fails fails the test if the command succeeded.
func (r Result) Fails() Result {
	r.t.Helper()
	if r.Status == 0 {
		r.t.Fatalf("%s: succeeded\n%s%s", r.command, r.Stdout, r.Stderr)
	}
	return r
}

// Says fails the test unless standard error holds each of the texts.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stderr, text) {
			r.t.Errorf("%s: no %q on standard error:\n%s", r.command, text, r.Stderr)
		}
	}
	return r
}

// Prints fails the test unless standard output holds each of the texts.
func (r Result) Prints(texts ...string) Result {
	r.t.Helper()
	Contains(r.t, r.Stdout, texts...)
	return r
}

// summary is how a run ends that is complete.
var summary = regexp.MustCompile(`(?m)^(gimbal: the results cover only .*\n)?gimbal: \d+ units? \(\d+ compiled, \d+ reused\), .* changed\n\z`)

// Messages returns standard error without the summary of a run that is complete.
func (r Result) Messages() string { return summary.ReplaceAllString(r.Stderr, "") }

// Quiet fails the test unless [Result.Messages] is empty.
func (r Result) Quiet() Result {
	r.t.Helper()
	if r.Messages() != "" {
		r.t.Errorf("%s: unexpected on standard error:\n%s", r.command, r.Stderr)
	}
	return r
}
