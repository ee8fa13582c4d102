package runner

import (
	"context"
	"errors"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A call is the request for one step on one snapshot: a function, or a whole unit.
type call struct {
	attempt.State
	job   *job
	step  *plan.Step
	task  *work.Task
	reply *wire.Reply

	// With --twice copies of the call run first, and only give their original a reply to agree with.
	original *call
	controls []*call
	server   string // of shared servers, the one that has answered
}

func (c *call) Subject() attempt.Subject {
	snapshot := c.task.Snapshot
	return attempt.Subject{
		Step: c.step, Unit: c.job.Unit, Task: c.task, Function: snapshot.Name, Control: c.original != nil,
		Track: c.job.worker.track, Request: trace.Request{Unit: c.job.Unit.Track, Number: snapshot.Seq},
	}
}

func (c *call) Wanted() bool { return !c.job.Unit.FailedBefore(c.task) }

func (c *call) GiveUp() { c.job.fail(c.task, work.Result{Retries: c.Retries, Failure: c.Err}) }

func (c *call) Accept() error {
	unit, task, reply := c.job.Unit, c.task, c.reply
	if reply.Error != "" {
		return transport.Permanent(errors.New(reply.Error))
	}
	if c.original != nil {
		c.original.controls = append(c.original.controls, c)
		return nil
	}
	if len(reply.Facts) > 0 && !c.step.Info.Gathers {
		return errors.New("it returned facts, but does not declare that it gathers")
	}
	if err := checkFindings(unit, c.step, task, reply.Findings, c.job.MaxFindings); err != nil {
		return err
	}
	patch, patched, err := checkPatch(unit, c.step, task, reply)
	if err != nil {
		return err
	}
	controlRetries, err := c.agrees()
	if err != nil {
		return err
	}
	if patch != nil && reply.NeedsRuntime {
		if task.Runtime, err = c.job.Runtimes.assembly(unit, c.step, reply, patched); err != nil {
			return transport.Permanent(err)
		}
	}
	if task.Patch = patch; patch != nil { // the verifier has had a copy
		host.CollectCopies(task.Snapshot.Body)
	}
	reply.Findings = withoutFiltered(task, reply.Findings)
	task.Record(work.Result{Findings: reply.Findings, Counters: reply.Counters, Facts: reply.Facts, Changed: changed(task, reply), Retries: c.Retries + controlRetries})
	task.SkipUnwantedSteps()
	return nil
}

// ask has the compiler answer a query. The wait does not count towards the timeout.
func (c *call) ask(ctx context.Context, query *wire.Query) ([]byte, error) {
	if err := checkQuery(c.step, c.task, query); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	defer c.job.deadline.Pause()()
	answers, err := c.job.caller.Ask(ctx, c.task.Snapshot.Seq, query)
	c.task.Asked.Record(query, answers)
	return answers, err
}

func (c *call) runInEngine(ctx context.Context, pass host.Pass) (keep func(), failure error) {
	unit, err := c.job.Unit.IR(c.task.Tables)
	if err != nil {
		return nil, err
	}
	reply := host.Run(ctx, pass, unit, host.Call{
		Options:  c.step.UnitOptions,
		Inputs:   c.step.UnitInputs,
		Memo:     &c.step.Memo,
		Function: c.task.Snapshot.Body,
		Ask: func(query *wire.Query) (*wire.Answers, error) {
			encoded, err := c.ask(ctx, query)
			if err != nil {
				failure = err // as it is for a pass in a server, even if this one goes on
				return nil, err
			}
			answers := &wire.Answers{}
			return answers, answers.UnmarshalVT(encoded)
		},
	})
	return func() { c.reply = reply }, failure
}
