package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// checkVariant runs `gimbal check` in the build's directory, in place of the build.
func checkVariant(h *harness, flags []string, jobs int) variant {
	return variant{"gimbal check " + strings.Join(flags, " "), func(ctx context.Context, build workload.Build) (usage, int, error) {
		command := slices.Concat([]string{h.Gimbal, "check", "--strict", "-j", fmt.Sprint(jobs)}, h.reportFlags("check"), flags)
		used, err := runCommand(ctx, build.Dir, command, h.env, "")
		reports, unread := h.takeReports("check")
		used.EngineRSS, used.EngineCPU = int64(reports.stats.PeakRSS), reports.stats.CPU
		return used, reports.report.Functions, cmp.Or(err, unread)
	}}
}
