// Package proc looks at the processes of a build.
package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// InSession lists the live processes of a session, wherever they were reparented.
func InSession(leader int) ([]procfs.Proc, error) {
	all, err := procfs.AllProcs()
	return slices.DeleteFunc(all, func(p procfs.Proc) bool {
		stat, err := p.Stat()
		return err != nil || stat.Session != leader || stat.State == "Z"
	}), err
}

// PassServers lists the pass servers of the gimbal that leads a session.
func PassServers(leader int) ([]procfs.Proc, error) {
	members, err := InSession(leader)
	return slices.DeleteFunc(members, func(p procfs.Proc) bool {
		env, _ := p.Environ()
		return !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "GIMBAL_PASS_SOCKET=") })
	}), err
}

func executable(pid int) string {
	path, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe")
	return path
}

// Stderr returns the path of a process's standard error, or a name such as "pipe:[123]".
func Stderr(pid int) string { return descriptor(pid, 2) }

// Stdout is like Stderr, for the standard output.
func Stdout(pid int) string { return descriptor(pid, 1) }

func descriptor(pid, fd int) string {
	path, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/" + strconv.Itoa(fd))
	return path
}

// Readers lists the processes whose standard input is a pipe of that name.
func Readers(pipe string) (pids []int) {
	if !strings.HasPrefix(pipe, "pipe:") {
		return nil
	}
	all, _ := procfs.AllProcs()
	for _, p := range all {
		if descriptor(p.PID, 0) == pipe {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

// Parent returns a process's parent and its executable, or 0 if there is none.
func Parent(pid int) (parent int, program string) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0, ""
	}
	stat, _ := p.Stat()
	return stat.PPID, executable(stat.PPID)
}

// Under reports whether a process descends from one that runs the named program.
func Under(pid int, name string) bool {
	program := executable(pid)
	for pid != 0 && filepath.Base(program) != name {
		pid, program = Parent(pid)
	}
	return pid != 0
}

// Ancestor returns the process, or one of its nearest ancestors, that runs the executable. It is 0 if there is none.
func Ancestor(pid int, path string) int {
	program := executable(pid)
	for range 3 {
		if program == path && path != "" {
			return pid
		}
		pid, program = Parent(pid)
	}
	return 0
}

// Await waits for any process to exit. One that is gone already is no error.
func Await(ctx context.Context, pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if errors.Is(err, unix.ESRCH) {
		return nil
	} else if err != nil {
		return err
	}
	_ = unix.SetNonblock(fd, true) // so that the runtime waits for it, and no thread
	file := os.NewFile(uintptr(fd), "pidfd")
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })()
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	return conn.Read(func(fd uintptr) bool {
		ready, err := 0, error(unix.EINTR)
		for errors.Is(err, unix.EINTR) {
			ready, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		}
		return ready > 0
	})
}
