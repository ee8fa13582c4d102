package resident

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// The descriptor at which a launched process finds its socket, already listening.
const inheritedSocket = 3

// Launch starts command in the background to serve at socket, unless an engine
// listens there already. Compilers may connect as soon as it returns.
func Launch(socket string, command []string) error {
	directory, err := Directory()
	if err != nil {
		return err
	}
	listener, err := listenExclusively(socket)
	if errors.Is(err, errRunning) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot listen at %s (%s names another place): %w", socket, directoryVariable, err)
	}
	defer func() { _ = listener.Close() }()
	if _, err := pinCapacity(); err != nil { // the engine gets this limit, and could not tell the user
		return err
	}
	listening, err := listener.File()
	if err != nil {
		return err
	}
	defer func() { _ = listening.Close() }()
	crashes, err := os.OpenFile(filepath.Join(directory, "crashes.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = crashes.Close() }()
	if err := closeDescriptorsOnExec(); err != nil {
		return err
	}

	// It keeps nothing of this build, whose terminal, directory and TMPDIR may not last.
	engine := exec.Command(command[0], command[1:]...)
	engine.Env = []string{"TMPDIR=" + directory}
	if root, err := cache.Root.Path(); err == nil {
		engine.Env = append(engine.Env, "GIMBAL_CACHE="+root)
	}
	engine.Dir, engine.Stderr, engine.ExtraFiles = "/", crashes, []*os.File{listening}
	engine.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := engine.Start(); err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	return engine.Process.Release()
}

// closeDescriptorsOnExec keeps the engine from inheriting the compiler's descriptors.
// Otherwise whoever waits for the end of a pipe, or for a lock, would wait for the engine.
func closeDescriptorsOnExec() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

func inheritedListener() (*net.UnixListener, error) {
	file := os.NewFile(inheritedSocket, "the inherited socket")
	defer func() { _ = file.Close() }()
	inherited, err := net.FileListener(file)
	listener, is := inherited.(*net.UnixListener)
	if !is {
		return nil, errors.Join(errors.New("only libpin_gcc_client.so can start this engine"), err)
	}
	listener.SetUnlinkOnClose(true)
	return listener, nil
}
