package transport

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// How long a dead server's children may keep its output open.
const outputGrace = 100 * time.Millisecond

// A Service is the far end of gimbal's pass protocol: a PassServer, or a Fleet.
type Service interface {
	// Open starts a stream that lasts until life ends. It waits no longer than ctx lasts.
	Open(ctx, life context.Context) (*Stream, error)
	// Gather sends an encoded wire.GatherRequest, and returns the reply undecoded.
	Gather(ctx context.Context, request []byte) ([]byte, error)
}

// A PassServer is one process that speaks gimbal's pass protocol.
type PassServer struct {
	Passes []*wire.PassInfo // set by Greet

	process        *Process
	address        string
	stdin          *os.File
	stdout, stderr output
	ready          chan struct{}
}

// StartPassServer runs a server that is to listen at address. Its output goes to log.
func StartPassServer(args []string, address string, memoryLimit uint64, log *slog.Logger, start Go) (*PassServer, error) {
	s := &PassServer{address: address, ready: make(chan struct{})}
	announce := sync.OnceFunc(func() { close(s.ready) })
	s.stdout.line = func(line string) {
		if strings.HasSuffix(line, host.ReadyLine) { // what it printed before may lack a line break
			announce()
		} else {
			log.Info("server stdout", "line", line)
		}
	}
	s.stderr.line = func(line string) { log.Info("server stderr", "line", line) }

	itsEnd, ourEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = itsEnd.Close() }()
	s.stdin = ourEnd
	command := exec.Command(args[0], args[1:]...)
	if memoryLimit > 0 { // so that Go collects its garbage before that meets the limit; the user's own setting comes later, and wins
		command.Env = []string{fmt.Sprint("GOMEMLIMIT=", min(memoryLimit/4*3, math.MaxInt64))}
	}
	command.Env = append(append(command.Env, os.Environ()...), host.SocketVariable+"="+address)
	command.Stdin, command.Stdout, command.Stderr, command.WaitDelay = itsEnd, &s.stdout, &s.stderr, outputGrace
	s.process, err = StartProcess(command, start, func() {
		_ = s.stdin.Close()
		s.stdout.flush()
		s.stderr.flush()
	})
	if err == nil {
		s.process.MemoryLimit = memoryLimit
	}
	return s, err
}

// Process implements Server.
func (s *PassServer) Process() *Process { return s.process }

// Greet waits until the server says that it is ready, and asks it for its passes.
func (s *PassServer) Greet(ctx context.Context) error {
	select {
	case <-s.ready:
	case <-s.process.Exited():
		return fmt.Errorf("it ended before it printed %q", host.ReadyLine)
	case <-ctx.Done():
		return fmt.Errorf("it did not print %q: %w", host.ReadyLine, context.Cause(ctx))
	}
	client, err := s.process.Dial(ctx, "unix", s.address)
	if err != nil {
		return fmt.Errorf("it is not listening at $%s: %w", host.SocketVariable, err)
	}
	s.Passes, err = describe(ctx, client)
	return err
}

// Dismiss closes the server's input, which asks it to exit.
func (s *PassServer) Dismiss() { _ = s.stdin.Close() }

// LastOutput implements Server.
func (s *PassServer) LastOutput() string {
	// Go exits with status 2, or aborts if GOTRACEBACK says so. A script around it may be killed before it passes that on.
	exit := s.process.exit
	if text := s.stderr.excerpt(exit.ExitStatus() == 2 || exit.Signal() == syscall.SIGABRT || exit.Signal() == syscall.SIGKILL); text != "" {
		return "; its stderr:\n" + text
	}
	return ""
}

// Open implements Service.
func (s *PassServer) Open(ctx, life context.Context) (*Stream, error) {
	stream, err := openStream(ctx, life, s.process.client, func(*Stream) error { return nil })
	if err != nil {
		return nil, ErrLost
	}
	return stream, nil
}

// Gather implements Service.
func (s *PassServer) Gather(ctx context.Context, request []byte) (reply []byte, err error) {
	if err := s.process.client.Invoke(ctx, wire.PassService_Gather_FullMethodName, request, &reply, grpc.ForceCodecV2(rawCodec{})); err != nil {
		return nil, explain(err)
	}
	return reply, nil
}

func describe(ctx context.Context, client *grpc.ClientConn, options ...grpc.CallOption) ([]*wire.PassInfo, error) {
	const protocol = uint32(wire.Protocol_PROTOCOL_VERSION)
	reply, err := wire.NewPassServiceClient(client).Describe(ctx, &wire.DescribeRequest{Protocol: protocol}, options...)
	if err != nil {
		return nil, fmt.Errorf("it did not describe its passes: %w", err)
	}
	if reply.Protocol != protocol {
		return nil, fmt.Errorf("it speaks version %d of the pass protocol, and this gimbal speaks version %d", reply.Protocol, protocol)
	}
	return reply.Passes, nil
}

func clientOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDisableRetry(),
		grpc.WithIdleTimeout(0),
		grpc.WithStaticStreamWindowSize(host.WindowSize),
		grpc.WithStaticConnWindowSize(16 * host.WindowSize),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(host.MaxMessage), grpc.MaxCallSendMsgSize(host.MaxMessage)),
	}
}
