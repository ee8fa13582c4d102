package report

// The tally's findings, each of which counts once however many units have it.

import "github.com/gimbal-gcc/gimbal/internal/report/finding"

// FirstSight reports whether no unit of the run has had the finding yet.
func (t *Tally) FirstSight(key finding.Key) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	claimed, seen := t.claimed[key]
	t.claimed[key] = claimed
	return !seen
}

// Claim notes that a compiler prints the finding, and reports whether it is the first.
func (t *Tally) Claim(key finding.Key) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	claimed := t.claimed[key]
	t.claimed[key] = true
	return !claimed
}

// Found keeps findings that are in no record: those of a whole-build step, or of a resident engine.
func (t *Tally) Found(findings []*finding.Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range findings {
		t.findings.Add(f)
	}
}

// Judge returns all findings in order, once the units have ended. After a Recount, it must count them too.
func (t *Tally) Judge(policy *finding.Policy, count bool) []*finding.Finding {
	t.mu.Lock()
	defer t.mu.Unlock()
	findings := t.findings.Sorted()
	t.findings = finding.Set{}
	policy.Judge(findings)
	for _, f := range findings {
		if count {
			t.report.Passes[f.Step].CountFinding(f)
		}
	}
	return findings
}
