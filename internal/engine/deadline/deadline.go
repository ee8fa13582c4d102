// Package deadline limits how long a request, or a server's start, may take.
package deadline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

type timeout time.Duration

func (t timeout) Error() string { return fmt.Sprintf("timed out after %v", time.Duration(t)) }

// Missed reports whether an error comes from a missed deadline.
func Missed(err error) bool { return errors.As(err, new(timeout)) }

// A Watchdog calls a deadline's Check, at once and then whenever that asks, until it returns 0.
type Watchdog interface{ Watch(*Deadline) }

// A Deadline is a reusable timeout, for one request at a time. It only ever moves
// later, so the watchdog need not hear when it does, and stays off the path of a request.
type Deadline struct {
	watchdog Watchdog
	limit    time.Duration

	mu      sync.Mutex
	due     time.Time
	expire  context.CancelCauseFunc // nil while the deadline is off
	paused  bool
	watched bool
	checkAt time.Time // when the watchdog means to look next
}

// New returns a deadline that is off.
func New(watchdog Watchdog, limit time.Duration) *Deadline {
	return &Deadline{watchdog: watchdog, limit: limit}
}

// Start turns the deadline on, until stop is called. The context ends if it is missed.
func (d *Deadline) Start(parent context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	d.mu.Lock()
	now, watched := time.Now(), d.watched
	d.expire, d.due, d.paused = cancel, now.Add(d.limit), false
	if !watched {
		d.watched, d.checkAt = true, now
	}
	d.mu.Unlock()
	if !watched {
		d.watchdog.Watch(d)
	}
	return ctx, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.expire = nil
		cancel(nil)
	}
}

// Run runs do under the deadline. If do fails once that is missed, the error says so.
func (d *Deadline) Run(parent context.Context, do func(context.Context) error) error {
	ctx, stop := d.Start(parent)
	defer stop()
	if err := do(ctx); err == nil || ctx.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

// Renew gives the next request its full time.
func (d *Deadline) Renew() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due = time.Now().Add(d.limit)
}

// Pause stops the clock until resume is called.
func (d *Deadline) Pause() (resume func()) {
	began := time.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.paused = true
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.due, d.paused = d.due.Add(time.Since(began)), false
	}
}

// A check that comes late shows that the engine itself was held up, by Ctrl-Z or
// an overloaded machine, and that time is given back. With this many checks to a
// limit, little of it goes unnoticed.
const checks = 8

// Check enforces the deadline, and is harmless at any time. It returns the time
// until the next check, or 0 if the deadline is off.
func (d *Deadline) Check() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	d.due = d.due.Add(max(now.Sub(d.checkAt), 0))
	left := d.due.Sub(now)
	if d.paused {
		left = d.limit
	}
	if d.expire != nil && left > 0 {
		next := min(left, d.limit/checks+1)
		d.checkAt = now.Add(next)
		return next
	}
	if d.expire != nil {
		d.expire(timeout(d.limit))
	}
	d.expire, d.watched = nil, false
	return 0
}

// Await waits for a value, or for the end of ctx.
func Await[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

// Sleep waits out a backoff or an injected delay, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	_, err := Await(ctx, time.After(d))
	return err
}
