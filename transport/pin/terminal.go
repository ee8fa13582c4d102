package pin

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/transport"
)

// maxPrinted bounds what is kept of a server's output between two takes.
const maxPrinted = 64 << 20

// A terminal collects what a server prints. Into a pipe, C's stdio would hold
// that back until the server exits, which is after the compiler has.
type terminal struct {
	master *os.File
	raw    syscall.RawConn

	mu      sync.Mutex
	text    []byte
	dropped int
}

// openTerminal also returns the server's end.
func openTerminal(start transport.Go) (*terminal, *os.File, error) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	t := &terminal{master: master}
	var slave *os.File
	if t.raw, err = master.SyscallConn(); err == nil {
		_ = t.raw.Control(func(fd uintptr) { slave, err = openSlave(int(fd)) })
	}
	if err != nil {
		return nil, nil, errors.Join(err, master.Close())
	}
	start(func() { _ = t.raw.Read(t.drain) })
	return t, slave, nil
}

func openSlave(master int) (*os.File, error) {
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	// Zero modes pass bytes on as they are.
	err = errors.Join(err, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0), unix.IoctlSetTermios(master, unix.TCSETS, &unix.Termios{}))
	if err != nil {
		return nil, err
	}
	return os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
}

// drain reads all that has been written, and reports whether no more can come.
func (t *terminal) drain(fd uintptr) (ended bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var buffer [4096]byte
	for {
		n, err := unix.Read(int(fd), buffer[:])
		switch {
		case errors.Is(err, unix.EINTR):
		case n <= 0:
			return !errors.Is(err, unix.EAGAIN)
		case len(t.text) >= maxPrinted:
			t.dropped += n
		default:
			t.text = append(t.text, buffer[:n]...)
		}
	}
}

func (t *terminal) take() []byte {
	_ = t.raw.Control(func(fd uintptr) { t.drain(fd) })
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.dropped > 0 {
		text = fmt.Appendf(text, "\ngimbal: %d more bytes of the PIN server's output are lost\n", t.dropped)
	}
	t.text, t.dropped = nil, 0
	return text
}

// peek returns what has not been taken, and leaves it there.
func (t *terminal) peek() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text
}

// close keeps what has been written for a last take.
func (t *terminal) close() {
	_ = t.raw.Control(func(fd uintptr) { t.drain(fd) })
	_ = t.master.Close()
}
