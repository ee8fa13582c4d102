package bench

// What records add to a clean build.

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// A cleanResult has two variants: without records, and with them.
type cleanResult struct {
	buildResult
	// Added compares the build without records with itself, plus the CPU time that gimbal's own processes add.
	Added *ratio `json:"added_cpu_ratio"`
}

func (r Records) cleanBuilds(ctx context.Context, h *harness) (results []cleanResult, err error) {
	builds, err := r.builds(ctx, h)
	if err != nil {
		return nil, err
	}
	timed, err := withTimedLinks(h, gimbalVariant(h, r.Flags))
	if err != nil {
		return nil, err
	}
	// The second runs last in the warm-up, and so leaves its records.
	variants := []variant{withEmptyStore(h, gimbalVariant(h, r.with("--no-account"))), withEmptyStore(h, timed)}
	if err := r.rounds().warmUp(ctx, h, builds, variants); err != nil {
		return nil, err
	}
	if stored, _ := os.ReadDir(h.cachePath(cache.Records)); !slices.ContainsFunc(stored, os.DirEntry.IsDir) {
		return nil, errors.New("gimbal kept no records of the build, so their cost cannot be measured")
	}
	for _, build := range builds {
		result, err := r.rounds().runRounds(ctx, h, build, variants)
		if err != nil {
			return nil, err
		}
		results = append(results, cleanResult{result, addedCPU(result.Variants[1].Runs, result.Variants[0].Runs)})
	}
	return results, nil
}

// addedCPU leaves the compilers out of the difference, since their drift is far larger than it.
func addedCPU(with, without []usage) *ratio {
	sums := slices.Clone(without)
	for i := range sums {
		sums[i].CPU += with[i].EngineCPU - without[i].EngineCPU + with[i].LinkCPU
	}
	return compare(sums, without, cpuTime)
}

func addedSection(results []cleanResult) section {
	s := section{
		Title:  "CPU time that records add in the engine and in links",
		Note:   "Times are medians. The share is of the build without records, with its 95% confidence interval.",
		Header: []string{"", "build", "engine without", "engine with", "links", "link helper", "added share"},
	}
	engine := func(u usage) time.Duration { return u.EngineCPU }
	for _, r := range results {
		without, with := r.Variants[0].Runs, r.Variants[1].Runs
		s.add(r.Workload, median(without, cpuTime), median(without, engine), median(with, engine),
			with[0].Links, median(with, func(u usage) time.Duration { return u.LinkCPU }), r.Added.excess())
	}
	return s
}
