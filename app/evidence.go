package app

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
)

// addEvidence completes a result for --sarif, --html, --only and --bisect, and says whether it is complete.
func (e *Engine) addEvidence(result *Result) {
	settings, narrowed, sums := &e.options.Settings, e.tally.Narrowed(), &result.Report
	skipped := slices.ContainsFunc(sums.Passes, func(pass report.Pass) bool {
		return pass.Skipped > 0 || pass.WholeBuild != nil && pass.WholeBuild.Result != report.Complete && !e.account.OnlyProbes()
	})
	complete := !skipped && !e.build.Failed && sums.FailedUnits == 0 && len(result.Warnings) == 0
	if sums.Account != nil {
		complete = complete && sums.Count(report.Failed) == 0
		sums.Complete = complete
	}
	result.Findings = &finding.List{Passes: e.passes.infos(), Findings: e.judged(), Files: e.files, Complete: complete, HasBaseline: settings.Baseline != ""}
	// These point at a mistyped glob, and leave the results as the user has asked for them.
	sums.Bisect = narrowed.Bisection(settings.Narrow)
	result.Warnings = append(result.Warnings, narrowed.Warnings(settings.Narrow)...)
	if sums.Account != nil && settings.Twice && sums.Count(report.Reused) > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("--twice has not checked %s, whose results are from an earlier run; clean the build first",
			report.Plural(sums.Count(report.Reused), "unit")))
	}
	for _, spec := range e.policy.Faults.Missed() {
		result.Warnings = append(result.Warnings, fmt.Sprintf("--fault %s has hit nothing", spec))
	}
	for i, step := range e.passes.plan.Steps {
		if pass := sums.Passes[i]; !settings.Narrow.Active() && !e.options.Resident {
			result.Warnings = append(result.Warnings, step.Filter.Warnings(pass.Name, pass.Functions+pass.Skipped, pass.Excluded)...)
		}
	}
}
