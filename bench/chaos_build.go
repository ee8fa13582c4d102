package bench

// A campaign on a real build.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// A realBuild is a subject. Each of its rounds has an engine of its own.
type realBuild struct {
	*campaign
	build    workload.Build
	expected products // of the first build without faults
}

func newRealBuild(ctx context.Context, c *campaign) (*realBuild, error) {
	builds, err := c.builds(ctx, c.harness)
	if err != nil {
		return nil, err
	}
	if len(builds) != 1 {
		return nil, errors.New("a campaign takes one workload")
	}
	c.result.Workload = builds[0].Name
	return &realBuild{campaign: c, build: builds[0]}, nil
}

// A builtOnce is one build.
type builtOnce struct {
	runReports
	products
	leaked  int
	failure error
}

func (b *realBuild) buildOnce(ctx context.Context, flags ...string) (built builtOnce, err error) {
	h := b.harness
	limited, cancel := context.WithTimeoutCause(ctx, b.Limit, errHung)
	defer cancel()
	var used usage
	used, built.runReports, built.failure = h.underGimbal(limited, b.build, slices.Concat(b.Flags, engineFlags(), flags, []string{"--sarif", h.path("sarif")}))
	if ctx.Err() != nil {
		return built, context.Cause(ctx)
	}
	built.leaked = used.leaked
	built.products, err = takeProducts(b.build.Dir, built.report, h.path("sarif"))
	return built, err
}

func (b *realBuild) baseline(ctx context.Context) (baseline, error) {
	first, err := b.buildOnce(ctx)
	if err = errors.Join(err, first.failure); err != nil {
		return baseline{}, err
	}
	if len(first.objects) == 0 {
		return baseline{}, fmt.Errorf("%s left no object or program to compare", b.build.Name)
	}
	b.expected = first.products
	b.result.Objects, b.result.Units, b.result.ColdStart = len(first.objects), first.report.Units, first.stats.ColdStart
	base := baseline{requests: requestsOf(first.report), timeout: usualTimeout}
	for _, pass := range first.report.Passes {
		base.passes = append(base.passes, pass.Name)
	}
	second, err := b.buildOnce(ctx)
	if err != nil {
		return base, err
	}
	if second.failure != nil {
		base.differs = "of two builds without faults, only the second failed: " + second.failure.Error()
	} else if objects, results := b.expected.differences(second.products); len(objects)+len(results) > 0 {
		base.differs = "in the second of two builds without faults, " + someOf(slices.Concat(results, objects))
	}
	return base, nil
}

// someOf joins the first few of a list of differences.
func someOf(differences []string) string {
	const shown = 3
	if more := len(differences) - shown; more > 0 {
		differences = append(differences[:shown:shown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(differences, "; ")
}

func (b *realBuild) rounds(ctx context.Context, under conditions, more func(trial) bool) (trial, error) {
	for ; ; under.seed++ {
		built, err := b.buildOnce(ctx, under.flags()...)
		if err != nil {
			return trial{}, err
		}
		t := trial{began: built.began}
		t.addEngine(built.stats)
		objects, results := b.expected.differences(built.products)
		t.Differing, t.Results, t.Processes, t.Difference = len(objects), len(results), built.leaked, someOf(slices.Concat(results, objects))
		if built.failure != nil {
			t.Failure = built.failure.Error()
		}
		if errors.Is(built.failure, errHung) {
			t.Hangs++
		}
		if !more(t) {
			return trial{}, nil
		}
	}
}

func (b *realBuild) arguments() []string {
	if len(b.Command) == 0 {
		return []string{"--workload", b.Workloads[0], "--jobs", fmt.Sprint(b.Jobs), "--cc", b.harness.CC}
	}
	if b.Clean == "" {
		return append([]string{"--"}, b.Command...)
	}
	return append([]string{"--clean", b.Clean, "--"}, b.Command...)
}

// allowRepeat deletes the campaign's objects if the user has no --clean. The command
// that repeats the harm would leave them alone, and so compile nothing.
func (b *realBuild) allowRepeat(ctx context.Context) (err error) {
	if len(b.Command) > 0 && b.Clean == "" {
		_, err = runCommand(ctx, b.build.Dir, b.build.Clean, nil, "")
	}
	return err
}
