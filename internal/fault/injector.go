package fault

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Score is how one fault fared in a run.
type Score struct {
	Kind      string `json:"kind"`
	Injected  int    `json:"injected"`
	Recovered int    `json:"recovered"`
}

// A Record is one injected fault.
type Record struct {
	Kind     string        `json:"kind"`
	Aimed    string        `json:"aimed"`       // a --fault that repeats this one alone
	At       time.Duration `json:"at_ns"`       // since the engine's start
	Recovery time.Duration `json:"recovery_ns"` // until the request's good answer; 0 if there was none
}

// An Injector decides which attempts of a run are hit. It is safe for concurrent use.
type Injector struct {
	specs []Spec
	seed  uint64
	began time.Time
	keeps bool

	mu     sync.Mutex
	scores []Score // one for each spec
	kept   []*Hit
}

// NewInjector returns an injector of the given faults, which may be none. If keep
// is set, it remembers each hit until TakeRecords.
func NewInjector(specs []Spec, seed uint64, keep bool) *Injector {
	in := &Injector{specs: specs, seed: seed, began: time.Now(), keeps: keep}
	for _, spec := range specs {
		in.scores = append(in.scores, Score{Kind: spec.Name()})
	}
	return in
}

// Active reports whether there is any fault to inject.
func (in *Injector) Active() bool { return len(in.specs) > 0 }

// OnSocket reports whether a fault acts on that socket's bytes.
func (in *Injector) OnSocket(socket string) bool { return OnSocket(in.specs, socket) }

// Roll returns the fault that is to hit the attempt, or nil. Each fault has its
// own roll; if several come up, one more roll picks among them, the aimed ones first.
func (in *Injector) Roll(attempt Attempt) *Hit {
	key := fmt.Sprintf("%q %q %q %d %d", attempt.Unit, attempt.Function, attempt.Instance, attempt.Step, attempt.Number)
	random := rand.New(rand.NewPCG(in.seed+attempt.Round, xxhash.Sum64String(key)))
	share := random.Float64() // drawn first, so that it stays the same when other faults are left out
	var aimed, others []int
	for i := range in.specs {
		switch spec := &in.specs[i]; {
		case random.Float64() >= spec.Rate:
		case !spec.Aimed():
			others = append(others, i)
		case spec.Aim.takes(&attempt):
			aimed = append(aimed, i)
		}
	}
	up := aimed
	if up == nil {
		up = others
	}
	if up == nil {
		return nil
	}
	i := up[random.IntN(len(up))]
	return &Hit{Spec: in.specs[i], Attempt: attempt, Share: share, injector: in, score: &in.scores[i]}
}

// Scores returns the score of each fault so far.
func (in *Injector) Scores() []Score {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.scores)
}

// TakeRecords returns the faults that were injected since the last call, in order.
func (in *Injector) TakeRecords() (records []Record) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, hit := range in.kept {
		records = append(records, Record{hit.Name(), hit.Alone().String(), hit.at.Sub(in.began), hit.recovery})
	}
	in.kept = nil
	return records
}

// Missed lists the faults that were sure to hit whatever they are aimed at, and have hit nothing.
func (in *Injector) Missed() (missed []Spec) {
	for i, score := range in.Scores() {
		if spec := in.specs[i]; spec.Aimed() && spec.Rate == 1 && score.Injected == 0 {
			missed = append(missed, spec)
		}
	}
	return missed
}

// A Hit is one fault on one attempt.
type Hit struct {
	Spec
	Attempt Attempt
	// Share is a draw from 0 up to 1. It places a tear in its frame, a panic in its
	// handler, and a delay within its jitter.
	Share float64
	// Observer, if set, hears when the fault is injected, and again when it has been overcome.
	Observer interface {
		Injected(*Hit)
		Recovered(*Hit, time.Time)
	}

	injector *Injector
	score    *Score
	at       time.Time
	recovery time.Duration
}

// mostSkipped suits the busiest handlers, which pass about this many fault points for one message.
const mostSkipped = 2

// Skip is how many of its fault points an actor passes before a Panic.
func (h *Hit) Skip() int { return int(h.Share * (mostSkipped + 1)) }

// Pause is the fault's delay, with its jitter.
func (h *Hit) Pause() time.Duration {
	return max(h.Delay+time.Duration((2*h.Share-1)*float64(h.Jitter)), 0)
}

// Alone returns a fault that is aimed at this hit's attempt.
func (h *Hit) Alone() Spec {
	spec := h.Spec
	spec.Aim, spec.Rate = aimAt(&h.Attempt), 1
	return spec
}

// Injected counts the fault, and starts its clock.
func (h *Hit) Injected() {
	in := h.injector
	in.mu.Lock()
	h.at = time.Now()
	if h.score.Injected++; in.keeps {
		in.kept = append(in.kept, h)
	}
	in.mu.Unlock()
	if h.Observer != nil {
		h.Observer.Injected(h)
	}
}

// Recovered stops the clock.
func (h *Hit) Recovered() {
	h.injector.mu.Lock()
	h.score.Recovered++
	h.recovery = max(time.Since(h.at), 1)
	h.injector.mu.Unlock()
	if h.Observer != nil {
		h.Observer.Recovered(h, h.at)
	}
}
