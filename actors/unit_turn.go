package actors

// Units with large tables take turns at `early`. Decoded, tables take several times their
// size, and with far more compilers than processors all would hold theirs at once.

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

const (
	largeTables = 64 << 10
	// A unit with this many functions says when `early` is over; see kWindow in the shim.
	manyFunctions = 64
	// A compiler that has been stopped must not hold up the others for ever.
	longestTurn = 10 * time.Second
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
				_ = deadline.Sleep(turn, longestTurn)
			}
		})
	}
	return u.endTurn != nil && !u.hadTurn && !u.earlyDone && u.finish == nil
}
