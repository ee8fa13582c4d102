package app

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/gimbal-gcc/gimbal/gcc"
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
	hooks, err := gcc.Hook(gcc.HookOptions{
		Dir:           string(e.directory),
		Socket:        e.Socket(),
		Digest:        e.Digest(),
		Self:          e.options.Self,
		Env:           command.Env,
		Command:       command.Args,
		Distcc:        e.options.Distcc,
		ReadOnlyCache: settings.OnFailure == config.Skip,
		Recache:       e.NeedsEveryUnit() || e.passes.digestIncomplete,
	})
	if err != nil {
		return 0, err
	}
	build := exec.Command(hooks.Command[0], hooks.Command[1:]...)
	build.Dir, build.Env = command.Dir, hooks.Env
	build.Stdin, build.Stdout, build.Stderr = command.Stdin, command.Stdout, command.Stderr
	if err := build.Start(); err != nil {
		return 0, err
	}
	err = wait(build, command.Signals)
	e.buildFailed = err != nil
	e.noteDistcc(hooks, command.Stderr)
	unreached := hooks.Warnings()
	e.warnings, e.unhooked = append(e.warnings, unreached...), e.unhooked || len(unreached) > 0

	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		if how := exit.Sys().(syscall.WaitStatus); how.Signaled() {
			return 128 + int(how.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	return 0, err
}

// NeedsEveryUnit reports whether a compiler cache's hit would be missing from the results.
func (e *Engine) NeedsEveryUnit() bool {
	settings := e.options.Settings
	return e.options.EveryUnit || settings.Report != "" || settings.Sarif != "" || settings.Narrow.Bisect != nil ||
		len(settings.Faults) > 0 || e.passes.sumsUp()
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
