package fault

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
)

// An Attempt identifies one try of one pass on one function, by nothing that
// depends on timing.
type Attempt struct {
	Unit     string
	Function string
	Step     int
	Number   int
}

// Score is how one fault fared in a run.
type Score struct {
	Kind      string          `json:"kind"`
	Injected  int             `json:"injected"`
	Recovered int             `json:"recovered"`
	Recovery  []time.Duration `json:"recovery_ns"` // from the fault to the request's good answer
}

// An Injector decides which attempts of a run are hit. It is safe for concurrent use.
type Injector struct {
	specs []Spec
	seed  uint64

	mu     sync.Mutex
	scores []Score // one for each spec
}

// NewInjector returns an injector of the given faults, which may be none.
func NewInjector(specs []Spec, seed uint64) *Injector {
	in := &Injector{specs: specs, seed: seed}
	for _, spec := range specs {
		in.scores = append(in.scores, Score{Kind: spec.Name()})
	}
	return in
}

// Active reports whether there is any fault to inject.
func (in *Injector) Active() bool { return len(in.specs) > 0 }

// Roll returns the fault that is to hit the attempt, or nil. Each fault has its
// own roll; if several come up, one more roll picks among them.
func (in *Injector) Roll(attempt Attempt) *Hit {
	key := fmt.Sprintf("%q %q %d %d", attempt.Unit, attempt.Function, attempt.Step, attempt.Number)
	random := rand.New(rand.NewPCG(in.seed, xxhash.Sum64String(key)))
	var up []int
	for i, spec := range in.specs {
		if random.Float64() < spec.Rate {
			up = append(up, i)
		}
	}
	if len(up) == 0 {
		return nil
	}
	i := up[random.IntN(len(up))]
	return &Hit{Spec: in.specs[i], Skip: random.IntN(mostSkipped + 1), injector: in, score: &in.scores[i]}
}

// Scores returns the score of each fault so far.
func (in *Injector) Scores() []Score {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.scores)
}

// mostSkipped suits the busiest handlers, which pass about this many fault points for one message.
const mostSkipped = 2

// A Hit is one fault on one attempt.
type Hit struct {
	Spec
	Skip int // of Panic: how many of its fault points the actor passes first

	injector *Injector
	score    *Score
	at       time.Time
}

// Injected counts the fault, and starts its clock.
func (h *Hit) Injected() {
	h.injector.mu.Lock()
	defer h.injector.mu.Unlock()
	h.at = time.Now()
	h.score.Injected++
}

// Recovered stops the clock.
func (h *Hit) Recovered() {
	h.injector.mu.Lock()
	defer h.injector.mu.Unlock()
	h.score.Recovered++
	h.score.Recovery = append(h.score.Recovery, time.Since(h.at))
}
