package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// Chaos builds twice without faults, once with each kind alone, then with all at once,
// and looks for any harm that the faults did. It can play a capture in place of a build.
type Chaos struct {
	Work
	Capture string   // a file to play, in place of Work
	Flags   []string // of `gimbal run`: the passes
	Faults  []string // as for --fault; empty for every kind
	Mixed   int      // build with all kinds until this many are injected
	Once    bool     // in place of all that, build once with all of Faults
	Seed    uint64
	Timeout time.Duration // of a request; 0 for the default
	Limit   time.Duration // a build that takes longer has hung
}

// A subject is what a campaign injects its faults into: a build, or a capture.
// A round is one build, or one play of the capture.
type subject interface {
	// baseline does two rounds without faults.
	baseline(ctx context.Context) (baseline, error)
	// rounds does rounds under the faults until more returns false, or an engine has ended.
	// The first has the seed given, and each later one the next. What is found only
	// afterwards comes back in the last trial.
	rounds(ctx context.Context, under conditions, more func(trial) bool) (last trial, err error)
	// rates gives the faults of a campaign that has none from the user.
	rates(requests, mixed int) (alone, together []fault.Spec)
	// arguments are the last of a `gimbal bench chaos` that has this subject.
	arguments() []string
}

type baseline struct {
	differs  string   // why the rounds are not alike, if so
	requests int      // in a round
	passes   []string // their names, if an engine that refuses a fault would be taken for harm
	timeout  time.Duration
}

// conditions decide which faults a round meets.
type conditions struct {
	seed    uint64
	timeout time.Duration
	faults  []string
}

func (c conditions) flags() []string {
	flags := []string{"--timeout", c.timeout.String(), "--seed", fmt.Sprint(c.seed)}
	for _, text := range c.faults {
		flags = append(flags, "--fault", text)
	}
	return flags
}

// engineFlags are those of every engine in a campaign. At a total rate of 0.15, one request in a billion uses up the retries.
func engineFlags() []string { return []string{"--isolate", "--retries", "10", "--census"} }

// A trial is what came of a round.
type trial struct {
	harm
	units  []string // the sources that were harmed, if that is known
	began  time.Time
	hits   []fault.Record // timed from began
	scores []fault.Score  // not counted in an earlier trial
	memory int64          // the engine's resident size afterwards, if it outlives rounds
}

// A campaign is a running Chaos benchmark.
type campaign struct {
	Chaos
	harness *harness
	subject subject
	result  *chaosResult
}

const (
	maxBuildsWithoutFault = 200
	usualTimeout          = time.Second
)

var errHung = errors.New("the build hung")

func (b Chaos) run(ctx context.Context, h *harness, into *Result) error {
	var chosen []fault.Spec
	for _, text := range b.Faults {
		spec, err := fault.Parse(text)
		if err != nil {
			return err
		}
		chosen = append(chosen, spec)
	}
	if b.Limit <= 0 || b.Mixed < 0 {
		return errors.New("--limit takes a time above zero, and --mixed a number from 0")
	}
	c := &campaign{Chaos: b, harness: h, result: &chaosResult{Seed: b.Seed, Capture: b.Capture}}
	var err error
	if b.Capture != "" {
		c.subject, err = newPlayedCapture(c)
	} else {
		c.subject, err = newRealBuild(ctx, c)
	}
	if err != nil {
		return err
	}
	h.progressf("twice without faults")
	base, err := c.subject.baseline(ctx)
	if err != nil {
		return err
	}
	into.Chaos = c.result
	if c.result.NotDeterministic = base.differs; base.differs != "" {
		return nil
	}
	if c.Timeout == 0 {
		if c.Timeout = base.timeout; len(chosen) > 0 { // the user's delays and bandwidths may not suit a short one
			c.Timeout = max(c.Timeout, usualTimeout)
		}
	}
	c.result.Timeout = c.Timeout
	alone, together, err := c.chooseFaults(chosen, base)
	if err != nil {
		return err
	}
	if err := c.injectAll(ctx, alone, together); err != nil {
		return err
	}
	c.shrinkAll(ctx)
	if build, isBuild := c.subject.(*realBuild); isBuild && into.Err() != nil && ctx.Err() == nil {
		return build.allowRepeat(ctx)
	}
	return nil
}

// chooseFaults refuses the user's faults that no engine would take, and leaves such ones out of its own.
func (c *campaign) chooseFaults(chosen []fault.Spec, base baseline) (alone, together []fault.Spec, _ error) {
	shared := slices.ContainsFunc(c.Flags, func(flag string) bool { return config.Pass{Source: flag}.IsShared() })
	impossible := func(spec fault.Spec) bool { return shared && spec.NeedsProcess() }
	if len(chosen) == 0 {
		alone, together = c.subject.rates(max(base.requests, 1), c.Mixed)
		return slices.DeleteFunc(alone, impossible), slices.DeleteFunc(together, impossible), nil
	}
	for _, spec := range chosen {
		switch name := spec.Aim.Pass; {
		case impossible(spec):
			return nil, nil, fmt.Errorf("the fault %s acts on a server's process, and gimbal has not started the shared servers", spec.Name())
		case name != "" && base.passes != nil && !slices.Contains(base.passes, name):
			return nil, nil, fmt.Errorf("--fault %s: the build has no pass %q%s", spec, name, suggest.Hint(name, base.passes))
		case spec.Aim.Attempt <= 1: // a later attempt comes only after another fault
			alone = append(alone, spec)
		}
	}
	return alone, chosen, nil
}

func (c *campaign) injectAll(ctx context.Context, alone, together []fault.Spec) error {
	began := time.Now()
	defer func() { c.result.Took = time.Since(began) }()
	c.result.overview.began = began
	if c.Once {
		return c.inject(ctx, mixedRow, 0, together...)
	}
	for _, spec := range alone {
		if err := c.inject(ctx, spec.Name(), 1, spec); err != nil {
			return err
		}
	}
	if c.Mixed == 0 {
		return nil
	}
	return c.inject(ctx, mixedRow, c.Mixed, together...)
}

// inject adds a row. It does rounds until the given number of faults is injected, or one does harm.
func (c *campaign) inject(ctx context.Context, name string, faults int, specs ...fault.Spec) error {
	row, hits := newChaosRow(name), 0
	for _, spec := range specs {
		row.faults = append(row.faults, spec.String())
	}
	last, err := c.subject.rounds(ctx, conditions{c.Seed, c.Timeout, row.faults}, func(t trial) bool {
		row.Builds++
		row.add(t)
		row.seed, row.last = c.Seed, t
		c.Seed++
		c.result.overview.add(t)
		if row.Memory == nil && t.memory > 0 && name == mixedRow && hits+len(t.hits) >= faults/10 {
			row.Memory = &memoryUse{EarlyFaults: hits + len(t.hits), Early: t.memory}
		}
		if hits += len(t.hits); row.Memory != nil && t.memory > 0 {
			row.Memory.End = t.memory
		}
		c.harness.progressf("%s: %d injected", name, hits)
		return hits < faults && !row.harmed() && (hits > 0 || row.Builds < maxBuildsWithoutFault)
	})
	if err != nil {
		return err
	}
	if row.add(last); hits == 0 && !row.harmed() {
		if c.Once || specs[0].Aimed() {
			return fmt.Errorf("no fault has hit anything, so nothing was tested: %s", strings.Join(row.faults, " "))
		}
		return fmt.Errorf("%s: %d builds met no fault: raise the rate, or build more functions", name, row.Builds)
	}
	row.sumUp()
	c.result.Rows = append(c.result.Rows, *row)
	return nil
}
