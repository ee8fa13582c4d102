package keeper

// gimbal's side of a keeper.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/proc"
)

// A Server is a process under a keeper, with a process group of its own.
type Server struct {
	keeper *exec.Cmd
	socket *os.File
	pid    int

	mu       sync.Mutex
	released bool // to be reaped, so its id may belong to another process
}

// An Exit is how a server has ended.
type Exit struct {
	syscall.WaitStatus
	PeakMemory uint64 // in bytes
}

func (e Exit) String() string {
	if e.Signaled() {
		return "signal: " + e.Signal().String()
	}
	return fmt.Sprint("exit status ", e.ExitStatus())
}

// Start takes over the command, and starts it under a keeper.
func Start(command *exec.Cmd) (*Server, error) {
	path := command.Path
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	_ = syscall.SetNonblock(ends[0], true) // so that the runtime waits for it, and no thread
	s, itsEnd := &Server{keeper: command, socket: os.NewFile(uintptr(ends[0]), "keeper")}, os.NewFile(uintptr(ends[1]), "gimbal")
	env := []string{"GOMAXPROCS=1", "MALLOC_ARENA_MAX=1"} // which keep it small
	for _, entry := range command.Environ() {
		env = append(env, variablePrefix+entry)
	}
	command.Path, command.Args, command.Env = "/proc/self/exe", slices.Concat([]string{keeperName, path}, command.Args), env
	// Outside gimbal's group it is spared Ctrl-C, and a kill of that whole group.
	command.ExtraFiles, command.SysProcAttr = []*os.File{itsEnd}, &syscall.SysProcAttr{Setpgid: true}
	err = command.Start()
	if _ = itsEnd.Close(); err == nil {
		err = s.awaitStart()
	}
	if err == nil {
		return s, nil
	}
	_ = s.socket.Close()
	if errno, is := errors.AsType[syscall.Errno](err); is {
		err = &fs.PathError{Op: "fork/exec", Path: path, Err: errno}
	}
	return nil, err
}

func (s *Server) awaitStart() error {
	started, _ := s.receive()
	if s.pid = int(started.PID); s.pid != 0 {
		return nil
	}
	if err := s.keeper.Wait(); started.Errno == 0 {
		return fmt.Errorf("its keeper has ended: %w", err)
	}
	return syscall.Errno(started.Errno)
}

func (s *Server) receive() (r report, err error) {
	err = binary.Read(s.socket, binary.NativeEndian, &r)
	return r, err
}

// Signal signals the server's process group.
func (s *Server) Signal(signal syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.released {
		_ = syscall.Kill(-s.pid, signal)
	}
}

// Processes lists the server and all that descend from it now.
func (s *Server) Processes() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.released {
		return nil
	}
	return proc.Descendants(s.keeper.Process.Pid)
}

// Wait calls exited once the server has, and returns when all its descendants are gone too.
func (s *Server) Wait(exited func()) Exit {
	defer func() { _ = s.socket.Close() }()
	_, _ = s.receive()
	s.mu.Lock()
	s.released = true
	s.mu.Unlock()
	exited()
	if raw, err := s.socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_WR) })
	}
	end, err := s.receive()
	if _ = s.keeper.Wait(); err != nil { // the keeper has died, which kills the server
		end.Status = int64(syscall.SIGKILL)
	}
	return Exit{syscall.WaitStatus(end.Status), uint64(end.PeakKiB) << 10}
}
