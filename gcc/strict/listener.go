package strict

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A listener is the descriptor on which the kernel shows the calls that the filter holds.
type listener int

// A notification is the kernel's struct seccomp_notif.
type notification struct {
	id           uint64
	pid, _       uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

// A response is the kernel's struct seccomp_notif_resp.
type response struct {
	id, _    uint64
	_, flags uint32
}

func (l listener) close() { _ = unix.Close(int(l)) }

// shareCPU has the caller and the watcher take turns on one CPU, which is
// quicker than waking another. Kernels before 6.6 refuse, and are only slower.
func (l listener) shareCPU() {
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
}

// next waits for a call. It returns nil once stop is readable, or no process has the filter.
func (l listener) next(stop int) (*notification, error) {
	// Go's own poller would add a switch of threads to each call, and defeat shareCPU.
	fds := []unix.PollFd{{Fd: int32(l), Events: unix.POLLIN}, {Fd: int32(stop), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(fds, -1); err == unix.EINTR {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("waiting for an exec: %w", err)
		}
		switch events := fds[0].Revents; {
		case fds[1].Revents != 0 || events&unix.POLLHUP != 0:
			return nil, nil
		case events == unix.POLLERR: // how the listener says EINTR
			continue
		}
		var n notification
		switch err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); err {
		case nil:
			return &n, nil
		case unix.ENOENT, unix.EINTR: // a signal has reached the caller, or this thread
		default:
			return nil, fmt.Errorf("receiving an exec: %w", err)
		}
	}
}

// resume lets a call go on, and reports whether its caller was still waiting.
func (l listener) resume(n *notification) (waited bool, err error) {
	r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	switch err := uninterrupted(func() error { return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) }); err {
	case nil:
		return true, nil
	case unix.ENOENT:
		return false, nil
	case unix.EINVAL:
		return false, errors.New("the kernel cannot resume a system call, which takes Linux 5.5 or later")
	default:
		return false, fmt.Errorf("resuming an exec: %w", err)
	}
}

func (l listener) ioctl(request uintptr, arg unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(arg)); errno != 0 {
		return errno
	}
	return nil
}
