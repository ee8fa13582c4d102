package report

import (
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
)

// Evidence is what units gather for --sarif, --only and --bisect.
type Evidence struct {
	Findings map[sarif.Finding]bool // a set, so that rebuilds under one engine do not grow it
	Narrowed narrow.Outcome
}

// Found adds a finding.
func (e *Evidence) Found(finding sarif.Finding) {
	if e.Findings == nil {
		e.Findings = map[sarif.Finding]bool{}
	}
	e.Findings[finding] = true
}

func (e *Evidence) add(unit Evidence) {
	for finding := range unit.Findings {
		e.Found(finding)
	}
	e.Narrowed.Add(unit.Narrowed)
}

// Evidence returns that of all units, once they have ended.
func (t *Tally) Evidence() Evidence {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.evidence
}
