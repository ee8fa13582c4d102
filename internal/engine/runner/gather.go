package runner

import (
	"context"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A gatherCall is the request for a whole-build step. It is its own batch, and needs no stream.
type gatherCall struct {
	attempt.State
	job   *job
	step  *work.Gather
	reply *wire.GatherReply

	isControl bool // it runs first, for --twice
	controls  []*gatherCall
}

func (j *job) gather() {
	g, index := &gatherCall{job: j, step: j.Gather}, j.Gather.Step.Index
	g.step.Request.Inputs = g.step.Step.Inputs
	for place := j.Controls[index]; place != nil && len(g.controls) < controlRuns(place); {
		control := &gatherCall{job: j, step: j.Gather, isControl: true}
		if control.run(place); !control.Answered || control.Err != nil {
			return
		}
		g.controls = append(g.controls, control)
	}
	g.run(j.Runners[index])
}

func (g *gatherCall) run(runner Runner) {
	j := g.job
	attempt.Run(j.Unit.Context, j.Policy, []*gatherCall{g}, func([]*gatherCall) { runner.attempt(j, g) })
}

func (g *gatherCall) Subject() attempt.Subject {
	return attempt.Subject{Step: g.step.Step, Control: g.isControl, Track: g.job.worker.track, Request: trace.Request{Unit: g.job.Unit.Track, Number: 1}}
}

func (g *gatherCall) Accept() error {
	if err := checkGathered(g.step.Step, g.reply, g.job.MaxFindings); err != nil || g.isControl {
		return err
	}
	retries := g.Retries
	for _, control := range g.controls {
		if difference := gatheredDifference(g.reply, control.reply); difference != "" {
			return attempt.Disagreement(difference)
		}
		retries += control.Retries
	}
	g.step.Reply, g.step.Retries = g.reply, retries
	return nil
}

func (g *gatherCall) GiveUp() { g.step.Failure, g.step.Retries = g.Err, g.Retries }

func (g *gatherCall) first() attempt.Request                      { return g }
func (g *gatherCall) unanswered() []attempt.Request               { return []attempt.Request{g} }
func (*gatherCall) reuse(transport.Service) bool                  { return false }
func (*gatherCall) open(context.Context, transport.Service) error { return nil }
func (*gatherCall) locate(err error) error                        { return err }

func (g *gatherCall) runInEngine(ctx context.Context, pass host.Pass) (func(), error) {
	reply := host.Gather(ctx, pass, g.step.Request)
	return func() { g.reply = reply }, nil
}

func (g *gatherCall) exchange(ctx context.Context, service transport.Service, target attempt.Target) error {
	g.step.Request.Traceparent = g.job.Policy.Sending(g)
	request, err := g.step.Request.MarshalVT()
	if err != nil {
		return transport.Permanent(err)
	}
	defer g.Impair(target)()
	data, err := service.Gather(ctx, request)
	if err != nil {
		return err
	}
	target.Duplicate = func() { _, _ = service.Gather(ctx, request) }
	target.Garble = func() { data = append(data, attempt.Garbage...) }
	target.BadPatch = func() { data, _ = (&wire.GatherReply{Outputs: []*wire.Output{{Option: "no such option"}}}).MarshalVT() }
	if err := g.Inflict(ctx, target); err != nil {
		return err
	}
	g.reply = &wire.GatherReply{}
	if err := g.reply.UnmarshalVT(data); err != nil {
		return fmt.Errorf("its reply cannot be decoded: %w", err)
	}
	g.Answered = true
	return nil
}
