package app

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/gcc/strict"
	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/config"
)

// A Command is a build to run.
type Command struct {
	Args           []string
	Dir            string   // empty for the current directory
	Env            []string // nil for the engine's
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal // each is passed on to all of the build's processes
}

// Build runs the command with its compilers hooked, and returns its exit status
// as a shell would give it.
func (e *Engine) Build(command Command) (status int, err error) {
	settings := e.options.Settings
	if command.Env == nil {
		command.Env = os.Environ()
	}
	if err := e.checkDistcc(); err != nil {
		return 0, err
	}
	noRecords := e.whyNoRecords()
	hooks, err := gcc.Hook(gcc.HookOptions{
		Dir:           string(e.directory),
		Socket:        e.Socket(),
		Digest:        e.Digest(),
		Self:          e.options.Self,
		Env:           command.Env,
		Command:       command.Args,
		Distcc:        e.options.Distcc,
		ReadOnlyCache: settings.OnFailure == config.Skip,
		Recache:       e.options.EveryUnit || settings.WatchesRequests() || noRecords != "" || e.options.Resident && e.NeedsEveryUnit(),
		ByDirectory:   e.passes.plan.Filters(),
		Judged:        e.findingPolicy.IsSet(),
		Account:       e.accounts(),
		Late:          len(e.passes.pins) > 0 || !e.passes.plan.OnlyEarly(),
	})
	if err != nil {
		return 0, err
	}
	if e.accounts() {
		var store *record.Store
		if noRecords == "" {
			store, _ = record.Open(hooks.RecordKey)
		}
		e.book.Follow(store)
	}
	build := exec.Command(hooks.Command[0], hooks.Command[1:]...)
	build.Dir, build.Env = command.Dir, hooks.Env
	build.Stdin, build.Stdout, build.Stderr = command.Stdin, command.Stdout, command.Stderr
	began := time.Now()
	stopWatching, err := e.start(build)
	if err != nil {
		return 0, err
	}
	err = wait(build, command.Signals)
	if state := build.ProcessState; state != nil {
		e.stats.BuildCPU, e.stats.BuildWall = state.UserTime()+state.SystemTime(), time.Since(began)
	}
	e.build = account.Build{Root: command.Dir, Failed: err != nil, Command: build.Process.Pid, Traces: hooks.Traces, NoRecords: noRecords}
	unreached := hooks.Warnings()
	var watchErr, logErr error
	if e.build.Unhooked, watchErr = stopWatching(); watchErr != nil {
		unreached = append(unreached, watchErr.Error())
	}
	if e.build.Ccache, logErr = hooks.CcacheCalls(); logErr != nil && len(settings.Trees) == 0 {
		unreached = append(unreached, "ccache's hits may be missing from the results, since gimbal learns of them from its log: "+logErr.Error())
	}
	e.noteDistcc(hooks, command.Stderr)
	e.warnings, e.unhooked = append(e.warnings, unreached...), e.unhooked || len(unreached) > 0

	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		if how := exit.Sys().(syscall.WaitStatus); how.Signaled() {
			return 128 + int(how.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	return 0, err
}

// start starts the build, under the watch of --strict if that is asked for.
func (e *Engine) start(build *exec.Cmd) (stopWatching func() ([]strict.Unhooked, error), err error) {
	if !e.options.Settings.Strict {
		return func() ([]strict.Unhooked, error) { return nil, nil }, build.Start()
	}
	watch, err := strict.Start(build, e.options.Self)
	return watch.Stop, err
}

// NeedsEveryUnit reports whether a unit that the engine neither sees nor has a record of would be missing from the results.
func (e *Engine) NeedsEveryUnit() bool {
	settings := e.options.Settings
	return e.options.EveryUnit || settings.Report != "" || settings.ListsFindings() || settings.Fix || settings.Narrow.Bisect != nil ||
		settings.WatchesRequests() || e.passes.sumsUp()
}

func wait(build *exec.Cmd, signals <-chan os.Signal) error {
	done := make(chan error, 1)
	go func() { done <- build.Wait() }()
	interrupted := descendants{}
	// Without a probe, every signal is passed on. It starts after the build, or
	// it could see a signal that the build has missed.
	probe, _ := startGroupProbe()
	defer func() { probe.stop() }()
	for {
		select {
		case signal := <-signals:
			interrupted.find(build.Process.Pid)
			reached := noGroup
			if probe.stop() {
				reached = syscall.Getpgrp()
			}
			probe, _ = startGroupProbe()
			if !inGroup(build.Process.Pid, reached) {
				_ = build.Process.Signal(signal)
			}
			interrupted.signal(signal.(syscall.Signal), reached)
		case err := <-done:
			interrupted.reap()
			return err
		}
	}
}
