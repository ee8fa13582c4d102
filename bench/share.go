package bench

// gimbal's own share of a build. Its parts and the rest are timed in the same run, so
// a change in the machine's speed moves both alike.

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/gcc"
)

// A share is what gimbal has added to one run of a build, apart from usage.EngineCPU.
type share struct {
	Servers time.Duration `json:"servers_cpu_ns"` // and all else that the engine has started, but for the build
	Loading time.Duration `json:"loading_cpu_ns"` // the wrappers, and loading the shim
	Shim    time.Duration `json:"shim_cpu_ns"`
	Waited  time.Duration `json:"waited_ns"`  // by all compilers together
	Outside time.Duration `json:"outside_ns"` // wall time before and after the build's command
}

// costLog must match gcc/shim/cost.h.
const costLog = "GIMBAL_COST_LOG"

// sharedVariant is gimbalVariant with a share.
func sharedVariant(h *harness, flags []string) variant {
	return variant{gimbalVariant(h, flags).name, func(ctx context.Context, build workload.Build) (usage, int, error) {
		log := h.path("costs")
		if err := os.WriteFile(log, nil, 0o600); err != nil {
			return usage{}, 0, err
		}
		used, reports, err := h.underGimbal(ctx, build, flags, costLog+"="+log)
		if err != nil {
			return used, 0, err
		}
		loading, err := loadingCost(ctx, h)
		if err != nil {
			return used, 0, err
		}
		own := &share{Servers: max(used.CPU-reports.stats.BuildCPU-used.EngineCPU, 0), Outside: used.Wall - reports.stats.BuildWall}
		used.Share = own
		err = readPairs(log, func(cpu, waited int64) {
			own.Loading, own.Shim, own.Waited = own.Loading+loading, own.Shim+time.Duration(cpu), own.Waited+time.Duration(waited)
		})
		return used, reports.report.Functions, err
	}}
}

// readPairs reads a log with two numbers on each line.
func readPairs(path string, add func(a, b int64)) error {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		var a, b int64
		if _, err := fmt.Sscan(line, &a, &b); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		add(a, b)
	}
	return err
}

// loadingCost is the CPU time that the wrapper and loading the shim add to one compiler. No process can
// time its own start, so this compares starts with and without them, in which GCC has nothing to do.
func loadingCost(ctx context.Context, h *harness) (time.Duration, error) {
	const pairs = 9
	dir := h.path("loading")
	plain := []string{h.CC, "-fsyntax-only", "-x", "c", os.DevNull}
	hooks, err := gcc.Hook(gcc.HookOptions{Dir: dir, Digest: "bench", Self: h.Gimbal, Env: os.Environ(), Command: plain})
	if err != nil {
		return 0, err
	}
	var added []time.Duration
	for range pairs {
		with, err := runCommand(ctx, dir, hooks.Command, hooks.Env, "")
		if err != nil {
			return 0, err
		}
		without, err := runCommand(ctx, dir, plain, nil, "")
		if err != nil {
			return 0, err
		}
		added = append(added, with.CPU-without.CPU)
	}
	return max(percentile(added, 50), 0), nil
}

// ownShare compares each run's CPU time with what is left of it without gimbal's parts.
func ownShare(runs []usage) *ratio {
	rest := slices.Clone(runs)
	for i, run := range runs {
		if run.Share == nil {
			return nil
		}
		rest[i].CPU = max(run.CPU-run.EngineCPU-run.Share.Servers-run.Share.Loading-run.Share.Shim, 0)
	}
	return compare(runs, rest, cpuTime)
}

func (r buildResult) shareSections() []section {
	s := section{
		Title: "The share of gimbal in " + r.Workload,
		Note: "Medians of CPU time, and their sum as a share of all other CPU time in the same run. The helper in links is not counted. " +
			"The last two columns are wall time: that compilers waited for the engine, and that gimbal ran before and after the build.",
		Header: []string{"", "engine", "servers", "wrapper and loading", "shim", "share", "compilers waited", "start and end"},
	}
	for _, v := range r.Variants {
		if v.Runs[0].Share == nil {
			continue
		}
		of := func(part func(*share) time.Duration) time.Duration {
			return median(v.Runs, func(u usage) time.Duration { return part(u.Share) })
		}
		s.add(v.Name, median(v.Runs, func(u usage) time.Duration { return u.EngineCPU }),
			of(func(s *share) time.Duration { return s.Servers }), of(func(s *share) time.Duration { return s.Loading }),
			of(func(s *share) time.Duration { return s.Shim }), v.Share.excess(),
			of(func(s *share) time.Duration { return s.Waited }), of(func(s *share) time.Duration { return s.Outside }))
	}
	if s.Rows == nil {
		return nil
	}
	return []section{s}
}
