package attempt

// What a trace shows of attempts.

import (
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/trace"
)

// traced is what a State keeps of the present attempt while a trace is on.
type traced struct {
	span       trace.Span
	sent       bool
	answeredAt time.Time
}

// Now is the time, if a trace or the hops need it.
func (p *Policy) Now() time.Time {
	if p.Tracer != nil {
		return time.Now()
	}
	return p.Hops.Now()
}

// Sending notes that the request goes to a server, and returns the traceparent to send along, if any.
func (p *Policy) Sending(r Request) (traceparent string) {
	if p.Tracer != nil {
		s := r.AttemptState()
		s.span, traceparent = r.Subject().Request.Announce()
		s.sent = true
	}
	return traceparent
}

// Received is how a request is marked as answered while others of its batch are not yet.
func (p *Policy) Received(r Request) {
	s := r.AttemptState()
	if s.Answered = true; p.Tracer != nil {
		s.answeredAt = time.Now()
	}
}

// NoteTimeout traces a missed deadline, if that is what err is. The request need not be its cause.
func (p *Policy) NoteTimeout(r Request, err error) {
	if deadline.Missed(err) {
		p.mark(r, "timeout", err.Error())
	}
}

// mark traces an instant of the present attempt.
func (p *Policy) mark(r Request, name, cause string) {
	if p.Tracer != nil {
		track, event := eventOf(r, name)
		event.Cause = cause
		track.Add(event)
	}
}

func eventOf(r Request, name string) (*trace.Track, trace.Event) {
	subject := r.Subject()
	if subject.Control {
		name = "control " + name
	}
	return subject.Track, trace.Event{Name: name, Request: subject.Request, Overlaps: subject.Track == subject.Request.Unit,
		Details: trace.Details{Function: subject.Function, Pass: subject.Step.Info.Name, Attempt: r.AttemptState().Retries + 1}}
}

// traceAttempts gives each request of a batch the time in which it was the oldest without an answer.
func traceAttempts[R Request](batch []R, began, ended time.Time) {
	for i, r := range batch {
		s := r.AttemptState()
		if i > 0 && !s.sent {
			return
		}
		track, event := eventOf(r, "attempt")
		event.Began, event.Ended, event.Span = began, ended, s.span
		switch {
		case s.Answered && !s.answeredAt.IsZero():
			event.Ended = s.answeredAt
		case s.Answered:
		case s.Err != nil:
			event.Outcome, event.Cause = "failed", s.Err.Error()
		default:
			event.Outcome = "interrupted"
		}
		track.Add(event)
		began, s.traced = event.Ended, traced{sent: true}
	}
}

// verify has the request accept its answer.
func (p *Policy) verify(r Request) error {
	if p.Tracer == nil {
		return r.Accept()
	}
	track, event := eventOf(r, "verify")
	event.Began = time.Now()
	err := r.Accept()
	if event.Ended = time.Now(); err != nil {
		event.Outcome, event.Cause = "failed", err.Error()
	}
	track.Add(event)
	return err
}
