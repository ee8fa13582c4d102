package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// Scale measures how the engine's memory and time grow with the number of
// units, and with the size of a unit and of a function; then the [Growth] of each pass.
type Scale struct {
	Flags      []string // of `gimbal run`
	Jobs       int
	Units      []int
	Functions  []int
	Statements []int
	Findings   int
	Rounds     int // for each size of unit and of function
	Growth     Growth
}

type scaleResult struct {
	Flags      []string        `json:"flags"`
	Jobs       int             `json:"jobs"`
	Idle       scalePoint      `json:"idle"` // one trivial function
	Units      []scalePoint    `json:"units"`
	Functions  []scalePoint    `json:"functions"`
	Statements []scalePoint    `json:"statements"`
	Findings   []findingsPoint `json:"findings,omitempty"`
	Passes     []growthRow     `json:"passes,omitempty"`
}

// A scalePoint holds the engine's own costs: not the compilers', nor a server's.
type scalePoint struct {
	Size    int           `json:"size"`
	Wall    time.Duration `json:"build_wall_ns"`
	CPU     time.Duration `json:"engine_cpu_ns"`
	PeakRSS int64         `json:"engine_rss"`
}

const (
	functionsInUnit = 20
	unitPass        = "identity-unit"
)

func (s Scale) run(ctx context.Context, h *harness, into *Result) error {
	if s.Rounds < 1 || s.Jobs < 1 {
		return errors.New("--rounds and --jobs must be at least 1")
	}
	if slices.ContainsFunc(slices.Concat(s.Statements, s.Functions, s.Units), func(size int) bool { return size < 0 }) {
		return errors.New("--statements, --functions and --units cannot be negative")
	}
	shapes, err := s.Growth.shapes()
	if err != nil {
		return err
	}
	into.Scale = &scaleResult{Flags: s.Flags, Jobs: s.Jobs}
	if len(s.Statements)+len(s.Functions)+len(s.Units) > 0 {
		err = s.measureEngine(ctx, h, into.Scale)
	}
	if err == nil && s.Findings > 0 {
		into.Scale.Findings, err = s.measureFindings(ctx, h)
	}
	if err == nil && len(shapes) > 0 {
		into.Scale.Passes, err = s.Growth.measure(ctx, h, shapes, s.Rounds)
	}
	return err
}

func (s Scale) measureEngine(ctx context.Context, h *harness, r *scaleResult) (err error) {
	manyUnits := func(o workload.Options, units int) (workload.Build, error) {
		return workload.Switches(o, units, functionsInUnit)
	}
	oneUnit := func(o workload.Options, functions int) (workload.Build, error) {
		return workload.Switches(o, 1, functions)
	}
	if r.Idle, err = s.point(ctx, h, "statements", 0, s.Rounds, workload.LongFunction); err != nil {
		return err
	}
	for _, series := range []struct {
		of     string
		flags  []string
		sizes  []int
		rounds int
		create func(workload.Options, int) (workload.Build, error)
		points *[]scalePoint
	}{
		{"statements", s.Flags, s.Statements, s.Rounds, workload.LongFunction, &r.Statements},
		{"functions", slices.Concat(s.Flags, []string{"--pass", unitPass}), s.Functions, s.Rounds, oneUnit, &r.Functions},
		{"units", s.Flags, s.Units, 1, manyUnits, &r.Units},
	} {
		s.Flags = series.flags
		for _, size := range series.sizes {
			p, err := s.point(ctx, h, series.of, size, series.rounds, series.create)
			if err != nil {
				return err
			}
			*series.points = append(*series.points, p)
		}
	}
	return nil
}

func (s Scale) point(ctx context.Context, h *harness, of string, size, rounds int, create func(workload.Options, int) (workload.Build, error)) (scalePoint, error) {
	h.progressf("%d %s", size, of)
	build, err := create(workload.Options{Dir: h.path(fmt.Sprint(of, size)), CC: h.CC, Jobs: s.Jobs}, size)
	if err != nil {
		return scalePoint{}, err
	}
	var runs []scalePoint
	for range rounds {
		used, reports, err := h.underGimbal(ctx, build, s.Flags)
		if err != nil {
			return scalePoint{}, err
		}
		runs = append(runs, scalePoint{Wall: used.Wall, CPU: reports.stats.CPU, PeakRSS: int64(reports.stats.PeakRSS)})
	}
	return scalePoint{
		Size:    size,
		Wall:    median(runs, func(p scalePoint) time.Duration { return p.Wall }),
		CPU:     median(runs, func(p scalePoint) time.Duration { return p.CPU }),
		PeakRSS: median(runs, func(p scalePoint) int64 { return p.PeakRSS }),
	}, nil
}

func (r *scaleResult) sections() []section {
	var sections []section
	if r.Idle.CPU > 0 {
		sections = r.engineSections()
	}
	if len(r.Findings) > 0 {
		sections = append(sections, findingsSection(r.Findings))
	}
	if len(r.Passes) > 0 {
		sections = append(sections, growthSections(r.Passes)...)
	}
	return sections
}

func (r *scaleResult) engineSections() []section {
	return []section{
		r.section(fmt.Sprintf("Units of %d functions, at -j%d", functionsInUnit, r.Jobs), "units", r.Units),
		r.section("One large unit, with "+unitPass+" added", "functions", r.Functions),
		r.section("One long function", "statements", r.Statements),
	}
}

func (r *scaleResult) section(title, of string, points []scalePoint) section {
	s := section{
		Title: title,
		Note: fmt.Sprintf("With %v. Ratios are to the first row; net ones leave out what an idle engine takes (%s, %s).",
			r.Flags, cell(r.Idle.CPU), megabytes(r.Idle.PeakRSS)),
		Header: []string{of, "build", "engine CPU", "ratio", "net ratio", "engine memory", "ratio", "net ratio"},
	}
	cpu := plot{Title: "Engine CPU", X: of, Y: "milliseconds", LogX: true, LogY: true}
	memory := plot{Title: "Engine memory", X: of, Y: "MB", LogX: true}
	for _, p := range points {
		first := points[0]
		s.add(p.Size, p.Wall,
			p.CPU, times(p.CPU, first.CPU), times(p.CPU-r.Idle.CPU, first.CPU-r.Idle.CPU),
			megabytes(p.PeakRSS), times(p.PeakRSS, first.PeakRSS), times(p.PeakRSS-r.Idle.PeakRSS, first.PeakRSS-r.Idle.PeakRSS))
		cpu.add("engine", float64(p.Size), p.CPU.Seconds()*1e3)
		memory.add("engine", float64(p.Size), float64(p.PeakRSS)/1e6)
	}
	s.Plots = []plot{cpu, memory}
	return s
}
