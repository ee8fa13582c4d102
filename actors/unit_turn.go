package actors

// Units with large tables take turns at `early`. Decoded, tables take several times their
// size, and with far more compilers than processors all would hold theirs at once.

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

const (
	largeTables = 64 << 10
	// A unit with this many functions says when `early` is over; see kWindow in the shim.
	manyFunctions = 64
	// A unit loses its turn after this long without a frame, so a stopped compiler holds up no others.
	longestSilence = time.Second
)

// Turns has one for each processor, so none is idle for want of them.
type Turns struct{ *semaphore.Weighted }

// NewTurns returns the turns of one engine.
func NewTurns() Turns { return Turns{semaphore.NewWeighted(int64(work.Workers() / 2))} }

// waitsForTurn asks for the unit's turn once it needs one. Later passes keep the
// tables to the unit's end, so there is nothing to take turns at.
func (u *unit) waitsForTurn(self *supervisor.Child) bool {
	if u.endTurn == nil && u.tableBytes > largeTables && u.latest >= manyFunctions && u.pin == nil && u.Plan.OnlyEarly() {
		var turn context.Context
		turn, u.endTurn = context.WithCancel(u.context)
		self.GoFunc(func() {
			if u.Turns.Acquire(turn, 1) == nil {
				defer u.Turns.Release(1)
				self.Send(messages.Turn{})
				<-turn.Done()
			}
		})
	}
	return u.endTurn != nil && u.silence == nil && !u.earlyDone && u.finish == nil
}

// keepTurn is called when the unit's turn has come, and after that for each of its frames.
func (u *unit) keepTurn() {
	if u.silence == nil {
		u.silence = time.AfterFunc(longestSilence, u.endTurn)
	}
	u.silence.Reset(longestSilence)
}
