package pin

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Program is a PIN server's executable, and what to tell it. Each unit gets a process of its own.
type Program struct {
	Path     string
	LogLevel int
	Args     map[string]string // for its passes
	Dialect  Dialect

	// Some servers take two arguments, not seven, whatever their dialect. One that is
	// given the wrong number says so and exits, which sets this for the next start.
	twoArguments atomic.Bool
}

// A Server is one process of a PIN server. One goroutine talks to it; any may
// signal it or take its output.
type Server struct {
	Hooks []Hook // set by Greet

	program      *Program
	twoArguments bool
	address      netip.AddrPort
	process      *transport.Process
	terminal     *terminal
	stream       grpc.ClientStream
}

// Start runs a server in the compiler's directory and environment. It is to
// listen at address, which is on the loopback interface.
func (p *Program) Start(hello *link.Hello, address string, memoryLimit uint64, start transport.Go) (_ *Server, err error) {
	s := &Server{program: p, twoArguments: p.twoArguments.Load()}
	if s.address, err = netip.ParseAddrPort(address); err != nil {
		return nil, err
	}
	claim, err := claimPort(s.address)
	if err != nil {
		return nil, err
	}
	var output *os.File
	if s.terminal, output, err = openTerminal(start); err != nil {
		return nil, errors.Join(fmt.Errorf("no terminal for its output: %w", err), claim.Close())
	}
	defer func() { _ = output.Close() }()
	command := s.command(hello)
	command.Stdout, command.Stderr = output, output
	s.process, err = transport.StartProcess(command, start, func() {
		s.removeSemaphore()
		s.terminal.close()
		_ = claim.Close()
	})
	if err == nil {
		s.process.MemoryLimit = memoryLimit
	}
	return s, err
}

func (s *Server) command(hello *link.Hello) *exec.Cmd {
	command := &exec.Cmd{
		Path: s.program.Path, Dir: string(hello.Directory), Env: []string{},
		Args: []string{strconv.Itoa(int(s.address.Port())), strconv.Itoa(s.program.LogLevel)},
	}
	if s.program.Dialect == TimeoutFirst {
		command.Args = slices.Insert(command.Args, 0, strconv.Itoa(math.MaxInt32)) // gimbal has its own deadlines
	} else if !s.twoArguments {
		for _, arg := range [][]byte{hello.Source, hello.Directory, hello.Pin.GetPreprocessor(), hello.Pin.GetOptions(), hello.Pin.GetOutput()} {
			command.Args = append(command.Args, string(arg))
		}
	}
	for _, variable := range hello.Pin.GetEnvironment() {
		command.Env = append(command.Env, string(variable))
	}
	return command
}

// claimPort binds the port without listening. The server can still bind it, but
// the kernel gives it to nobody else. If another process listens there
// already, this fails before we have sent it anything.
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
		return nil, errors.New("another process has taken its port")
	}
	return nil, err
}

// removeSemaphore unlinks what the server makes to say that it listens.
func (s *Server) removeSemaphore() {
	_ = os.Remove(fmt.Sprint("/dev/shm/sem.wait_server_startup", s.address.Port()))
}

// Process implements transport.Server.
func (s *Server) Process() *transport.Process { return s.process }

// Printed returns what the server has printed since the last call.
func (s *Server) Printed() []byte { return s.terminal.take() }

// LastOutput implements transport.Server.
func (s *Server) LastOutput() string { return Excerpt(s.terminal.peek()) }

// Excerpt is the end of what a server has printed, to append to an error.
func Excerpt(printed []byte) string {
	const most = 12
	lines := slices.Collect(bytes.Lines(printed[max(0, len(printed)-4096):]))
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf("; its last output:\n    %s", bytes.Join(lines[max(0, len(lines)-most):], []byte("    ")))
}

// noteArgumentCount looks in the output of a server that did not start for the
// number of arguments that it wants.
func (s *Server) noteArgumentCount() {
	if match := regexp.MustCompile(`param num:\d+, should be:([27])\b`).FindSubmatch(s.terminal.peek()); match != nil {
		s.program.twoArguments.Store(string(match[1]) == "2")
	}
}
