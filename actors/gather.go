package actors

// The whole-build step. It has a server to itself, so whatever goes wrong is its own fault.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A gatherer is a Runner that can make an attempt at a whole-build step.
type gatherer interface {
	gather(ctx context.Context, g *gathering) (*wire.GatherReply, error)
}

type gathering struct {
	call     // for its attempts and faults
	request  *wire.GatherRequest
	deadline *deadline
}

// Gather runs a whole-build step, and returns its verified reply. It waits, so no actor may call it.
func (c *Crew) Gather(ctx context.Context, step *plan.Step, request *wire.GatherRequest) (reply *wire.GatherReply, retries int, err error) {
	runner, ok := c.Runners[step.Index].(gatherer)
	if !ok {
		return nil, 0, errors.New("its kind of server has no such step")
	}
	g := &gathering{request: request, deadline: &deadline{watchdog: c.watchdog, limit: c.Settings.Timeout}}
	for ; ; g.attempt++ {
		g.fault = c.Faults.Roll(fault.Attempt{Step: step.Index, Number: g.attempt})
		if reply, err = runner.gather(ctx, g); err == nil {
			err = checkGathered(step, reply)
		}
		if err == nil {
			for _, hit := range g.suffered {
				hit.Recovered()
			}
			return reply, g.attempt, nil
		}
		c.logger.Warn("whole-build attempt failed", "pass", step.Info.Name, "attempt", g.attempt+1, "cause", err)
		if g.attempt >= c.Settings.Retries || errors.As(err, new(hopeless)) || ctx.Err() != nil {
			return nil, g.attempt, err
		}
	}
}

func checkGathered(step *plan.Step, reply *wire.GatherReply) error {
	if reply.Error != "" {
		return hopeless{errors.New(reply.Error)}
	}
	for _, finding := range reply.Findings {
		if _, known := wire.Finding_Severity_name[int32(finding.Severity)]; !known {
			return fmt.Errorf("invalid finding: there is no severity %d", finding.Severity)
		}
	}
	written := map[string]bool{}
	for _, output := range reply.Outputs {
		if !slices.ContainsFunc(step.Info.Options, func(option *wire.OptionInfo) bool {
			return option.Name == output.Option && option.Type == wire.OptionInfo_OUTPUT
		}) {
			return fmt.Errorf("invalid output: %q is not one of its options of type OUTPUT", output.Option)
		}
		if written[output.Option] {
			return fmt.Errorf("invalid output: there are two for the option %s", output.Option)
		}
		written[output.Option] = true
	}
	return nil
}

// limit returns a context that ends at the deadline.
func (g *gathering) limit(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	g.deadline.start(cancel)
	return ctx, func() {
		g.deadline.stop()
		cancel(nil)
	}
}

func (r inProcess) gather(ctx context.Context, g *gathering) (*wire.GatherReply, error) {
	ctx, release := g.limit(ctx)
	defer release()
	done := make(chan *wire.GatherReply, 1)
	go func() {
		defer offer(done, &wire.GatherReply{Error: errGoexit.Error()})
		done <- host.Gather(ctx, r.pass, g.request)
	}()
	reply, _ := await(ctx, done)
	if ctx.Err() != nil {
		return nil, hopeless{context.Cause(ctx)} // each try might leave another goroutine spinning
	}
	return reply, nil
}

func (r remote) gather(ctx context.Context, g *gathering) (*wire.GatherReply, error) {
	process, err := r.server.connect(ctx, nil)
	if obstacle := obstacleFor(&g.call); err == nil && obstacle != nil {
		g.suffer()
		process, err = r.server.connect(ctx, obstacle)
	}
	if err != nil {
		return nil, hopeless{err}
	}
	data, err := g.exchange(ctx, &r.server.post, process, process.Gather)
	if mayBeGone(err) || ctx.Err() != nil {
		process.Kill() // nothing else stops a hung pass
		return nil, r.server.explain(ctx, process, err)
	}
	if err != nil {
		return nil, err
	}
	return decodeGathered(data)
}

func decodeGathered(data []byte) (*wire.GatherReply, error) {
	reply := &wire.GatherReply{}
	if err := reply.UnmarshalVT(data); err != nil {
		return nil, fmt.Errorf("its reply cannot be decoded: %w", err)
	}
	return reply, nil
}

// exchange makes the call, with the attempt's fault if it has one. A shared server has no process.
func (g *gathering) exchange(ctx context.Context, server *post, process *transport.Process,
	call func(context.Context, []byte) ([]byte, error)) ([]byte, error) {
	request, err := g.request.MarshalVT()
	if err != nil {
		return nil, hopeless{err}
	}
	ctx, release := g.limit(ctx)
	defer release()
	var injected fault.Spec
	if g.fault != nil {
		injected = g.fault.Spec
	}
	switch injected.Kind {
	case "":
	case fault.Panic:
		if victim := server.victim(injected.Actor, nil); victim != nil { // no unit is left
			g.fault.Injected()
			victim.Send(messages.Panic{Restarted: g.fault.Recovered})
		}
	case fault.Crash:
		process.Signal(syscall.SIGKILL)
	case fault.Hang:
		process.Signal(syscall.SIGSTOP)
	case fault.Disconnect:
		if process != nil {
			process.Disconnect()
		}
	case fault.Duplicate:
		_, _ = call(ctx, request)
	}
	if injected.Kind != "" && injected.Kind != fault.Panic {
		g.suffer()
	}

	reply, err := call(ctx, request)
	if err == nil {
		reply, err = spoil(ctx, injected, reply)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return reply, err
}

func spoil(ctx context.Context, injected fault.Spec, reply []byte) ([]byte, error) {
	switch injected.Kind {
	case fault.Crash, fault.Disconnect: // a reply that outran the signal would make the run depend on timing
		return nil, transport.ErrLost
	case fault.Hang, fault.Drop:
		<-ctx.Done()
	case fault.Delay:
		return reply, pause(ctx, injected.Delay)
	case fault.Garbage:
		return append(reply, garbage...), nil
	case fault.BadPatch:
		return (&wire.GatherReply{Outputs: []*wire.Output{{Option: "no such option"}}}).MarshalVT()
	}
	return reply, nil
}
