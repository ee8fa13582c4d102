package runner

// --twice: each request also goes to a second place, its control, and the replies must agree.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
)

// controlRuns is how often a control gets each request. Two processes that got the same
// requests would keep the same state, such as a counter, and agree. So another process gets each twice.
func controlRuns(control Runner) int {
	if _, sameProcess := control.(*inEngine); sameProcess {
		return 1
	}
	return 2
}

// runControls gives each call the control's replies to agree with. It drops those
// that have failed there, whose tasks have the failure.
func (j *job) runControls(control Runner, calls []*call) []*call {
	for run := range controlRuns(control) {
		var copies []*call
		for _, c := range calls {
			copies = append(copies, &call{job: j, step: c.step, task: c.task, original: c})
		}
		j.runCalls(control, copies)
		calls = slices.DeleteFunc(calls, func(c *call) bool { return len(c.controls) == run })
	}
	return calls
}

// agrees compares a verified reply with those of the control, and counts their retries.
func (c *call) agrees() (retries int, _ error) {
	for _, control := range c.controls {
		if difference := c.difference(c.reply, control.reply); difference != "" {
			return 0, attempt.Disagreement(difference)
		}
		retries += control.Retries
	}
	return retries, nil
}
