package bench

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// Build compares the cost of a build with plain GCC, with a plugin that counts
// inside GCC, and with each of the given ways to run it.
type Build struct {
	Work
	Rounds  int
	With    [][]string // each holds flags of `gimbal run`
	Plugins []string   // other GCC plugins, as PATH[,key=value]...
	PIN     PIN
}

// A contender is one way to run a build. It returns the functions it saw, if it knows.
type contender struct {
	name string
	run  func(context.Context, workload.Build) (used usage, functions int, err error)
}

type buildResult struct {
	Workload   string            `json:"workload"`
	Command    []string          `json:"command"`
	Contenders []contenderResult `json:"contenders"` // the first is plain GCC
}

type contenderResult struct {
	Name         string  `json:"name"`
	Functions    int     `json:"functions,omitempty"`
	Runs         []usage `json:"runs"`
	Wall         *ratio  `json:"wall_ratio,omitempty"`
	CPU          *ratio  `json:"cpu_ratio,omitempty"`
	Instructions *ratio  `json:"instructions_ratio,omitempty"`
}

func (b Build) run(ctx context.Context, l *lab, into *Result) error {
	if b.Rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	builds, err := b.builds(ctx, l)
	if err != nil {
		return err
	}
	contenders, err := b.contenders(ctx, l)
	if err != nil {
		return err
	}
	if err := b.warmUp(ctx, l, builds, contenders); err != nil {
		return err
	}
	for _, build := range builds {
		result, err := b.race(ctx, l, build, contenders)
		if err != nil {
			return err
		}
		into.Builds = append(into.Builds, result)
	}
	return nil
}

func (b Build) contenders(ctx context.Context, l *lab) ([]contender, error) {
	contenders := []contender{{"plain GCC", func(ctx context.Context, build workload.Build) (usage, int, error) {
		used, err := measure(ctx, build, nil)
		return used, 0, err
	}}}
	counter, err := counterContender(ctx, l)
	if errors.Is(err, errRelocated) {
		l.say("leaving out the counting plugin: %v", err)
	} else if err != nil {
		return nil, err
	} else {
		contenders = append(contenders, counter)
	}
	for _, plugin := range b.Plugins {
		c, err := pluginContender(ctx, l, plugin)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}
	for _, flags := range b.With {
		name := "gimbal " + strings.Join(flags, " ")
		contenders = append(contenders, contender{name, func(ctx context.Context, build workload.Build) (usage, int, error) {
			used, a, err := l.underGimbal(ctx, build, flags)
			used.EngineRSS = int64(a.stats.PeakRSS)
			return used, a.report.Functions, err
		}})
	}
	if b.PIN != (PIN{}) {
		clients, err := b.PIN.contenders(ctx, l)
		return append(contenders, clients...), err
	}
	return contenders, nil
}

// warmUp keeps the building of the shim out of the rounds. Only the user's own
// command knows which compilers it needs.
func (b Build) warmUp(ctx context.Context, l *lab, builds []workload.Build, contenders []contender) error {
	l.say("warming up")
	small, err := workload.Switches(workload.Options{Dir: l.path("warm-up"), CC: l.CC, Jobs: 1}, 1, 1)
	if err != nil {
		return err
	}
	if len(b.Command) > 0 {
		small = builds[0]
	}
	for _, c := range contenders {
		if _, _, err := c.run(ctx, small); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

// race runs each contender once a round, and starts each round with the next one.
func (b Build) race(ctx context.Context, l *lab, build workload.Build, contenders []contender) (buildResult, error) {
	results := make([]contenderResult, len(contenders))
	for round := range b.Rounds {
		l.say("%s: round %d of %d", build.Name, round+1, b.Rounds)
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			used, functions, err := contenders[i].run(ctx, build)
			if err != nil {
				return buildResult{}, fmt.Errorf("%s: %w", contenders[i].name, err)
			}
			results[i] = contenderResult{Name: contenders[i].name, Functions: functions, Runs: append(results[i].Runs, used)}
		}
	}
	for i := 1; i < len(results); i++ {
		r, plain := &results[i], results[0].Runs
		r.Wall = compare(r.Runs, plain, func(u usage) float64 { return u.Wall.Seconds() })
		r.CPU = compare(r.Runs, plain, func(u usage) float64 { return u.CPU.Seconds() })
		r.Instructions = compare(r.Runs, plain, func(u usage) float64 { return float64(u.Instructions) })
	}
	return buildResult{Workload: build.Name, Command: build.Command, Contenders: results}, nil
}

func (r buildResult) section() section {
	s := section{
		Title: "Build of " + r.Workload,
		Note: fmt.Sprintf("Medians of %d rounds of `%s`. Ratios are to plain GCC, with 95%% confidence intervals.",
			len(r.Contenders[0].Runs), strings.Join(r.Command, " ")),
		Header: []string{"", "functions", "wall", "wall ratio", "CPU", "CPU ratio", "instructions ratio", "largest process", "engine"},
	}
	wall := plot{Title: "Wall time", X: "round", Y: "seconds"}
	cpu := plot{Title: "CPU time", X: "round", Y: "seconds"}
	for _, c := range r.Contenders {
		s.add(c.Name, optional(c.Functions),
			median(c.Runs, func(u usage) time.Duration { return u.Wall }), c.Wall,
			median(c.Runs, func(u usage) time.Duration { return u.CPU }), c.CPU, c.Instructions,
			megabytes(median(c.Runs, func(u usage) int64 { return u.PeakRSS })),
			megabytes(median(c.Runs, func(u usage) int64 { return u.EngineRSS })))
		for round, u := range c.Runs {
			wall.add(c.Name, float64(round+1), u.Wall.Seconds())
			cpu.add(c.Name, float64(round+1), u.CPU.Seconds())
		}
	}
	s.Plots = []plot{wall, cpu}
	return s
}
