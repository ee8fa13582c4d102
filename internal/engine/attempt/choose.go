package attempt

// Which attempts get a fault, and the record of each.

import (
	"time"

	"github.com/gimbal-gcc/gimbal/internal/fault"
)

// chooseFault chooses the fault, if any, for the request's next attempt.
func (p *Policy) chooseFault(r Request) {
	if !p.Faults.Active() {
		return
	}
	s, subject := r.AttemptState(), r.Subject()
	if subject.Control {
		return
	}
	if s.pending = p.Faults.Roll(subject.identify(s.Retries + 1)); s.pending != nil {
		s.pending.Observer = faultRecorder{p}
	}
}

func (s Subject) identify(number int) fault.Attempt {
	id := fault.Attempt{Function: s.Function, Instance: s.Instance, Pass: s.Step.Info.Name, Step: s.Step.Index, Number: number}
	if s.Unit == nil {
		id.Function, id.Names = fault.WholeBuild, []string{fault.WholeBuild}
		return id
	}
	id.Unit, id.Absolute, id.Round = s.Unit.Path(), s.Unit.AbsolutePath(), s.Unit.Hello.Replay.GetRound()
	if s.Task != nil {
		for _, member := range s.Task.Members() {
			id.Names = append(id.Names, string(member.Symbol), member.Name)
		}
	} else if s.Function != "" {
		id.Names = []string{s.Function}
	}
	return id
}

// A faultRecorder is the observer of a hit.
type faultRecorder struct{ *Policy }

func (r faultRecorder) Injected(hit *fault.Hit) {
	at := &hit.Attempt
	r.Log.Info("fault injected", "kind", hit.Name(), "source", at.Unit, "function", at.Function, "pass", at.Pass, "attempt", at.Number,
		"repeat", hit.Alone().String())
}

func (faultRecorder) Recovered(*fault.Hit, time.Time) {}
