package host

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	longWork    = 10 * time.Millisecond
	usageWindow = 50 * time.Millisecond
	busyShare   = 0.7 // of one processor
	quietTime   = time.Second
)

// Processors keeps a process on one of Go's processors while that is enough. With more, each
// hand-over between goroutines wakes a thread that then looks for work, and in a light pass that
// costs the compilers more than the pass does. A nil *Processors changes nothing.
type Processors struct {
	most int
	set  func(int) int

	mu       sync.Mutex
	all      bool
	held     int // by calls of UseAll
	lastBusy time.Time
	since    time.Time // the start of the window, and the CPU time that was used until then
	used     time.Duration
}

// LimitProcessors takes charge of GOMAXPROCS, unless the user has set that.
func LimitProcessors() *Processors {
	if os.Getenv("GOMAXPROCS") != "" {
		return nil
	}
	// All are kept for the first window, which is the whole of a short run.
	return &Processors{most: runtime.GOMAXPROCS(0), set: runtime.GOMAXPROCS, all: true, since: time.Now(), used: CPUTime()}
}

// Work is told of a piece of work. If that takes long, or the process is busy, it gets all processors.
func (p *Processors) Work() (done func()) {
	if p == nil {
		return func() {}
	}
	long := time.AfterFunc(longWork, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.adjust(true, time.Now())
	})
	return func() {
		long.Stop()
		p.mu.Lock()
		defer p.mu.Unlock()
		if now := time.Now(); now.Sub(p.since) >= usageWindow {
			p.endWindow(now, CPUTime())
		}
	}
}

// UseAll is for work that may size itself by GOMAXPROCS.
func (p *Processors) UseAll() (done func()) {
	hold := func(more int) {
		if p != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.held += more
			p.adjust(true, time.Now())
		}
	}
	hold(1)
	return func() { hold(-1) }
}

func (p *Processors) endWindow(now time.Time, used time.Duration) {
	p.adjust(p.held > 0 || float64(used-p.used) > busyShare*float64(now.Sub(p.since)), now)
	p.since, p.used = now, used
}

func (p *Processors) adjust(busy bool, now time.Time) {
	if busy {
		p.lastBusy = now
	}
	switch all := now.Sub(p.lastBusy) < quietTime; {
	case all == p.all:
	case all:
		p.all = true
		p.set(p.most)
	default:
		p.all = false
		p.set(1)
	}
}

// CPUTime is what this process has used, without its children.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
