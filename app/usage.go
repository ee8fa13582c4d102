package app

import (
	"context"
	"runtime"
	"time"

	"github.com/prometheus/procfs"
)

// countResources counts the engine's goroutines and open descriptors.
func countResources() (goroutines, descriptors int) {
	if self, err := procfs.Self(); err == nil {
		descriptors, _ = self.FileDescriptorsLen()
	}
	return runtime.NumGoroutine(), descriptors
}

// countWhenIdle waits for the engine to be as it was at the start, and counts
// again. Nothing signals a goroutine's end, so this one place has to poll.
func (e *Engine) countWhenIdle() (goroutines, descriptors int) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, server := range e.passes.owned {
		_, _ = server.Connect(ctx, nil)
	}
	tick := time.NewTicker(5 * time.Millisecond)
	defer tick.Stop()
	for ; ; <-tick.C {
		goroutines, descriptors = countResources()
		if goroutines <= e.stats.Goroutines.Start && descriptors <= e.stats.Descriptors.Start || ctx.Err() != nil {
			return goroutines, descriptors
		}
	}
}

// peakRSS differs from getrusage's, which starts from the parent's at exec.
func peakRSS() uint64 {
	self, err := procfs.Self()
	if err != nil {
		return 0
	}
	status, _ := self.NewStatus()
	return status.VmHWM
}
