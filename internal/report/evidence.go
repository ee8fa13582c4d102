package report

import (
	"github.com/gimbal-gcc/gimbal/internal/narrow"
	"github.com/gimbal-gcc/gimbal/internal/sarif"
)

// Evidence is what units gather for --sarif, --only and --bisect.
type Evidence struct {
	Findings []sarif.Finding
	Narrowed narrow.Outcome
}

func (e *Evidence) add(unit Evidence) {
	e.Findings = append(e.Findings, unit.Findings...)
	e.Narrowed.Add(unit.Narrowed)
}

// Evidence returns that of the units so far.
func (t *Tally) Evidence() Evidence {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.evidence
}
