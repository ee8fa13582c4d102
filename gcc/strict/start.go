package strict

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// Start starts a build in place of cmd.Start, and watches it. self is an
// executable that calls [Exec] for [Command], and then becomes the build, so
// cmd.Process and cmd.Wait work as usual. After an error the build has not run.
func Start(cmd *exec.Cmd, self string) (*Watch, error) {
	if cmd.Err != nil || cmd.Path == "" {
		return nil, cmd.Start() // fails
	}
	if err := checkSystem(); err != nil {
		return nil, cannotWatch(err)
	}
	self, err := filepath.Abs(self)
	if err != nil {
		return nil, cannotWatch(err)
	}
	socket, err := startChild(cmd, self)
	if err != nil {
		return nil, err
	}
	defer socket.close()
	w, err := follow(socket, cmd.Path, &inspector{self: self, hooks: lookup(cmd.Environ(), envHooks)})
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return w, err
}

func cannotWatch(cause error) error {
	return fmt.Errorf("--strict cannot watch the build: %w", cause)
}

func checkSystem() error {
	if _, err := hostABIs(); err != nil {
		return err
	}
	// With another /proc, every program would seem not to exist.
	if pid, _ := os.Readlink("/proc/self"); pid != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc is not mounted, or belongs to another PID namespace")
	}
	return nil
}

// startChild starts self in place of cmd's program, and leaves cmd describing the build.
func startChild(cmd *exec.Cmd, self string) (channel, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, cannotWatch(err)
	}
	ours, theirs := channel(pair[0]), os.NewFile(uintptr(pair[1]), "socket")
	// The socket must not take the number of a descriptor that the build would inherit, such as make's jobserver.
	added, err := inherited(3 + len(cmd.ExtraFiles))
	added = append(added, theirs)
	defer func() {
		for _, file := range added {
			_ = file.Close()
		}
	}()
	if err != nil {
		ours.close()
		return 0, cannotWatch(err)
	}

	path, args, extra := cmd.Path, cmd.Args, cmd.ExtraFiles
	defer func() { cmd.Path, cmd.Args, cmd.ExtraFiles = path, args, extra }()
	argv := args
	if len(argv) == 0 {
		argv = []string{path}
	}
	cmd.Path, cmd.ExtraFiles = self, slices.Concat(extra, added)
	cmd.Args = append([]string{self, Command, strconv.Itoa(2 + len(cmd.ExtraFiles)), path}, argv...)
	if err := cmd.Start(); err != nil {
		ours.close()
		return 0, err
	}
	return ours, nil
}

// inherited returns copies of the descriptors from first on, up to one that a child would not inherit.
func inherited(first int) (copies []*os.File, err error) {
	for fd := uintptr(first); ; fd++ {
		if flags, err := unix.FcntlInt(fd, unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			return copies, nil
		}
		dup, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, int(fd))
		if err != nil {
			return copies, err
		}
		copies = append(copies, os.NewFile(uintptr(dup), "inherited"))
	}
}

// follow is the parent's side of [Exec]. It returns once the child has become the program at path.
func follow(socket channel, path string, in *inspector) (*Watch, error) {
	errno, fd, err := socket.receive()
	switch {
	case err == io.EOF:
		return nil, cannotWatch(fmt.Errorf("'%s %s' ended before it installed the filter", in.self, Command))
	case err != nil:
		return nil, cannotWatch(err)
	case errno != 0:
		return nil, cannotWatch(refusal(errno))
	}
	w, err := watch(listener(fd), in)
	if err != nil {
		return nil, cannotWatch(err)
	}
	errno, _, err = socket.receive()
	if err == io.EOF { // the exec has closed the socket
		return w, nil
	}
	if _, failure := w.end(); failure != nil || err != nil {
		return nil, cannotWatch(cmp.Or(failure, err))
	}
	return nil, &fs.PathError{Op: "fork/exec", Path: path, Err: errno}
}
