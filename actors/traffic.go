package actors

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/transport"
)

// traffic knows who is using a server, and keeps streams between their visits.
type traffic struct {
	gate     *semaphore.Weighted
	inside   atomic.Int32
	arrivals atomic.Int64

	mu   sync.Mutex
	idle map[*work.Unit][]*transport.Stream
}

const wholeServer = math.MaxInt32

func newTraffic() traffic {
	return traffic{gate: semaphore.NewWeighted(wholeServer), idle: map[*work.Unit][]*transport.Stream{}}
}

type visit struct {
	traffic *traffic
	share   int64
	arrival int64
	first   bool // nobody else was inside
}

func (t *traffic) enter(ctx context.Context, exclusive bool) (visit, error) {
	v := visit{traffic: t, share: 1}
	if exclusive {
		v.share = wholeServer
	}
	if err := t.gate.Acquire(ctx, v.share); err != nil {
		return v, err
	}
	v.arrival = t.arrivals.Add(1)
	v.first = t.inside.Add(1) == 1
	return v, nil
}

// alone reports whether the visitor has had the server to itself so far.
func (v visit) alone() bool {
	return v.first && v.traffic.arrivals.Load() == v.arrival && v.traffic.inside.Load() == 1
}

func (v visit) leave() {
	v.traffic.inside.Add(-1)
	v.traffic.gate.Release(v.share)
}

// take returns a stream for the unit: if possible one that has its tables.
func (t *traffic) take(unit *work.Unit, process *transport.Process) (*transport.Stream, error) {
	for stream := t.pop(unit); stream != nil; stream = t.pop(unit) {
		if stream.Process() == process {
			return stream, nil
		}
		stream.Close()
	}
	return process.Open(unit.Context)
}

func (t *traffic) pop(unit *work.Unit) *transport.Stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	streams, known := t.idle[unit]
	if !known {
		t.idle[unit] = nil
		context.AfterFunc(unit.Context, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			delete(t.idle, unit)
		})
	}
	if len(streams) == 0 {
		return nil
	}
	t.idle[unit] = streams[:len(streams)-1]
	return streams[len(streams)-1]
}

func (t *traffic) putBack(unit *work.Unit, stream *transport.Stream, sound bool) {
	if stream == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if streams, live := t.idle[unit]; live && sound {
		stream.Tamper = nil
		t.idle[unit] = append(streams, stream)
	} else {
		stream.Close()
	}
}

// closeIdle ends the unit's streams, so that the server frees their tables.
func (t *traffic) closeIdle(unit *work.Unit) {
	for stream := t.pop(unit); stream != nil; stream = t.pop(unit) {
		stream.Close()
	}
}
