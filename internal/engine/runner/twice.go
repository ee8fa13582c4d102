package runner

// --twice: each request also goes to a second place, and the two replies must agree.

import (
	"slices"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Control is where one step's requests run for comparison. No fault is injected there.
type Control struct {
	Runner
	outOfStep atomic.Bool
}

// runControls gives each call the control's reply to agree with. It drops those
// that have failed there, whose tasks have the failure.
func (j *job) runControls(step *plan.Step, calls []*call) []*call {
	control := j.Controls[step.Index]
	calls = j.runCopies(control, calls)
	// Two processes that get the same requests keep the same state, such as a counter,
	// and agree. So the control gets one request more: the first whose reply says something.
	if _, sameProcess := control.Runner.(*inEngine); sameProcess {
		return calls
	}
	i := slices.IndexFunc(calls, func(c *call) bool { return saysSomething(c.controls[0]) })
	if i >= 0 && !control.outOfStep.Swap(true) && len(j.runCopies(control, []*call{calls[i]})) == 0 {
		return slices.Delete(calls, i, i+1)
	}
	return calls
}

func saysSomething(reply *wire.Reply) bool {
	return len(reply.Findings)+len(reply.Facts)+reply.Patch.SizeVT()+reply.ModulePatch.SizeVT() > 0
}

func (j *job) runCopies(control *Control, calls []*call) []*call {
	var copies []*call
	for _, c := range calls {
		copies = append(copies, &call{job: j, step: c.step, task: c.task, original: c})
	}
	had := 0
	if len(calls) > 0 {
		had = len(calls[0].controls)
	}
	j.runCalls(control.Runner, copies)
	return slices.DeleteFunc(calls, func(c *call) bool { return len(c.controls) == had })
}

// agrees compares a verified reply with those of the control.
func (c *call) agrees() error {
	for _, control := range c.controls {
		if difference := c.difference(c.reply, control); difference != "" {
			return attempt.Disagreement(difference)
		}
	}
	return nil
}
