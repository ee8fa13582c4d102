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
	"slices"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/transport"
)

// A server listens before it has registered its passes, and nothing says when
// it has. One that has none after so long has none.
const registerTime = 2 * time.Second

// poll calls try until it is done. A server tells nobody that it is ready, so
// this has to poll; the pauses grow, to leave a busy machine to the server.
func (s *Server) poll(ctx context.Context, try func(waited time.Duration) (done bool, err error)) error {
	for began := time.Now(); ; {
		if done, err := try(time.Since(began)); done || err != nil {
			return err
		}
		select {
		case <-time.After(min(500*time.Microsecond+time.Since(began)/16, 50*time.Millisecond)):
		case <-s.process.Exited():
			return errors.New("it ended before it was ready")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Greet waits until the server listens, and has it register its hooks. If that
// fails, the process has been reaped.
func (s *Server) Greet(ctx context.Context) error {
	// The stream must outlast ctx, so only killing the server ends a wait on it.
	cancelKill := context.AfterFunc(ctx, s.process.Kill)
	err := s.connect(ctx)
	if err == nil {
		err = s.register(ctx)
	}
	if !cancelKill() {
		err = context.Cause(ctx)
	}
	if err != nil {
		s.process.Kill()
		<-s.process.Exited()
		s.noteArgumentCount()
	}
	return err
}

func (s *Server) connect(ctx context.Context) error {
	return s.poll(ctx, func(time.Duration) (bool, error) {
		client, err := s.process.Dial(ctx, "tcp4", s.address.String())
		if errors.Is(err, syscall.ECONNREFUSED) {
			return false, nil
		}
		if err == nil {
			s.stream, err = client.NewStream(context.WithoutCancel(ctx), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, Method,
				grpc.ForceCodec(Codec{}), grpc.MaxCallRecvMsgSize(MaxMessage))
		}
		return true, err
	})
}

// register hands the server the user's arguments, and sets its hooks.
func (s *Server) register(ctx context.Context) error {
	args, dialect := s.program.Args, s.program.Dialect
	start := Message{"start", "null"}
	if len(args) > 0 {
		text, _ := json.Marshal(args)
		start.Value = string(text)
	}
	// An old server may even answer with some of its hooks, so it must agree with itself.
	old := dialect < Current || s.twoArguments
	defer s.removeSemaphore()
	return s.poll(ctx, func(waited time.Duration) (_ bool, err error) {
		before := len(s.Hooks)
		if s.Hooks, err = s.askHooks(start, dialect); err == nil && len(s.Hooks) == 0 && waited > registerTime {
			err = transport.Permanent(errors.New("it registers no pass"))
		}
		return len(s.Hooks) > 0 && (!old || len(s.Hooks) == before), err
	})
}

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
			return nil, transport.Permanent(fmt.Errorf("it registers a hook wrongly: %w", bad))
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
	s.process.Close()
}
