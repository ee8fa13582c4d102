package report

import (
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
)

// A Finding is one in a unit.
type Finding struct {
	sarif.Finding
	Step int
	File string // as the compiler named it
}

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

func (e *Evidence) add(unit *Unit) {
	for _, finding := range unit.Findings {
		e.Found(finding.Finding)
	}
	e.Narrowed.Add(unit.Narrowed)
}

// Evidence returns that of all units, once they have ended.
func (t *Tally) Evidence() Evidence {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.evidence
}
