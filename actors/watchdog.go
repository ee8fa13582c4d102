package actors

import (
	"fmt"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// watchdog enforces every deadline.
type watchdog struct {
	timers map[messages.Deadline]*time.Timer
}

func newWatchdog() *watchdog { return &watchdog{timers: map[messages.Deadline]*time.Timer{}} }

func (w *watchdog) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case messages.Watch:
		w.check(self, message.Deadline)
	case messages.Alarm:
		w.check(self, message.Deadline)
	case *actor.Started:
		for deadline := range w.timers {
			w.check(self, deadline)
		}
	case *actor.Restarting, *actor.Stopping:
		for _, timer := range w.timers {
			timer.Stop()
		}
	}
}

// check is harmless at any time, so a stale alarm needs no telling apart.
func (w *watchdog) check(self *supervisor.Child, deadline messages.Deadline) {
	if timer := w.timers[deadline]; timer != nil {
		timer.Stop()
	}
	if left := deadline.Check(); left > 0 {
		w.timers[deadline] = time.AfterFunc(left, func() { self.Send(messages.Alarm{Deadline: deadline}) })
	} else {
		delete(w.timers, deadline)
	}
}

// A timeout is the error of whatever has missed its deadline.
type timeout time.Duration

func (t timeout) Error() string { return fmt.Sprintf("timed out after %v", time.Duration(t)) }

// A deadline limits one thing after another to the same time. It only ever
// moves later, so the watchdog hears of it at most once in that time.
type deadline struct {
	watchdog messages.Address
	limit    time.Duration

	mu      sync.Mutex
	due     time.Time
	expire  func(error) // nil while the deadline is off
	waiting bool        // the clock stands still
	excused bool
	watched bool
}

// start turns the deadline on. The watchdog calls expire, which must not block.
func (d *deadline) start(expire func(error)) {
	d.mu.Lock()
	d.expire, d.due, d.excused, d.waiting = expire, time.Now().Add(d.limit), false, false
	watched := d.watched
	d.watched = true
	d.mu.Unlock()
	if !watched {
		d.watchdog.Send(messages.Watch{Deadline: d})
	}
}

// renew gives the next thing its full time.
func (d *deadline) renew() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due, d.excused = time.Now().Add(d.limit), false
}

// exempt stops the clock until the returned function is called.
func (d *deadline) exempt() (resume func()) {
	began := time.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting = true
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.due, d.waiting = d.due.Add(time.Since(began)), false
	}
}

func (d *deadline) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.expire = nil
}

// Check implements messages.Deadline.
func (d *deadline) Check() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	left := time.Until(d.due)
	switch {
	case d.expire == nil:
	case left > 0:
		return left
	case d.waiting:
		return d.limit
	case -left > d.limit/4 && !d.excused:
		// The engine itself was held up, by Ctrl-Z or an overloaded machine, and
		// may not have read a reply that came in time.
		d.due, d.excused = time.Now().Add(d.limit), true
		return d.limit
	default:
		d.expire(timeout(d.limit))
	}
	d.expire, d.watched = nil, false
	return 0
}
