package gcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// Prepare is the wrappers' slow path, which they reach as
//
//	gimbal __prepare WRAPPER DRIVER-PID
//
// It finds the program that the wrapper replaces, builds the shim for it,
// and prints the shell command that runs the two. It also leaves that command
// beside the wrapper, so that later units don't come here.
func Prepare(args []string) error {
	run := os.Getenv(envRun)
	if len(args) != 2 || run == "" {
		return errors.New("__prepare is for gimbal's own compiler wrappers")
	}
	if otherLanguages()[filepath.Base(args[0])] != "" {
		return passThrough(context.Background(), args[0], args[1], run)
	}
	failures := filepath.Join(run, failuresDir)
	command, err := prepare(context.Background(), args[0], args[1], failures)
	if err != nil {
		// A configure script hides a compiler's errors, so the run repeats them.
		noteFailure(filepath.Join(failures, cache.Key(err.Error())), err)
		return err
	}
	_, err = fmt.Println(command)
	return err
}

func prepare(ctx context.Context, wrapper, driverPID, failures string) (string, error) {
	if filepath.Base(wrapper) == "collect2" {
		return prepareLink(ctx, wrapper, driverPID)
	}
	digest, err := os.ReadFile(filepath.Join(filepath.Dir(wrapper), digestFile))
	if err != nil {
		return "", err
	}
	driver, program, err := findRealProgram(ctx, wrapper, driverPID)
	if err != nil {
		return "", err
	}
	shim, err := shimFor(ctx, driver, failures)
	if err != nil {
		return "", err
	}

	// COLLECT_GCC becomes absolute because the engine runs it, from elsewhere.
	command := fmt.Sprintf(`export COLLECT_GCC=%s; exec %s "$@" %s %s`,
		toolchain.Quote(driver.Path), toolchain.Quote(program), toolchain.Quote("-fplugin="+shim), toolchain.Quote("-fplugin-arg-gimbal-digest="+string(digest)))
	return command, remember(wrapper, driver, program, shim, command)
}

// findRealProgram returns the driver that ran a wrapper, and the program that it would have run instead.
func findRealProgram(ctx context.Context, wrapper, driverPID string) (driver toolchain.Driver, program string, err error) {
	driver.Env = withoutHooks(os.Environ(), filepath.Dir(wrapper))
	if driver.Path, err = callingDriver(driverPID); err != nil {
		return driver, "", err
	}
	if program, err = driver.Program(ctx, filepath.Base(wrapper)); err != nil {
		return driver, "", err
	}
	binary, _ := os.Stat(program)
	if self, _ := os.Stat(wrapper); os.SameFile(self, binary) {
		err = fmt.Errorf("cannot find the real %s of %s behind gimbal's wrapper", filepath.Base(wrapper), driver.Path)
	}
	return driver, program, err
}

// callingDriver returns the real path of the driver that ran a wrapper. It
// prefers /proc, since $COLLECT_GCC is only its argv[0].
func callingDriver(pid string) (string, error) {
	if path, err := os.Readlink(filepath.Join("/proc", pid, "exe")); err == nil && toolchain.NamesDriver(path) {
		return path, nil
	}
	name := os.Getenv("COLLECT_GCC")
	if name == "" {
		return "", errors.New("gimbal's cc1 wrapper must be run by GCC's driver")
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return realPath(path)
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// noteFailure leaves an error for [Hooks.Warnings]. The caller reports it too,
// so a failure to write loses nothing.
func noteFailure(path string, err error) {
	if !errors.Is(err, context.Canceled) && exists(filepath.Dir(path)) {
		_ = cache.Publish(path, err.Error(), time.Time{})
	}
}
