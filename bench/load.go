package bench

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sys/unix"
)

// A load is one condition to measure a target under.
type load struct {
	payload payload
	clients int
	rate    int // requests a second from all clients together; 0 for a closed loop
}

// samples holds a target's round trips under one load.
type samples struct {
	latency  *hdrhistogram.Histogram // nanoseconds
	answered int
	elapsed  time.Duration
}

func newSamples() *samples {
	return &samples{latency: hdrhistogram.New(100, time.Hour.Nanoseconds(), 3)}
}

// apply puts the load on a target for a while, with fresh clients.
func (ld load) apply(ctx context.Context, t target, length time.Duration, into *samples) (err error) {
	var clients []client
	defer func() {
		for _, c := range clients {
			if closed := c.close(); err == nil {
				err = closed
			}
		}
	}()
	for range ld.clients {
		c, err := t.dial(ld.payload)
		if err != nil {
			return err
		}
		clients = append(clients, c)
		// The first trip carries the tables, and opens a stream.
		if err := c.roundTrip(); err != nil {
			return err
		}
	}

	if t.name != grpcFloor || ld.rate > 0 {
		// These clients wait in system calls. With too few of Go's processors to
		// go round, they would take turns, and the target would see fewer of them.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.NumCPU() + len(clients)))
	}
	type log struct {
		waits    []time.Duration
		answered int
		err      error
	}
	logs := make([]log, len(clients))
	var running sync.WaitGroup
	start := time.Now()
	for i, c := range clients {
		running.Go(func() {
			l := &logs[i]
			if ld.rate == 0 {
				l.waits, l.err = closedLoop(c, start.Add(length))
				l.answered = len(l.waits)
				return
			}
			gap := time.Second / time.Duration(ld.rate)
			l.waits, l.answered, l.err = fixedRate(c, start.Add(time.Duration(i)*gap), gap*time.Duration(len(clients)), start.Add(length))
		})
	}
	running.Wait()
	into.elapsed += max(time.Since(start), length)
	for _, l := range logs {
		if l.err != nil {
			return l.err
		}
		into.answered += l.answered
		for _, wait := range l.waits {
			err = errors.Join(err, into.latency.RecordValue(wait.Nanoseconds()))
		}
	}
	return errors.Join(err, ctx.Err())
}

// closedLoop sends each request when the last is answered, as a compiler does.
func closedLoop(c client, end time.Time) (waits []time.Duration, err error) {
	for sent := time.Now(); err == nil && sent.Before(end); sent = time.Now() {
		err = c.roundTrip()
		waits = append(waits, time.Since(sent))
	}
	return waits, err
}

// fixedRate sends on a schedule, and counts each wait from when the request was
// due, not from when it could be sent. So a stall weighs on every request that
// it held up, which corrects for coordinated omission.
func fixedRate(c client, first time.Time, gap time.Duration, end time.Time) (waits []time.Duration, answered int, err error) {
	// Past this, what is still unsent is recorded with its wait so far.
	giveUp := end.Add(end.Sub(first))
	for due := first; err == nil && due.Before(end); due = due.Add(gap) {
		// Go's own timers may be a millisecond late.
		for wait := time.Until(due); wait > 0; wait = time.Until(due) {
			pause := unix.NsecToTimespec(wait.Nanoseconds())
			_ = unix.Nanosleep(&pause, nil)
		}
		if answered == 0 || time.Now().Before(giveUp) {
			err = c.roundTrip()
			answered++
		}
		waits = append(waits, time.Since(due))
	}
	return waits, answered, err
}
