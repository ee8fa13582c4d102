package bench

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/url"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/gimbal-gcc/gimbal/bench/player"
	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A floor is a bare transport, whose round trip is a lower bound for the engine's.
// Like the engine, each answers a payload with a few bytes, from another process.
const (
	socketFloor = "socket floor"
	grpcFloor   = "gRPC floor"
	scanFloor   = "scan floor" // the socket, and one look at each field of the function
)

// Fixed flow-control windows keep gRPC from sending pings to size them, as in the engine.
const (
	streamWindow     = 1 << 20
	connectionWindow = 16 << 20
)

// ServeFloor is the server of a floor, which [Latency] starts as
// `gimbal __floor NAME SOCKET`. It prints the socket's path once it listens,
// and serves until standard input ends.
func ServeFloor(name, socket string) error {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	if name == grpcFloor {
		server := grpc.NewServer(grpc.UnknownServiceHandler(acknowledgeStream), grpc.MaxRecvMsgSize(math.MaxInt32),
			grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow))
		go func() { _ = server.Serve(listener) }()
	} else {
		go acknowledgeFrames(listener, name == scanFloor)
	}
	fmt.Println(socket)
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, listener.Close())
}

func acknowledgeFrames(listener net.Listener, scans bool) {
	outcome, _ := (&link.ToShim{Message: &link.ToShim_Outcome{Outcome: &link.Outcome{Seq: 1}}}).MarshalVT()
	reply := append(binary.LittleEndian.AppendUint32(nil, uint32(len(outcome))), outcome...)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = conn.Close() }()
			var frame []byte
			var err error
			for reader := bufio.NewReaderSize(conn, 64<<10); err == nil; {
				if frame, err = player.ReadFrame(reader, frame); err == nil {
					if scans {
						scanFrame(frame)
					}
					_, err = conn.Write(reply)
				}
			}
		}()
	}
}

func acknowledgeStream(_ any, stream grpc.ServerStream) error {
	for {
		if err := stream.RecvMsg(&wrapperspb.BytesValue{}); err != nil {
			return nil
		}
		if err := stream.SendMsg(&wrapperspb.BytesValue{}); err != nil {
			return err
		}
	}
}

// dialGRPC makes the one connection that all the floor's streams share.
func dialGRPC(socket string) (*grpc.ClientConn, error) {
	target := url.URL{Scheme: "unix", Path: socket}
	return grpc.NewClient(target.String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithDisableRetry(), grpc.WithStaticStreamWindowSize(streamWindow), grpc.WithStaticConnWindowSize(connectionWindow))
}

type streamClient struct {
	stream  grpc.ClientStream
	request *wrapperspb.BytesValue
	cancel  context.CancelFunc
}

func openStream(ctx context.Context, conn *grpc.ClientConn, p payload) (client, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/floor/Run")
	if err != nil {
		cancel()
		return nil, err
	}
	return &streamClient{stream, wrapperspb.Bytes(p.body), cancel}, nil
}

func (c *streamClient) roundTrip() error {
	if err := c.stream.SendMsg(c.request); err != nil {
		return err
	}
	return c.stream.RecvMsg(&wrapperspb.BytesValue{})
}

func (c *streamClient) close() error {
	c.cancel()
	return nil
}
