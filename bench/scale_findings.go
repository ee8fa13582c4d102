package bench

// The engine's memory for each finding.

import (
	"context"
	"fmt"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// A findingsPoint is one build, under a pass that finds nothing and under one that finds each call.
type findingsPoint struct {
	Findings int        `json:"findings"`
	Units    int        `json:"units"`
	Without  scalePoint `json:"without"`
	With     scalePoint `json:"with"`
}

func (s Scale) measureFindings(ctx context.Context, h *harness) (points []findingsPoint, err error) {
	s.Jobs = min(s.Jobs, 4) // or else the units in flight would hide the findings
	for _, units := range []int{100, 1} {
		functions := max(s.Findings/units/workload.CallsInFunction, 1)
		p := findingsPoint{Findings: units * functions * workload.CallsInFunction, Units: units}
		create := func(o workload.Options, _ int) (workload.Build, error) { return workload.Calls(o, units, functions) }
		for i, to := range []*scalePoint{&p.Without, &p.With} {
			name := []string{"none", workload.Callee}[i]
			s.Flags = []string{"--pass", "forbid-calls,names=" + name, "--max-findings", "0", "--sarif", h.path("findings.sarif")}
			if *to, err = s.point(ctx, h, fmt.Sprintf("calls in %d units, forbidding %s", units, name), p.Findings, 1, create); err != nil {
				return nil, err
			}
		}
		points = append(points, p)
	}
	return points, nil
}

func findingsSection(points []findingsPoint) section {
	s := section{
		Title: "Findings, with --sarif", Note: "The engine's memory, for the same build with and without them.",
		Header: []string{"findings", "units", "without", "with", "bytes a finding"},
	}
	for _, p := range points {
		s.add(p.Findings, p.Units, megabytes(p.Without.PeakRSS), megabytes(p.With.PeakRSS), (p.With.PeakRSS-p.Without.PeakRSS)/int64(p.Findings))
	}
	return s
}
