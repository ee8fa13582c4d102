package transport

import (
	"context"

	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Gather sends an encoded wire.GatherRequest, and returns the reply undecoded.
func (p *Process) Gather(ctx context.Context, request []byte) (reply []byte, err error) {
	if err := p.client.Invoke(ctx, wire.PassService_Gather_FullMethodName, request, &reply, grpc.ForceCodecV2(rawCodec{})); err != nil {
		return nil, explain(err)
	}
	p.noteAnswer()
	return reply, nil
}
