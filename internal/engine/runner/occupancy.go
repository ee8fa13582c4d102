package runner

import (
	"context"
	"math"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// An occupancy knows which batches are using a server, and can give one of them
// the server to itself.
type occupancy struct {
	lock    *semaphore.Weighted // a readers-writer lock whose wait can be cancelled
	users   atomic.Int32
	entries atomic.Int64 // ever
}

const wholeServer = math.MaxInt32

func newOccupancy() *occupancy { return &occupancy{lock: semaphore.NewWeighted(wholeServer)} }

// A use is one batch's time in the server.
type use struct {
	of     *occupancy
	weight int64
	entry  int64 // its number among the entries
	first  bool  // nobody else was in the server at that time
}

// enter waits for the server. Exclusive use waits until the others have left, and keeps new ones out.
func (o *occupancy) enter(ctx context.Context, exclusive bool) (use, error) {
	u := use{of: o, weight: 1}
	if exclusive {
		u.weight = wholeServer
	}
	if err := o.lock.Acquire(ctx, u.weight); err != nil {
		return u, err
	}
	u.entry = o.entries.Add(1)
	u.first = o.users.Add(1) == 1
	return u, nil
}

// alone reports whether the batch has had the server to itself so far.
func (u use) alone() bool { return u.first && u.of.entries.Load() == u.entry && u.of.users.Load() == 1 }

func (u use) leave() {
	u.of.users.Add(-1)
	u.of.lock.Release(u.weight)
}
