package strict

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Command is the hidden gimbal command that calls [Exec].
const Command = "__strict"

// Exec is the child's side of [Start], which runs
//
//	gimbal __strict SOCKET PATH ARGV...
//
// It installs the filter, hands the listener to the parent, and becomes the
// build. It returns only an error that it could not leave to the parent.
func Exec(args []string) error {
	misuse := errors.New(Command + " is for 'gimbal run --strict'")
	if len(args) < 3 {
		return misuse
	}
	fd, err := strconv.Atoi(args[0])
	if err != nil {
		return misuse
	}
	abis, err := hostABIs()
	if err != nil {
		return err
	}
	parent := channel(fd)
	unix.CloseOnExec(fd)

	// Only this thread gets the filter, and only this one survives the exec.
	runtime.LockOSThread()
	l, err := install(filter(abis))
	if err == nil {
		err = parent.send(0, int(l))
		l.close() // or the exec would wait for ever if the parent died
		if err != nil {
			return fmt.Errorf("%w: %w", misuse, err)
		}
		// Unlike a bare execve, this undoes Go's raising of RLIMIT_NOFILE.
		err = syscall.Exec(args[1], args[2:], os.Environ())
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok && parent.send(errno) == nil {
		os.Exit(127)
	}
	return err
}
