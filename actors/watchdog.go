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
// moves later, so the watchdog need not hear when it does.
type deadline struct {
	watchdog messages.Address
	limit    time.Duration

	mu      sync.Mutex
	due     time.Time
	expire  func(error) // nil while the deadline is off
	waiting bool        // the clock stands still
	watched bool
	checkAt time.Time // when the watchdog means to look next
}

// start turns the deadline on. The watchdog calls expire, which must not block.
func (d *deadline) start(expire func(error)) {
	d.mu.Lock()
	now := time.Now()
	d.expire, d.due, d.waiting = expire, now.Add(d.limit), false
	watched := d.watched
	if !watched {
		d.watched, d.checkAt = true, now
	}
	d.mu.Unlock()
	if !watched {
		d.watchdog.Send(messages.Watch{Deadline: d})
	}
}

// renew gives the next thing its full time.
func (d *deadline) renew() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due = time.Now().Add(d.limit)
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

// A check that comes late shows that the engine itself was held up, by Ctrl-Z or
// an overloaded machine, and that time is given back. With this many checks to a
// limit, little of it goes unnoticed.
const checks = 8

// Check implements messages.Deadline.
func (d *deadline) Check() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	d.due = d.due.Add(max(now.Sub(d.checkAt), 0))
	left := d.due.Sub(now)
	if d.waiting {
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
