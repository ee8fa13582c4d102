package host

import (
	"context"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Gather runs a pass's whole-build step. A failure, a panic too, comes back as the reply's Error.
func Gather(ctx context.Context, p Pass, request *wire.GatherRequest) (reply *wire.GatherReply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = &wire.GatherReply{Error: validText(fmt.Sprintf("panic: %v%s", cause, panicSite()))}
		}
	}()
	reply = new(wire.GatherReply)
	if err := p.Gather(ctx, request, reply); err != nil {
		return &wire.GatherReply{Error: validText(strings.TrimSpace("returned an error: " + err.Error()))}
	}
	if size := reply.SizeVT(); size > MaxMessage {
		return &wire.GatherReply{Error: fmt.Sprintf("its result takes %d MiB, and the limit is %d MiB", size>>20+1, MaxMessage>>20)}
	}
	return reply
}

func (s *service) Gather(ctx context.Context, request *wire.GatherRequest) (*wire.GatherReply, error) {
	p := s.passes[request.Pass]
	if !p.Info.GetGathers() {
		return &wire.GatherReply{Error: "this server has no whole-build step for " + request.Pass}, nil
	}
	ctx, end := s.spans.Continue(ctx, request.Traceparent, request.Pass)
	defer end()
	defer s.processors.UseAll()()
	return Gather(ctx, p, request), nil
}
