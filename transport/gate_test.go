package transport

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGateOutlastsAShortageOfDescriptors(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: "socket"})
	must(t, err)
	gate := NewGate(listener, 2)
	defer gate.Close()
	client, err := net.Dial("unix", "socket")
	must(t, err)
	defer func() { _ = client.Close() }()

	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}))
	time.AfterFunc(50*time.Millisecond, func() { _ = unix.Setrlimit(unix.RLIMIT_NOFILE, &limit) })
	socket, leave, err := gate.Accept()
	must(t, err)
	must(t, socket.Close())
	leave()

	gate.Drain()
	if _, _, err := gate.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("after the last connection: %v", err)
	}
	if _, err := os.Stat("socket"); err == nil {
		t.Error("the socket is still there")
	}
}
