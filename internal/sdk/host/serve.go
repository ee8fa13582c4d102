package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/internal/sdk/telemetry"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// How the engine and a server that it starts find each other; see pass.proto.
const (
	SocketVariable = "GIMBAL_PASS_SOCKET"
	ReadyLine      = "gimbal: ready"
)

// WindowSize is the fixed flow-control window of a stream. Left to adapt, gRPC
// would spend a ping on each round trip.
const WindowSize = 1 << 20

// Serve serves passes to the engine that started this process, until that ends.
func Serve(passes ...Pass) error {
	KeepHeadroom()
	spans := startSpans()
	defer stopSpans(spans)
	server, err := newServer(passes, spans, LimitProcessors())
	if err != nil {
		return err
	}
	path := os.Getenv(SocketVariable)
	if path == "" {
		return fmt.Errorf("this is a pass server, which gimbal starts: gimbal run --pass %s -- make", os.Args[0])
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return err
	}
	fmt.Println(ReadyLine)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		server.Stop()
	}()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

func startSpans() *telemetry.Provider {
	spans, err := telemetry.Start("gimbal-pass")
	warn(err)
	return spans
}

// stopSpans takes less than the second that the engine gives a server to exit.
func stopSpans(spans *telemetry.Provider) { warn(spans.Stop(800 * time.Millisecond)) }

func warn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "gimbal: warning:", err)
	}
}

// NewServer returns a gRPC server that offers the passes. Spans may be nil.
func NewServer(passes []Pass, spans *telemetry.Provider, options ...grpc.ServerOption) (*grpc.Server, error) {
	return newServer(passes, spans, nil, options...)
}

func newServer(passes []Pass, spans *telemetry.Provider, processors *Processors, options ...grpc.ServerOption) (*grpc.Server, error) {
	s := &service{passes: map[string]Pass{}, spans: spans, processors: processors}
	for _, p := range passes {
		if err := Check(p.Info); err != nil {
			return nil, err
		}
		if s.passes[p.Info.Name].Info != nil {
			return nil, fmt.Errorf("two passes are named %s", p.Info.Name)
		}
		s.passes[p.Info.Name] = p
		s.infos = append(s.infos, p.Info)
	}
	server := grpc.NewServer(slices.Concat([]grpc.ServerOption{
		grpc.ForceServerCodecV2(Codec{}), grpc.MaxRecvMsgSize(MaxMessage),
		grpc.StaticStreamWindowSize(WindowSize), grpc.StaticConnWindowSize(16 * WindowSize),
	}, options)...)
	wire.RegisterPassServiceServer(server, s)
	return server, nil
}

type service struct {
	wire.UnimplementedPassServiceServer
	passes     map[string]Pass
	infos      []*wire.PassInfo
	inputs     recentInputs
	spans      *telemetry.Provider
	processors *Processors
}

func (s *service) Describe(context.Context, *wire.DescribeRequest) (*wire.DescribeReply, error) {
	return &wire.DescribeReply{Protocol: uint32(wire.Protocol_PROTOCOL_VERSION), Passes: s.infos}, nil
}

func (s *service) Run(stream wire.PassService_RunServer) error {
	unit, inputs := ir.NewUnit(), streamInputs{recent: &s.inputs}
	for {
		var r request
		if err := stream.RecvMsg(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		done := s.processors.Work()
		for _, tables := range r.tables {
			if err := unit.AddTables(tables); err != nil {
				return err
			}
		}
		reply := &wire.Reply{Error: "this server has no pass " + r.Pass}
		if p, ok := s.passes[r.Pass]; ok {
			call := Call{Options: r.Options, Function: r.function, Ask: asker(stream, r.Id)}
			call.Inputs, call.Memo = inputs.of(&r)
			ctx, end := s.spans.Continue(stream.Context(), r.Traceparent, r.Pass)
			reply = Run(ctx, p, unit, call)
			end()
		}
		reply.Id = r.Id
		done()
		if err := stream.Send(reply); err != nil {
			return err
		}
	}
}

func asker(stream wire.PassService_RunServer, id uint64) func(*wire.Query) (*wire.Answers, error) {
	return func(query *wire.Query) (*wire.Answers, error) {
		if err := stream.Send(&wire.Reply{Id: id, Query: query}); err != nil {
			return nil, err
		}
		r, err := stream.Recv()
		if err == nil && (r.Id != id || r.Answers == nil) {
			err = errors.New("the engine sent a request in place of answers")
		}
		return r.GetAnswers(), err
	}
}
