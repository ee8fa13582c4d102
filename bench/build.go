package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// Build compares the cost of a build with plain GCC, with a plugin that counts
// inside GCC, and with each of the given ways to run it.
type Build struct {
	Work
	Rounds int
	// If Within is set, there are more rounds until each ratio of wall time is known to that many percent, or Limit has passed.
	Within  float64
	Limit   time.Duration
	With    [][]string // each holds flags of `gimbal run`
	Plugins []string   // other GCC plugins, as PATH[,key=value]...
	PIN     PIN
	Check   bool // With holds flags of `gimbal check`, which stands in for the build
}

// A variant is one way to run a build. run returns how many functions it saw, or 0 if unknown.
type variant struct {
	name string
	run  func(context.Context, workload.Build) (used usage, functions int, err error)
}

type buildResult struct {
	Workload string          `json:"workload"`
	Command  []string        `json:"command"`
	Variants []variantResult `json:"contenders"` // the first is the baseline
}

type variantResult struct {
	Name         string  `json:"name"`
	Functions    int     `json:"functions,omitempty"`
	Runs         []usage `json:"runs"`
	Wall         *ratio  `json:"wall_ratio,omitempty"`
	CPU          *ratio  `json:"cpu_ratio,omitempty"`
	Instructions *ratio  `json:"instructions_ratio,omitempty"`
	Share        *ratio  `json:"share_ratio,omitempty"` // of CPU time, to that without gimbal's parts
}

func (b Build) run(ctx context.Context, h *harness, into *Result) error {
	if b.Rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	if !(b.Within >= 0) {
		return errors.New("--within takes a percentage above 0")
	}
	if b.Check { // each round must find no record
		if err := h.useOwnCache(); err != nil {
			return err
		}
	}
	builds, err := b.builds(ctx, h)
	if err != nil {
		return err
	}
	variants, err := b.variants(ctx, h)
	if err != nil {
		return err
	}
	if err := b.warmUp(ctx, h, builds, variants); err != nil {
		return err
	}
	for _, build := range builds {
		if err := setUp(ctx, build, variants); err != nil {
			return err
		}
		result, err := b.runRounds(ctx, h, build, variants)
		if err != nil {
			return err
		}
		into.Builds = append(into.Builds, result)
	}
	return nil
}

func (b Build) variants(ctx context.Context, h *harness) ([]variant, error) {
	variants := []variant{plainVariant("plain GCC")}
	counter, err := counterVariant(ctx, h)
	if errors.Is(err, errRelocated) {
		h.progressf("leaving out the counting plugin: %v", err)
	} else if err != nil {
		return nil, err
	} else {
		variants = append(variants, counter)
	}
	for _, plugin := range b.Plugins {
		v, err := pluginVariant(ctx, h, plugin)
		if err != nil {
			return nil, err
		}
		variants = append(variants, v)
	}
	for _, flags := range b.With {
		if b.Check {
			variants = append(variants, withEmptyStore(h, checkVariant(h, flags, b.Jobs)))
		} else {
			variants = append(variants, sharedVariant(h, flags))
		}
	}
	if b.PIN != (PIN{}) {
		clients, err := b.PIN.variants(ctx, h)
		return append(variants, clients...), err
	}
	return variants, nil
}

func plainVariant(name string) variant {
	return variant{name, func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, err := measure(ctx, build, nil)
		return used, 0, err
	}}
}

func gimbalVariant(h *harness, flags []string) variant {
	return variant{"gimbal " + strings.Join(flags, " "), func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, reports, err := h.underGimbal(ctx, build, flags)
		return used, reports.report.Functions, err
	}}
}

// warmUp keeps the building of the shim out of the rounds. Only the user's own
// command knows which compilers it needs.
func (b Build) warmUp(ctx context.Context, h *harness, builds []workload.Build, variants []variant) error {
	h.progressf("warming up")
	small, err := workload.Switches(workload.Options{Dir: h.path("warm-up"), CC: h.CC, Jobs: 1}, 1, 1)
	if err != nil {
		return err
	}
	if len(b.Command) > 0 {
		small = builds[0]
	}
	for _, v := range variants {
		if _, _, err := v.run(ctx, small); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
	}
	return nil
}

// setUp makes all of an incremental build with each variant, so that each has its records.
func setUp(ctx context.Context, build workload.Build, variants []variant) error {
	if build.CleanAll == nil {
		return nil
	}
	build.Clean = build.CleanAll
	for _, v := range variants {
		if _, _, err := v.run(ctx, build); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
	}
	return nil
}

// runRounds runs each variant once a round, and starts each round with the next one.
func (b Build) runRounds(ctx context.Context, h *harness, build workload.Build, variants []variant) (buildResult, error) {
	results := make([]variantResult, len(variants))
	began := time.Now()
	for round := 0; round < b.Rounds || !b.precise(results) && time.Since(began) < b.Limit; round++ {
		h.progressf("%s: round %d", build.Name, round+1)
		for turn := range variants {
			i := (round + turn) % len(variants)
			used, functions, err := variants[i].run(ctx, build)
			if err != nil {
				return buildResult{}, fmt.Errorf("%s: %w", variants[i].name, err)
			}
			results[i] = variantResult{Name: variants[i].name, Functions: functions, Runs: append(results[i].Runs, used)}
		}
	}
	for i := 1; i < len(results); i++ {
		r, plain := &results[i], results[0].Runs
		r.Wall = compare(r.Runs, plain, wallTime)
		r.CPU = compare(r.Runs, plain, cpuTime)
		r.Instructions = compare(r.Runs, plain, func(u usage) float64 { return float64(u.Instructions) })
		r.Share = ownShare(r.Runs)
	}
	return buildResult{Workload: build.Name, Command: build.Command, Variants: results}, nil
}

// precise reports whether the rounds so far meet Within. A few may agree by chance, so those do not.
func (b Build) precise(results []variantResult) bool {
	return b.Within == 0 || len(results[0].Runs) >= manyPairs && !slices.ContainsFunc(results[1:], func(r variantResult) bool {
		wall := compare(r.Runs, results[0].Runs, wallTime)
		return 100*(wall.High/wall.Mean-1) > b.Within
	})
}

func (r buildResult) section() section {
	s := section{
		Title: "Build of " + r.Workload,
		Note: fmt.Sprintf("Medians of %d rounds of `%s`. Ratios are to %s, with 95%% confidence intervals.",
			len(r.Variants[0].Runs), strings.Join(r.Command, " "), r.Variants[0].Name),
		Header: []string{"", "functions", "wall", "wall ratio", "CPU", "CPU ratio", "instructions ratio", "largest process", "engine"},
	}
	wall := plot{Title: "Wall time", X: "round", Y: "seconds"}
	cpu := plot{Title: "CPU time", X: "round", Y: "seconds"}
	for _, v := range r.Variants {
		s.add(v.Name, optional(v.Functions),
			median(v.Runs, wallTime), v.Wall,
			median(v.Runs, cpuTime), v.CPU, v.Instructions,
			megabytes(median(v.Runs, func(u usage) int64 { return u.PeakRSS })),
			megabytes(median(v.Runs, func(u usage) int64 { return u.EngineRSS })))
		for round, u := range v.Runs {
			wall.add(v.Name, float64(round+1), u.Wall.Seconds())
			cpu.add(v.Name, float64(round+1), u.CPU.Seconds())
		}
	}
	s.Plots = []plot{wall, cpu}
	return s
}
