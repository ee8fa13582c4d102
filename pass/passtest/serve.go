package passtest

import (
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

// proxyScript is the server that gimbal starts. It only points to this process's socket.
const proxyScript = `#!/bin/sh
ln -sf "${0%/*}/socket" "$` + host.SocketVariable + `" && echo '` + host.ReadyLine + `' && exec cat
`

// serve serves passes from this process, and returns what to give to --pass.
func serve(passes []host.Pass) (source string, stop func(), err error) {
	server, err := host.NewServer(passes, nil)
	if err != nil {
		return "", nil, err
	}
	// t.TempDir has the test's name in it, and a socket's path must be short.
	parent := os.TempDir()
	if len(parent) > 70 {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "passtest")
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		server.Stop()
		_ = os.RemoveAll(dir)
	}
	source = filepath.Join(dir, "server")
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err == nil {
		go func() { _ = server.Serve(listener) }()
		err = writeScript(source, proxyScript)
	}
	if err != nil {
		stop()
	}
	return source, stop, err
}

func writeScript(path, text string) error {
	// A child that another test forks meanwhile would inherit the open file, and Linux
	// refuses to run a file that is open for writing.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}
