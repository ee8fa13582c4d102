package pin

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// ErrPortTaken says that a stranger listens at the address for a server.
var ErrPortTaken = errors.New("another process has taken its port")

// A Launch says how to start a server for a compiler.
type Launch struct {
	Path     string
	Address  string // on the loopback interface
	LogLevel int
	Short    bool // with two arguments, as before 2025-05
	Hello    *link.Hello
}

// A Server is one process of a PIN server. One goroutine talks to it; any may
// signal it or take its output.
type Server struct {
	address  netip.AddrPort
	command  *exec.Cmd
	terminal *terminal
	exited   chan struct{}

	socket net.Conn
	client *grpc.ClientConn
	stream grpc.ClientStream
}

// Start runs a server in the compiler's directory and environment.
func Start(launch Launch) (*Server, error) {
	address, err := netip.ParseAddrPort(launch.Address)
	if err != nil {
		return nil, err
	}
	s := &Server{address: address, exited: make(chan struct{})}
	hello := launch.Hello
	s.command = &exec.Cmd{
		Path: launch.Path, Dir: string(hello.Directory), Env: []string{},
		Args: []string{strconv.Itoa(int(address.Port())), strconv.Itoa(launch.LogLevel)},
		// Left to itself it would outlive the engine. In a group of its own it is spared Ctrl-C.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	}
	if !launch.Short {
		for _, arg := range [][]byte{hello.Source, hello.Directory, hello.Pin.GetPreprocessor(), hello.Pin.GetOptions(), hello.Pin.GetOutput()} {
			s.command.Args = append(s.command.Args, string(arg))
		}
	}
	for _, variable := range hello.Pin.GetEnvironment() {
		s.command.Env = append(s.command.Env, string(variable))
	}
	started := make(chan error)
	go s.live(started)
	if err := <-started; err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) live(started chan<- error) {
	runtime.LockOSThread() // Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	defer close(s.exited)
	claim, err := claimPort(s.address)
	if err != nil {
		started <- err
		return
	}
	defer func() { _ = claim.Close() }()
	var slave *os.File
	if s.terminal, slave, err = openTerminal(); err != nil {
		started <- fmt.Errorf("no terminal for its output: %w", err)
		return
	}
	defer s.terminal.close()
	s.command.Stdout, s.command.Stderr = slave, slave
	err = s.command.Start()
	_ = slave.Close()
	if started <- err; err == nil {
		_ = s.command.Wait()
		s.removeSemaphore()
	}
}

// claimPort binds the port without listening. The server can still bind it, but
// the kernel gives it to nobody else, and a stranger is found out before we
// have said anything to it.
func claimPort(address netip.AddrPort) (*os.File, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	claim := os.NewFile(uintptr(fd), address.String())
	if err = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err == nil {
		err = unix.Bind(fd, &unix.SockaddrInet4{Port: int(address.Port()), Addr: address.Addr().As4()})
	}
	if err == nil {
		return claim, nil
	}
	_ = claim.Close()
	if errors.Is(err, unix.EADDRINUSE) {
		return nil, ErrPortTaken
	}
	return nil, err
}

// removeSemaphore unlinks what the server makes to say that it listens.
func (s *Server) removeSemaphore() {
	_ = os.Remove(fmt.Sprint("/dev/shm/sem.wait_server_startup", s.address.Port()))
}

// Signal signals the process, unless it has been reaped.
func (s *Server) Signal(signal syscall.Signal) { _ = s.command.Process.Signal(signal) }

// Exited is closed once the process has been reaped.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// Status says how a process that has exited ended.
func (s *Server) Status() string { return s.command.ProcessState.String() }

// Printed returns what the server has printed since the last call.
func (s *Server) Printed() []byte { return s.terminal.take() }

// WantsShort reads a server's last words for the number of arguments that it wants.
func WantsShort(printed []byte) (short, said bool) {
	match := regexp.MustCompile(`param num:\d+, should be:([27])\b`).FindSubmatch(printed)
	return match != nil && bytes.Equal(match[1], []byte("2")), match != nil
}
