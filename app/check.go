package app

// Running read-only passes over a compilation database.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/gcc/compdb"
	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// A Check is commands to run for their findings alone.
type Check struct {
	Commands []*compdb.Command
	// The commands come from so many entries, out of all that the database has.
	Chosen, Entries int
	Jobs            int
	Stderr          io.Writer // gets what each compiler prints, in one piece
	Colour          bool
	// Progress, if set, is called after each command, and may be called concurrently.
	Progress func(done, missed, findings int)
}

// Check runs the commands that have no record, until ctx ends. [Engine.Gather] comes next, and says whether the check has failed.
func (e *Engine) Check(ctx context.Context, check Check) error {
	if err := e.passes.checkReadOnly(); err != nil {
		return err
	}
	c := &checking{Check: check, engine: e, book: e.book.Check(e.checkKey()), compilers: map[string]func() (compiler, error){}}
	var group errgroup.Group
	// Starting a compiler takes about as many descriptors as serving one.
	group.SetLimit(max(1, min(check.Jobs, e.Capacity()/3)))
	for _, command := range check.Commands {
		key := command.CompilerKey()
		if c.compilers[key] == nil {
			c.compilers[key] = sync.OnceValues(func() (compiler, error) { return c.hook(ctx, command) })
		}
	}
	for _, command := range check.Commands {
		group.Go(func() error {
			if err := c.run(ctx, command); err != nil {
				c.book.Miss(missed(ctx, command, err))
			}
			if check.Progress != nil {
				check.Progress(c.book.Progress())
			}
			return nil
		})
	}
	_ = group.Wait()
	e.checks, e.build.Failed = true, ctx.Err() != nil
	if e.settle(); check.Chosen < check.Entries {
		e.account.Scope = report.ScopeFiles
		if !e.options.Settings.Quiet || e.passes.sumsUp() {
			e.account.Notes = append(e.account.Notes, fmt.Sprintf("the results, also those of whole-build steps, cover only the named files: %d of the database's %d entries",
				check.Chosen, check.Entries))
		}
	}
	return nil
}

func (p *passSet) checkReadOnly() error {
	var refused []string
	for _, step := range p.plan.Steps {
		if step.Info.Rewrites {
			refused = append(refused, step.Info.Name+" rewrites code")
		}
	}
	if len(refused) > 0 {
		return RefusePasses(refused...)
	}
	return nil
}

// RefusePasses returns the error for passes that a check cannot run, each with its reason.
func RefusePasses(reasons ...string) error {
	return fmt.Errorf("a check makes no code, so it takes only read-only passes: %s; use 'gimbal run', or name the others with --pass", strings.Join(reasons, "; "))
}

// checkKey is empty if the results of one check cannot serve another.
func (e *Engine) checkKey() string {
	if e.passes.digestIncomplete {
		return ""
	}
	key := e.Digest()
	if e.passes.plan.Filters() { // their globs are relative
		for _, pass := range e.passes.given {
			base, _ := filepath.Abs(pass.Dir)
			key += "\x00" + base
		}
	}
	return key
}

// A checking is the state of [Engine.Check].
type checking struct {
	Check
	engine    *Engine
	book      *account.Check
	compilers map[string]func() (compiler, error) // by compdb.Command.CompilerKey
	printing  sync.Mutex
}

// A compiler is what makes a driver talk to the engine.
type compiler struct {
	identity   string
	flags, env []string
}

func (c *checking) hook(ctx context.Context, command *compdb.Command) (hooked compiler, err error) {
	scratch, err := os.MkdirTemp(string(c.engine.directory), "compiler")
	if err != nil {
		return hooked, err
	}
	driver, identity, err := command.Compiler(ctx, scratch)
	if err != nil {
		return hooked, err
	}
	hooked.flags, hooked.env, err = gcc.CheckFlags(ctx, driver, c.engine.Socket(), c.engine.Digest(), scratch)
	hooked.identity = fmt.Sprintln(identity, hooked.flags)
	return hooked, err
}

func missed(ctx context.Context, command *compdb.Command, err error) account.Missed {
	m := account.Missed{Source: command.Name(), Output: command.Output, Reason: err.Error()}
	switch {
	case ctx.Err() != nil:
		m.Cause, m.Reason = "interrupted", "it was interrupted"
	case errors.Is(err, compdb.ErrClang):
		m.Cause = "clang"
	case errors.Is(err, compdb.ErrNotGCC):
		m.Cause = "compiler"
	case errors.Is(err, compdb.ErrLanguage):
		m.Cause = "language"
	}
	return m
}

// run returns an error for a command that the book has not heard of.
func (c *checking) run(ctx context.Context, command *compdb.Command) error {
	if err := cmp.Or(ctx.Err(), command.Err); err != nil {
		return err
	}
	hooked, err := c.compilers[command.CompilerKey()]()
	if err != nil {
		return err
	}
	unit := account.CheckUnit{Source: command.File, Output: command.Output, Command: hooked.identity + command.Key(), Reads: command.Reads}
	if !c.engine.options.Settings.WatchesRequests() && c.book.Reuse(unit) {
		return nil
	}
	scratch, err := os.MkdirTemp(string(c.engine.directory), "unit")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	run := account.CheckRun{Output: compdb.Output(scratch), Began: time.Now().UnixNano()}
	if run.Status, err = c.compile(ctx, command, hooked, scratch); err != nil {
		return err
	}
	run.Dependencies = compdb.Dependencies(scratch)
	c.book.Ran(unit, run)
	return nil
}

func (c *checking) compile(ctx context.Context, command *compdb.Command, hooked compiler, scratch string) (status int, err error) {
	args, env, err := command.Line(scratch)
	if err != nil {
		return 0, err
	}
	if c.Colour {
		args = append(args, "-fdiagnostics-color=always")
	}
	said, err := os.Create(filepath.Join(scratch, "said"))
	if err != nil {
		return 0, err
	}
	defer func() { _ = said.Close() }()
	driver := exec.CommandContext(ctx, command.Driver, slices.Concat(args, hooked.flags)...)
	driver.Dir, driver.Env, driver.Stdout, driver.Stderr = command.Dir, append(env, hooked.env...), said, said
	// The driver passes no signal on to its compiler, so they are stopped as a group.
	driver.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	driver.Cancel = func() error { return syscall.Kill(-driver.Process.Pid, syscall.SIGKILL) }
	if err := driver.Run(); driver.ProcessState == nil || ctx.Err() != nil {
		return 0, fmt.Errorf("the compiler cannot be run: %w", cmp.Or(ctx.Err(), err))
	}
	c.printing.Lock()
	defer c.printing.Unlock()
	_, _ = said.Seek(0, io.SeekStart)
	_, _ = io.Copy(c.Stderr, said)
	if !driver.ProcessState.Exited() {
		return 0, fmt.Errorf("the compiler ended with %s", driver.ProcessState)
	}
	return driver.ProcessState.ExitCode(), nil
}
