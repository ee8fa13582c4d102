package work

import (
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
)

// A Registration is what came of starting one PIN server for a unit.
type Registration struct {
	Step     *plan.Step
	Hooks    []*link.PinHook
	Failure  error // why it did not start
	Excluded bool  // its filter leaves the unit out, so it was not started
}

// A HookResult is what a PIN server made of one event.
type HookResult struct {
	Event   *link.PinEvent
	Printed []byte            // for the compiler's standard error
	Seen    []uint32          // the functions that its pass looked into
	Files   map[uint32]string // where each of those is defined, if the server has a filter
	Edits   []Edit            // verified
	Retries int

	ShutDown   bool  // the pass has asked for the compiler to exit
	Failure    error // why the hook gave up
	ServerLost bool  // the server can run no more hooks in this unit
}

// An Edit is a hook's patch of one function.
type Edit struct {
	Number uint32
	Name   string
	Patch  *link.PinPatch
}
