package attempt

// Which attempts get a fault, and the record of each.

import (
	"time"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/trace"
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
		s.pending.Observer = faultRecorder{p, subject}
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
		id.Instance = string(s.Task.Snapshot.Symbol)
		for _, member := range s.Task.Members() {
			id.Names = append(id.Names, string(member.Symbol), member.Name)
		}
	} else if s.Function != "" {
		id.Names = []string{s.Function}
	}
	return id
}

// A faultRecorder is the observer of a hit.
type faultRecorder struct {
	*Policy
	subject Subject
}

func (r faultRecorder) Injected(hit *fault.Hit) {
	at := &hit.Attempt
	r.Log.Info("fault injected", "kind", hit.Name(), "source", at.Unit, "function", at.Function, "pass", at.Pass, "attempt", at.Number,
		"repeat", hit.Alone().String())
	r.subject.Track.Add(r.event(hit, "fault"))
}

func (r faultRecorder) Recovered(hit *fault.Hit, injected time.Time) {
	event := r.event(hit, hit.Name())
	event.Began, event.Ended, event.Overlaps = injected, time.Now(), true
	r.Recoveries.Add(event)
}

func (r faultRecorder) event(hit *fault.Hit, name string) trace.Event {
	at := &hit.Attempt
	return trace.Event{Name: name, Request: r.subject.Request, Details: trace.Details{Function: at.Function, Pass: at.Pass, Attempt: at.Number, Fault: hit.Name()}}
}
