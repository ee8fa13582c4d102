package bench

// What a run with nothing to do costs, when its results are to cover a tree.

import (
	"context"
	"fmt"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

type noOpResult struct {
	Jobs    int        `json:"jobs"`
	OneLine bool       `json:"one_line"`
	Trees   []noOpTree `json:"trees"`
}

type noOpTree struct {
	Units  int     `json:"units"`
	Clean  usage   `json:"clean"`
	Ninja  []usage `json:"ninja_runs"`
	Gimbal []usage `json:"gimbal_runs"`
	// The median no-op, as a fraction of the clean build.
	WallShare float64 `json:"wall_share"`
	CPUShare  float64 `json:"cpu_share"`
	// The no-op, to that of the first tree.
	WallGrowth *ratio `json:"wall_growth,omitempty"`
	CPUGrowth  *ratio `json:"cpu_growth,omitempty"`
}

func (r Records) noOps(ctx context.Context, h *harness) (*noOpResult, error) {
	source, flags := workload.SmallUnit, r.with("--tree", ".")
	if r.OneLine {
		source = workload.OneLine
	}
	if err := r.rounds().warmUp(ctx, h, nil, []variant{withEmptyStore(h, gimbalVariant(h, flags))}); err != nil {
		return nil, err
	}
	trees := make([]noOpTree, len(r.Units))
	var variants []variant
	for i, units := range r.Units {
		h.progressf("building %d units", units)
		build, err := workload.Tree(workload.Options{Dir: h.path(fmt.Sprint(noOpPart, i)), CC: h.CC, Jobs: r.Jobs}, units, source)
		if err != nil {
			return nil, err
		}
		build.Clean, trees[i].Units = nil, units
		if trees[i].Clean, _, err = checkedVariant(h, flags, units, report.Compiled).run(ctx, build); err != nil {
			return nil, err
		}
		variants = append(variants, plainVariant("ninja").on(build), checkedVariant(h, flags, units, report.Reused).on(build))
	}
	// The sizes share their rounds, so that the growth is a ratio of pairs.
	rounds, err := r.rounds().runRounds(ctx, h, workload.Build{Name: noOpPart}, variants)
	if err != nil {
		return nil, err
	}
	for i := range trees {
		t := &trees[i]
		t.Ninja, t.Gimbal = rounds.Variants[2*i].Runs, rounds.Variants[2*i+1].Runs
		t.WallShare = median(t.Gimbal, wallTime).Seconds() / t.Clean.Wall.Seconds()
		t.CPUShare = median(t.Gimbal, cpuTime).Seconds() / t.Clean.CPU.Seconds()
		if i > 0 {
			t.WallGrowth, t.CPUGrowth = compare(t.Gimbal, trees[0].Gimbal, wallTime), compare(t.Gimbal, trees[0].Gimbal, cpuTime)
		}
	}
	return &noOpResult{Jobs: r.Jobs, OneLine: r.OneLine, Trees: trees}, nil
}

// on returns a variant that runs this build, whichever it is given.
func (v variant) on(build workload.Build) variant {
	return variant{v.name, func(ctx context.Context, _ workload.Build) (usage, int, error) { return v.run(ctx, build) }}
}

// checkedVariant fails unless a run is complete with all its units in the state: one that lost some would be too fast.
func checkedVariant(h *harness, flags []string, units int, state string) variant {
	return variant{"gimbal", func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, reports, err := h.underGimbal(ctx, build, flags)
		if err != nil {
			return used, 0, err
		}
		r := reports.report
		if !r.Complete || len(r.UnitList) != units || r.Count(state) != units {
			err = fmt.Errorf("the run should be complete with %s %s, but has %s", report.Plural(units, "unit"), state, r.Summary())
		}
		return used, r.Functions, err
	}}
}

func (r *noOpResult) section(flags []string) section {
	s := section{
		Title: "A no-op over a tree of small units",
		Note: fmt.Sprintf("Medians of %d rounds with %v and --tree. Shares are of one clean build at -j%d. "+
			"Growth is to the first row, with 95%% confidence intervals.", len(r.Trees[0].Gimbal), flags, r.Jobs),
		Header: []string{"units", "clean build", "its CPU", "plain ninja", "no-op", "share", "growth", "no-op CPU", "share", "growth", "engine"},
	}
	if r.OneLine {
		s.Title = "A no-op over a tree of one-line units"
	}
	wall := plot{Title: "Wall time of a no-op", X: "units", Y: "milliseconds", LogX: true, LogY: true}
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	for _, t := range r.Trees {
		ninja, gimbal := median(t.Ninja, wallTime), median(t.Gimbal, wallTime)
		s.add(t.Units, t.Clean.Wall, t.Clean.CPU, ninja,
			gimbal, percent(t.WallShare), t.WallGrowth,
			median(t.Gimbal, cpuTime), percent(t.CPUShare), t.CPUGrowth,
			megabytes(median(t.Gimbal, func(u usage) int64 { return u.EngineRSS })))
		wall.add("plain ninja", float64(t.Units), ninja.Seconds()*1e3)
		wall.add("gimbal", float64(t.Units), gimbal.Seconds()*1e3)
	}
	s.Plots = []plot{wall}
	return s
}
