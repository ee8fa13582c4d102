package app

import (
	"maps"
	"os"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// addEvidence completes a result for --sarif, --only and --bisect.
func (e *Engine) addEvidence(result *Result) {
	settings, evidence, sums := &e.options.Settings, e.tally.Evidence(), &result.Report
	if settings.Sarif != "" {
		var passes []*wire.PassInfo
		for _, step := range e.passes.plan.Steps {
			passes = append(passes, step.Info)
		}
		skipped := slices.ContainsFunc(sums.Passes, func(pass report.Pass) bool {
			return pass.Skipped > 0 || pass.WholeBuild != nil && pass.WholeBuild.Result != report.Complete
		})
		root, _ := os.Getwd() // if it is gone, files keep their absolute paths
		complete := !skipped && !e.buildFailed && sums.FailedUnits == 0 && len(result.Warnings) == 0
		result.Sarif = sarif.Log(passes, slices.Collect(maps.Keys(evidence.Findings)), root, complete)
	}
	sums.Bisect = evidence.Narrowed.Bisection(settings.Narrow)
	result.Warnings = append(result.Warnings, evidence.Narrowed.Warnings(settings.Narrow)...)
}
