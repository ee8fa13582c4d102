// Package doctor finds out whether this machine's compilers can run passes.
package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// A checklist prints the result of each check, and remembers whether one has failed.
type checklist struct {
	out    io.Writer
	failed bool
}

func (c *checklist) write(verdict, text string) {
	_, _ = fmt.Fprintf(c.out, "%-5s %s\n", verdict, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n      "))
}

func (c *checklist) check(what string, err error) {
	if err != nil {
		c.failed = true
		c.write("FAIL", what+"\n"+err.Error())
		return
	}
	c.write("ok", what)
}

// Run checks the named compilers, or else all that it finds, with the
// gimbal executable self. It reports whether every check passed.
func Run(ctx context.Context, out io.Writer, self string, named []string) bool {
	c := &checklist{out: out}
	if !c.checkCache() {
		return false
	}
	names, checked := named, map[string]bool{}
	if len(named) == 0 {
		names = candidates()
	}
	for _, name := range names {
		found, err := identify(ctx, name)
		switch {
		case ctx.Err() != nil:
			return false
		case err != nil && len(named) > 0:
			c.check(name, err)
		case err == nil && (len(named) > 0 || !checked[found.cc1]):
			checked[found.cc1] = true
			c.check(found.String(), found.runTrialPass(ctx, self))
		}
	}
	if len(checked) == 0 && len(named) == 0 {
		c.check("no GCC is in PATH", toolchain.Missing("gcc", "g++", "gcc-c++"))
	}
	c.noteTools()
	return !c.failed
}

func (c *checklist) noteTools() {
	has := func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	}
	if !has("go") {
		c.write("note", "go is not in PATH: passes in Go source, as from 'gimbal new', need it (https://go.dev/dl)")
	}
	if has("clang") {
		c.write("note", "Clang cannot be hooked: a run warns of the files that it compiles")
	}
	if has("sccache") {
		c.write("note", "sccache is refused under 'gimbal run'; Meson picks it unless CC and CXX are set")
	}
}

// runTrialPass runs a pass in the compiler, as a build would.
func (c compiler) runTrialPass(ctx context.Context, self string) error {
	if err := c.CheckPrerequisites(ctx); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "gimbal-doctor")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	root, _ := cache.Root.Path()
	run := exec.CommandContext(ctx, self, "run", "--pass", "lower-switch", "--report", "report.json", "--",
		c.Path, "-fchecking", "-S", "-x", "c", "-o", "probe.s", "-")
	run.Dir, run.Env = dir, append(os.Environ(), "GIMBAL_CACHE="+root)
	run.Stdin = strings.NewReader("int f(int n) { switch (n) { case 1: return 5; case 4: return 2; } return 0; }\n")
	run.Cancel = func() error { return run.Process.Signal(syscall.SIGTERM) }
	output, err := run.CombinedOutput()
	if err != nil {
		// The run's own warnings repeat the compiler's.
		messages, _, _ := strings.Cut(string(output), "\ngimbal: warning:")
		return fmt.Errorf("a trial run failed (%w):\n%s", err, messages)
	}
	var totals report.Report
	text, err := os.ReadFile(filepath.Join(dir, "report.json"))
	if err := errors.Join(err, json.Unmarshal(text, &totals)); err != nil {
		return err
	}
	if totals.Passes[0].Changed != 1 {
		return fmt.Errorf("a trial run reached no pass:\n%s", output)
	}
	return nil
}
