package strict

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// A channel is the socket from [Exec] to [Start]. A message is one byte: an
// errno, or 0 with a descriptor.
type channel int

func (c channel) close() { _ = unix.Close(int(c)) }

func (c channel) send(errno unix.Errno, fds ...int) error {
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	return uninterrupted(func() error { return unix.Sendmsg(int(c), []byte{byte(errno)}, rights, nil, unix.MSG_NOSIGNAL) })
}

func (c channel) receive() (errno unix.Errno, fd int, err error) {
	message, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	var n, controlLen int
	err = uninterrupted(func() (err error) {
		n, controlLen, _, _, err = unix.Recvmsg(int(c), message, control, unix.MSG_CMSG_CLOEXEC)
		return err
	})
	switch {
	case err != nil:
		return 0, -1, err
	case n == 0:
		return 0, -1, io.EOF
	case message[0] != 0:
		return unix.Errno(message[0]), -1, nil
	}
	if parts, _ := unix.ParseSocketControlMessage(control[:controlLen]); len(parts) == 1 {
		if fds, _ := unix.ParseUnixRights(&parts[0]); len(fds) == 1 {
			return 0, fds[0], nil
		}
	}
	return 0, -1, errors.New("the filter's listener did not arrive: gimbal may have too many open files")
}

// uninterrupted repeats a system call that a signal has cut short.
func uninterrupted(call func() error) error {
	for {
		if err := call(); err != unix.EINTR {
			return err
		}
	}
}
