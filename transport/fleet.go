package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	_ "google.golang.org/grpc/health" // for healthCheckConfig
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Silence is how long a shared server may leave a connection, a ping or a
// packet unanswered before it counts as lost.
const Silence = 5 * time.Second

const balancing = `{"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": "gimbal.v1.PassService"}}`

// A Fleet is the shared servers behind one grpc:// source. gRPC gives each call
// to the next one that is healthy; a call fails at once if none is.
type Fleet struct {
	// Set by Describe.
	Passes []*wire.PassInfo
	Code   string
	Shaper *Shaper // of all its connections, or nil

	first  net.Addr // the server that gave those
	client *grpc.ClientConn
}

// NewFleet prepares the connections. A single address stands for all that DNS gives for it.
func NewFleet(addresses []string, security host.Security, shaper *Shaper) (*Fleet, error) {
	credentials, err := security.Credentials(addresses...)
	if err != nil {
		return nil, err
	}
	redial := backoff.DefaultConfig
	redial.BaseDelay, redial.MaxDelay = 100*time.Millisecond, 2*time.Second
	options := append(clientOptions(),
		grpc.WithTransportCredentials(credentials),
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(balancing),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: Silence}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: host.PingInterval, Timeout: Silence, PermitWithoutStream: true}))
	if shaper != nil {
		options = append(options, grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return nil, err
			}
			return shaper.Wrap(conn), nil
		}))
	}
	target := "dns:///" + addresses[0]
	if len(addresses) > 1 {
		var state resolver.State
		for _, address := range addresses {
			state.Endpoints = append(state.Endpoints, resolver.Endpoint{Addresses: []resolver.Address{{Addr: address, ServerName: address}}})
		}
		list := manual.NewBuilderWithScheme("list")
		list.InitialState(state)
		target, options = "list:///servers", append(options, grpc.WithResolvers(list))
	}
	client, err := grpc.NewClient(target, options...)
	return &Fleet{client: client, Shaper: shaper}, err
}

// Describe asks one server for its passes and its code, which all must then have.
func (f *Fleet) Describe(ctx context.Context) error {
	var header metadata.MD
	var server peer.Peer
	passes, err := describe(ctx, f.client, grpc.Header(&header), grpc.Peer(&server))
	if status.Code(err) == codes.Unavailable {
		return lost(errors.Unwrap(err))
	}
	if err != nil {
		return err
	}
	f.Passes, f.Code, f.first = passes, codeIn(header), server.Addr
	return f.checkCode(header, server.Addr)
}

func codeIn(header metadata.MD) string {
	return append(header.Get(host.CodeKey), "")[0]
}

func (f *Fleet) checkCode(header metadata.MD, server net.Addr) error {
	switch code := codeIn(header); code {
	case "":
		return fmt.Errorf("the server at %s does not name its code in the header %s", server, host.CodeKey)
	case f.Code:
		return nil
	default:
		return Permanent(fmt.Errorf("its servers do not all run the same code: %s has %q, but %s had %q when gimbal started", server, code, f.first, f.Code))
	}
}

// Open waits for the server to name its code. So a request goes only to a server
// that is known to be right, and that was alive a moment ago.
func (f *Fleet) Open(ctx, life context.Context) (*Stream, error) {
	return openStream(ctx, life, f.client, func(s *Stream) error {
		header, _ := s.grpc.Header()
		if header == nil { // the stream has ended
			return lost(s.grpc.RecvMsg(new([]byte)))
		}
		return f.checkCode(header, s.Server())
	})
}

// Server is the address of the stream's far end.
func (s *Stream) Server() net.Addr {
	server, _ := peer.FromContext(s.grpc.Context())
	return server.Addr
}

// Gather implements Service.
func (f *Fleet) Gather(ctx context.Context, request []byte) (reply []byte, err error) {
	var header metadata.MD
	var server peer.Peer
	err = f.client.Invoke(ctx, wire.PassService_Gather_FullMethodName, request, &reply,
		grpc.ForceCodecV2(rawCodec{}), grpc.Header(&header), grpc.Peer(&server))
	if err != nil {
		return nil, lost(err)
	}
	return reply, f.checkCode(header, server.Addr)
}

// Healthy reports whether any server is connected, and passes its health check.
func (f *Fleet) Healthy() bool { return f.client.GetState() == connectivity.Ready }

// AwaitHealth waits until that is so, or until ctx ends.
func (f *Fleet) AwaitHealth(ctx context.Context) error {
	for state := f.client.GetState(); state != connectivity.Ready; state = f.client.GetState() {
		if !f.client.WaitForStateChange(ctx, state) {
			return context.Cause(ctx)
		}
	}
	return nil
}

// Close ends the connections, and leaves the servers running.
func (f *Fleet) Close() { _ = f.client.Close() }
