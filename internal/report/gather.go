package report

import "github.com/gimbal-gcc/gimbal/internal/sdk/wire"

// The results of a whole-build step.
const (
	Complete   = "complete"
	Incomplete = "incomplete" // it ran, on the facts of part of the build
	Failed     = "failed"
	NotRun     = "not run"
)

// WholeBuild is how a pass's whole-build step went.
type WholeBuild struct {
	Result string   `json:"result"`
	Facts  int      `json:"facts"`
	Files  []string `json:"files"` // written
}

// Gathered counts a step's whole-build step.
func (t *Tally) Gathered(step int, outcome WholeBuild, retries int, counters []*wire.Counter) {
	t.update(func() {
		pass := &t.report.Passes[step]
		pass.WholeBuild = &outcome
		pass.Retries += retries
		for _, counter := range counters {
			pass.Count(counter.Name, counter.Add)
		}
	})
}
