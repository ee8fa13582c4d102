package pin

// The original client opens a stream for each message and waits for its end.
// The server handles a stream's messages strictly in turn, so one stream does as
// well, and lets a result and its "done" travel together.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
)

// A server listens before it has registered its passes, and nothing says when
// it has. One that has none after so long has none.
const registerTime = 2 * time.Second

// again calls try until it is done. A server tells nobody that it is ready, so
// this has to poll; the pauses grow, to leave a busy machine to the server.
func (s *Server) again(ctx context.Context, try func(waited time.Duration) (done bool, err error)) error {
	for began := time.Now(); ; {
		if done, err := try(time.Since(began)); done || err != nil {
			return err
		}
		select {
		case <-time.After(min(500*time.Microsecond+time.Since(began)/16, 50*time.Millisecond)):
		case <-s.exited:
			return errors.New("it ended before it was ready")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Connect waits until the server listens. The stream lasts until Close, or until ctx ends.
func (s *Server) Connect(ctx context.Context) error {
	err := s.again(ctx, func(time.Duration) (_ bool, err error) {
		if s.socket, err = new(net.Dialer).DialContext(ctx, "tcp4", s.address.String()); errors.Is(err, syscall.ECONNREFUSED) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return err
	}
	var dialled atomic.Bool
	s.client, err = grpc.NewClient("passthrough:///localhost",
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithIdleTimeout(0), grpc.WithDisableRetry(),
		grpc.WithStaticStreamWindowSize(MaxMessage), grpc.WithStaticConnWindowSize(MaxMessage),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if dialled.Swap(true) {
				return nil, net.ErrClosed
			}
			return s.socket, nil
		}))
	if err == nil {
		s.stream, err = s.client.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, Method, grpc.ForceCodec(Codec{}))
	}
	return err
}

// Register hands the server the user's arguments, and returns its hooks.
func (s *Server) Register(ctx context.Context, args map[string]string, dialect Dialect) (hooks []Hook, err error) {
	start := Message{"start", "null"}
	if len(args) > 0 {
		text, _ := json.Marshal(args)
		start.Value = string(text)
	}
	// An old server may even answer with some of its hooks, so it must agree with itself.
	old := dialect == Early2023 || len(s.command.Args) == 2
	err = s.again(ctx, func(waited time.Duration) (_ bool, err error) {
		before := len(hooks)
		if hooks, err = s.askHooks(start, dialect); err == nil && len(hooks) == 0 && waited > registerTime {
			err = Fault{errors.New("it registers no pass")}
		}
		return len(hooks) > 0 && (!old || len(hooks) == before), err
	})
	s.removeSemaphore()
	return hooks, err
}

// A Fault is the server's own, and another process of it would only repeat it.
type Fault struct{ error }

func (s *Server) askHooks(start Message, dialect Dialect) ([]Hook, error) {
	reply, err := s.Exchange(start)
	if err == nil && reply != (Message{"start", "ok"}) {
		err = fmt.Errorf("it answered start with %.80q", reply)
	}
	var hooks []Hook
	for err == nil {
		if reply, err = s.Exchange(); err != nil || reply == (Message{"injectPoint", "finished"}) {
			break
		}
		hook, bad := parseHook(reply.Value, dialect)
		if bad != nil {
			return nil, Fault{fmt.Errorf("it registers a hook wrongly: %w", bad)}
		}
		hooks = append(hooks, hook)
	}
	return hooks, err
}

// SameHooks reports whether two processes have registered alike.
func SameHooks(a, b []Hook) bool {
	return slices.EqualFunc(a, b, func(a, b Hook) bool { return proto.Equal(a.PinHook, b.PinHook) })
}

// Exchange sends messages, and waits for one.
func (s *Server) Exchange(messages ...Message) (reply Message, err error) {
	for i := range messages {
		if s.stream.SendMsg(&messages[i]) != nil {
			break // RecvMsg has the reason
		}
	}
	if err = s.stream.RecvMsg(&reply); errors.Is(err, io.EOF) {
		err = errors.New("it ended the stream")
	}
	return reply, err
}

// Dismiss tells the server to exit, which it does once the stream has ended.
func (s *Server) Dismiss() {
	if _, err := s.Exchange(Message{Attribute: "stop"}); err == nil && s.stream.CloseSend() == nil {
		_, _ = s.Exchange()
	}
	s.Close()
}

// Close frees the connection.
func (s *Server) Close() {
	if s.client != nil {
		_ = s.client.Close()
	}
	if s.socket != nil {
		_ = s.socket.Close()
	}
}
