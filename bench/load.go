package bench

import (
	"context"
	"errors"
	"runtime"
	"strconv"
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
	began    time.Time
	elapsed  time.Duration
	// With a capture, the same trips by the number of digits in their payloads' sizes.
	bySize map[int]*samples
	bytes  int // in all
}

func newSamples() *samples {
	return &samples{latency: hdrhistogram.New(100, time.Hour.Nanoseconds(), 3), began: time.Now(), bySize: map[int]*samples{}}
}

// A trip is one request.
type trip struct {
	wait  time.Duration
	bytes int // 0 unless the client is a preparer
}

func (s *samples) add(t trip) error {
	if t.bytes > 0 {
		digits := len(strconv.Itoa(max(t.bytes, 100)))
		if s.bySize[digits] == nil {
			s.bySize[digits] = newSamples()
		}
		class := s.bySize[digits]
		class.answered, class.elapsed, class.bytes = class.answered+1, class.elapsed+t.wait, class.bytes+t.bytes
		_ = class.add(trip{wait: t.wait})
	}
	return s.latency.RecordValue(t.wait.Nanoseconds())
}

func prepare(c client) (bytes int, err error) {
	if p, prepares := c.(preparer); prepares {
		return p.prepare()
	}
	return 0, nil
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
		// The first trip carries the tables, and opens a stream. In a capture each unit has such a trip, so it counts.
		if ld.payload.capture == nil {
			if err := c.roundTrip(); err != nil {
				return err
			}
		}
	}

	if t.name != grpcFloor || ld.rate > 0 {
		// These clients wait in system calls. With too few of Go's processors to
		// go round, they would take turns, and the target would see fewer of them.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.NumCPU() + len(clients)))
	}
	type log struct {
		trips    []trip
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
				l.trips, l.err = closedLoop(c, start.Add(length))
				l.answered = len(l.trips)
				return
			}
			gap := time.Second / time.Duration(ld.rate)
			l.trips, l.answered, l.err = fixedRate(c, start.Add(time.Duration(i)*gap), gap*time.Duration(len(clients)), start.Add(length))
		})
	}
	running.Wait()
	into.elapsed += max(time.Since(start), length)
	for _, l := range logs {
		if l.err != nil {
			return l.err
		}
		into.answered += l.answered
		for _, t := range l.trips {
			err = errors.Join(err, into.add(t))
		}
	}
	return errors.Join(err, ctx.Err())
}

// closedLoop sends each request when the last is answered, as a compiler does.
func closedLoop(c client, end time.Time) (trips []trip, err error) {
	for now := time.Now(); err == nil && (trips == nil || now.Before(end)); {
		bytes, failure := prepare(c)
		if failure != nil {
			return nil, failure
		}
		sent := time.Now()
		err = c.roundTrip()
		now = time.Now()
		trips = append(trips, trip{now.Sub(sent), bytes})
	}
	return trips, err
}

// fixedRate sends on a schedule, and counts each wait from when the request was
// due, not from when it could be sent. So a stall weighs on every request that
// it held up, which corrects for coordinated omission.
func fixedRate(c client, first time.Time, gap time.Duration, end time.Time) (trips []trip, answered int, err error) {
	// Past this, what is still unsent is recorded with its wait so far.
	giveUp := end.Add(end.Sub(first))
	var excused time.Duration // how much of the client's lateness comes from preparing
	for due := first; err == nil && due.Before(end); due = due.Add(gap) {
		began, bytes := time.Now(), 0
		sends := answered == 0 || began.Before(giveUp)
		if sends {
			if bytes, err = prepare(c); err != nil {
				break
			}
		}
		if bytes > 0 {
			excused += time.Since(began)
		}
		excused = min(excused, max(time.Since(due), 0))
		// Go's own timers may be a millisecond late.
		for wait := time.Until(due); wait > 0; wait = time.Until(due) {
			pause := unix.NsecToTimespec(wait.Nanoseconds())
			_ = unix.Nanosleep(&pause, nil)
		}
		if sends {
			err = c.roundTrip()
			answered++
		}
		trips = append(trips, trip{time.Since(due) - excused, bytes})
	}
	return trips, answered, err
}
