package report

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/gimbal-gcc/gimbal/internal/fault"
)

// Stats is what the engine measures of itself, for benchmarks. Unlike a Report, it
// depends on timing, and its form is not promised.
type Stats struct {
	Faults      []fault.Score  `json:"faults"`
	Hits        []fault.Record `json:"hits"`
	ColdStart   time.Duration  `json:"cold_start_ns"` // of the first server, until it has described its passes
	FailedUnits int            `json:"failed_units"`
	Goroutines  Count          `json:"goroutines"`
	Descriptors Count          `json:"descriptors"`
	PeakRSS     uint64         `json:"peak_rss_bytes"`
	CPU         time.Duration  `json:"cpu_ns"`       // the engine's own, without its children's
	BuildCPU    time.Duration  `json:"build_cpu_ns"` // of the build's command, with all that it has waited for
	BuildWall   time.Duration  `json:"build_wall_ns"`
	Hops        []HopTime      `json:"hops"`
}

// A Count is taken before the first unit and after the last, with the servers
// running both times.
type Count struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// ServerStarts counts the starts of servers. It is safe for concurrent use.
type ServerStarts struct {
	Restarts atomic.Int64 // starts other than each server's first
	first    atomic.Int64
}

// Ready notes how long a server took to start.
func (s *ServerStarts) Ready(took time.Duration) { s.first.CompareAndSwap(0, int64(took)) }

// ColdStart is how long the first one took.
func (s *ServerStarts) ColdStart() time.Duration { return time.Duration(s.first.Load()) }

// A HopTime is how long one hop took.
type HopTime struct {
	Name  string        `json:"name"`
	Count int64         `json:"count"`
	P50   time.Duration `json:"p50_ns"`
	P99   time.Duration `json:"p99_ns"`

	// For the engine's own metrics. Unlike the percentiles, these are exact.
	Sum    time.Duration           `json:"-"`
	AtMost map[time.Duration]int64 `json:"-"` // how many took no longer than each of hopBounds
}

// hopBounds gives the upper ends of the buckets that metrics show.
func hopBounds() []time.Duration {
	const us, ms, s = time.Microsecond, time.Millisecond, time.Second
	return []time.Duration{
		us, 2 * us, 5 * us, 10 * us, 20 * us, 50 * us, 100 * us, 200 * us, 500 * us,
		ms, 2 * ms, 5 * ms, 10 * ms, 20 * ms, 50 * ms, 100 * ms, 200 * ms, 500 * ms,
		s, 2 * s, 5 * s, 10 * s, 30 * s,
	}
}

// A Hop is a part of a request's round trip through the engine.
type Hop int

// The hops, in order.
const (
	HopQueue  Hop = iota // from reading the frame until a worker has it
	HopPass              // the pass, and the way to and from its server
	HopVerify            // checking the reply
	HopReply             // from the worker until the outcome is written
	hopCount
)

// Hops times the hops. A nil *Hops records nothing.
type Hops struct {
	bounds []time.Duration

	mu      sync.Mutex
	times   [hopCount]*hdrhistogram.Histogram
	sums    [hopCount]time.Duration
	buckets [hopCount][]int64 // one for each bound, and one for longer times
}

// NewHops returns empty histograms.
func NewHops() *Hops {
	h := &Hops{bounds: hopBounds()}
	for hop := range h.times {
		h.times[hop] = hdrhistogram.New(1, int64(time.Hour), 2)
		h.buckets[hop] = make([]int64, len(h.bounds)+1)
	}
	return h
}

// Record adds one time.
func (h *Hops) Record(hop Hop, took time.Duration) {
	took = max(took, 0)
	bucket, _ := slices.BinarySearch(h.bounds, took)
	h.mu.Lock()
	defer h.mu.Unlock()
	_ = h.times[hop].RecordValue(int64(min(took, time.Hour)))
	h.sums[hop] += took
	h.buckets[hop][bucket]++
}

// Now is the time, if hops are timed.
func (h *Hops) Now() time.Time {
	if h == nil {
		return time.Time{}
	}
	return time.Now()
}

// Since records the time since began, and returns Now.
func (h *Hops) Since(hop Hop, began time.Time) time.Time {
	now := h.Now()
	if h != nil {
		h.Record(hop, now.Sub(began))
	}
	return now
}

// Times sums up each hop.
func (h *Hops) Times() []HopTime {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var times []HopTime
	for hop, name := range [hopCount]string{"queue", "pass", "verify", "reply"} {
		t := h.times[hop]
		atMost, count := map[time.Duration]int64{}, int64(0)
		for bucket, bound := range h.bounds {
			count += h.buckets[hop][bucket]
			atMost[bound] = count
		}
		times = append(times, HopTime{
			Name: name, Count: t.TotalCount(), Sum: h.sums[hop], AtMost: atMost,
			P50: time.Duration(t.ValueAtQuantile(50)), P99: time.Duration(t.ValueAtQuantile(99)),
		})
	}
	return times
}
