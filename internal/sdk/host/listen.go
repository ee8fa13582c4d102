package host

// A shared server is one that no engine has started. Engines reach it by TCP.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// CodeKey is the header in which a shared server sends the digest of its code; see pass.proto.
const CodeKey = "gimbal-code"

// PingInterval is the silence after which an engine pings a shared server. gRPC allows no less.
const PingInterval = 10 * time.Second

// How long a server that is to stop waits for its streams. Cutting one off loses nothing.
const drainTimeout = 30 * time.Second

// ListenCommand is Listen for the arguments that follow a server's "listen".
func ListenCommand(args []string, passes []Pass) error {
	var security Security
	flags := security.Flags()
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	address := flags.Arg(0)
	if err == nil && address != "" {
		err = flags.Parse(flags.Args()[1:])
	}
	if err != nil || address == "" || flags.NArg() > 0 {
		return errors.Join(err, fmt.Errorf("usage: %s listen HOST:PORT [--tls-cert FILE --tls-key FILE --tls-ca FILE | --plaintext]", os.Args[0]))
	}
	return Listen(address, security, passes)
}

// Listen serves passes at a TCP address until SIGTERM or SIGINT, and then drains.
func Listen(address string, security Security, passes []Pass) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("%q is not HOST:PORT or :PORT", address)
	}
	credentials, err := security.Credentials(address)
	if err != nil {
		return err
	}
	code, err := codeDigest(passes)
	if err != nil {
		return err
	}
	spans := startSpans()
	defer stopSpans(spans)
	server, err := NewServer(passes, spans, append(sendCodeHeader(code), grpc.Creds(credentials),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: PingInterval / 2, PermitWithoutStream: true}),
		// This frees the tables of engines that have vanished.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: time.Minute}))...)
	if err != nil {
		return err
	}
	checks := health.NewServer()
	checks.SetServingStatus(wire.PassService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(server, checks)

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	defer signal.Stop(signals)
	KeepHeadroom()
	fmt.Fprintf(os.Stderr, "gimbal: listening at %s, with code %s\n", listener.Addr(), code)
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-signals:
	}

	checks.Shutdown()
	fmt.Fprintln(os.Stderr, "gimbal: draining; another signal stops at once")
	go server.GracefulStop()
	select {
	case err = <-ended:
	case <-signals:
	case <-time.After(drainTimeout):
	}
	return err
}

// codeDigest hashes this executable and the passes that it serves.
func codeDigest(passes []Pass) (string, error) {
	self, err := os.Open("/proc/self/exe") // its path may name a newer file by now
	if err != nil {
		return "", err
	}
	defer func() { _ = self.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, self); err != nil {
		return "", err
	}
	for _, p := range passes {
		info, err := p.Info.MarshalVT()
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(sum, "%q", info)
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil)), nil
}

// sendCodeHeader sends the digest at the start of each call.
func sendCodeHeader(code string) []grpc.ServerOption {
	header := metadata.Pairs(CodeKey, code)
	return []grpc.ServerOption{
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			if err := grpc.SetHeader(ctx, header); err != nil {
				return nil, err
			}
			return handle(ctx, request)
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			if err := stream.SendHeader(header); err != nil {
				return err
			}
			return handle(server, stream)
		}),
	}
}
