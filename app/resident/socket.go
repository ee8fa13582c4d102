// Package resident keeps engines running beyond one build: the one of `gimbal
// serve`, and those that libpin_gcc_client.so starts for itself.
package resident

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/transport"
)

const (
	directoryVariable = "GIMBAL_RUNTIME_DIR"
	statusSuffix      = ".status"
	longestSocket     = 107 - len(statusSuffix)
)

var errRunning = errors.New("an engine already listens there")

// Directory returns the directory of the user's sockets. The shim computes the same
// path, and the default depends on no variable that a build might clear.
func Directory() (string, error) {
	path := os.Getenv(directoryVariable)
	if path == "" {
		path = fmt.Sprintf("/tmp/gimbal-%d", os.Geteuid())
	}
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s must be an absolute path, not %s", directoryVariable, path)
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s must be a directory of yours with mode 0700, and not a link; %s names another", path, directoryVariable)
	}
	return path, nil
}

// Socket returns the absolute path of the chosen socket, or if that is empty
// of the one where `gimbal serve` listens by default.
func Socket(chosen string) (string, error) {
	if chosen != "" {
		return filepath.Abs(chosen)
	}
	directory, err := Directory()
	return filepath.Join(directory, "engine"), err
}

// listenExclusively listens at path, replacing the socket of a dead engine if need be.
// Of many processes that try at once, all but one get errRunning.
func listenExclusively(path string) (*net.UnixListener, error) {
	if len(path) > longestSocket {
		return nil, fmt.Errorf("its path is over the limit of %d bytes", longestSocket)
	}
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	probe, err := net.Dial("unix", path)
	switch {
	case err == nil:
		_ = probe.Close()
		return nil, errRunning
	case errors.Is(err, unix.EAGAIN): // its backlog is full
		return nil, errRunning
	case !isNotListening(err):
		return nil, err
	}
	return listen(path)
}

func isNotListening(dialErr error) bool {
	return errors.Is(dialErr, unix.ECONNREFUSED) || errors.Is(dialErr, fs.ErrNotExist)
}

// listen replaces any socket at path with one for its owner alone.
func listen(path string) (*net.UnixListener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() != fs.ModeSocket {
		return nil, fmt.Errorf("%s exists, and is not a socket", path)
	}
	_ = os.Remove(path)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// accept returns the next connection from this user. The socket's mode alone
// would allow root, and anyone who connected before the mode was set.
func accept(gate *transport.Gate) (_ *net.UnixConn, leave func(), _ error) {
	for {
		socket, leave, err := gate.Accept()
		if err != nil || peerIsOwner(socket) {
			return socket, leave, err
		}
		_ = socket.Close()
		leave()
	}
}

func peerIsOwner(socket *net.UnixConn) (is bool) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
			is = err == nil && int(peer.Uid) == os.Geteuid()
		})
	}
	return is
}
