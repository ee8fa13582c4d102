package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// Growth measures how the engine's time under each pass alone grows with each shape of input.
type Growth struct {
	Passes  []string // as for --pass; none means all that are built in
	Shapes  []string // NAME or NAME=SIZE, or "all"
	CFlags  string
	Timeout time.Duration // for each request
}

// GrowthCFlags make passes see optimised code, while GCC itself stops soon after they
// have run: it would take far longer than they do.
const GrowthCFlags = "-O2 -flto -fno-inline -fdisable-tree-early_optimizations"

// laterToo has GCC go on under GrowthCFlags, for a pass that does not run at early.
const laterToo = "-ffat-lto-objects"

const (
	growthFactor = 10
	growthLimit  = 12

	// Less than this is lost in the noise of the engine's start, and gives no ratio.
	leastMeasurable = 20 * time.Millisecond
)

type growthRow struct {
	Pass     string        `json:"pass"`
	Shape    string        `json:"shape"`
	Size     int           `json:"size"`
	Small    time.Duration `json:"small_cpu_ns"` // of the engine for one unit, net of an idle engine
	Large    time.Duration `json:"large_cpu_ns"`
	Changed  int           `json:"changed"` // in the large unit
	Findings int           `json:"findings"`
	Failure  string        `json:"failure,omitempty"`
}

func (r growthRow) ratio() float64 {
	if r.Large < leastMeasurable {
		return 0
	}
	return float64(r.Large) / float64(r.Small)
}

func (r growthRow) misses() bool { return r.Failure != "" || r.ratio() > growthLimit }

func (g Growth) shapes() ([]workload.Shape, error) {
	var shapes []workload.Shape
	for _, name := range g.Shapes {
		if name == "all" {
			shapes = append(shapes, workload.Shapes()...)
			continue
		}
		shape, err := workload.ShapeNamed(name)
		if err != nil {
			return nil, err
		}
		shapes = append(shapes, shape)
	}
	return shapes, nil
}

func (g Growth) measure(ctx context.Context, h *harness, shapes []workload.Shape, rounds int) ([]growthRow, error) {
	if len(g.Passes) == 0 {
		g.Passes = builtInPasses()
	}
	var rows []growthRow
	for _, pass := range g.Passes {
		var idle []time.Duration
		for range 3 {
			reports, err := g.compile(ctx, h, pass, workload.OneLine(0), 1)
			if err != nil {
				return nil, err
			}
			idle = append(idle, reports.stats.CPU)
		}
		for _, shape := range shapes {
			h.progressf("%s on %s", pass, shape.Name)
			rows = append(rows, g.row(ctx, h, pass, shape, slices.Min(idle), rounds))
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
		}
	}
	return rows, nil
}

// row compiles the small unit ten times in one run, since once would be lost in the
// engine's start. Noise only ever adds time, so it keeps the least of each size.
func (g Growth) row(ctx context.Context, h *harness, pass string, shape workload.Shape, idle time.Duration, rounds int) growthRow {
	row := growthRow{Pass: pass, Shape: shape.Name, Size: shape.Size}
	least := func(before, now time.Duration) time.Duration { return min(cmp.Or(before, now), now) }
	for range rounds {
		small, err := g.compile(ctx, h, pass, shape.Source(shape.Size), growthFactor)
		var large runReports
		if err == nil {
			large, err = g.compile(ctx, h, pass, shape.Source(shape.Size*growthFactor), 1)
		}
		if err != nil {
			row.Failure = err.Error()
			break
		}
		row.Small = least(row.Small, max(small.stats.CPU-idle, time.Millisecond)/growthFactor)
		row.Large = least(row.Large, max(large.stats.CPU-idle, time.Millisecond))
		row.Changed, row.Findings = 0, 0
		for _, p := range large.report.Passes {
			row.Changed, row.Findings = row.Changed+p.Changed, row.Findings+p.Findings
		}
		// Another round can settle only a near miss.
		if !row.misses() || row.ratio() > 3*growthLimit {
			break
		}
	}
	return row
}

// compile runs one engine on so many copies of a unit, one after another.
func (g Growth) compile(ctx context.Context, h *harness, pass, source string, copies int) (runReports, error) {
	// Without carets, since GCC reads the source again for each finding's.
	b := workload.Build{Name: "a shape", Dir: h.dir, Command: slices.Concat([]string{h.CC, "-c", "-fno-diagnostics-show-caret"}, strings.Fields(g.CFlags))}
	if runsLater(pass) {
		b.Command = append(b.Command, laterToo)
	}
	for n := range copies {
		name := fmt.Sprintf("shape%d.c", n)
		if err := os.WriteFile(h.path(name), []byte(source), 0o600); err != nil {
			return runReports{}, err
		}
		b.Command = append(b.Command, name)
	}
	_, reports, err := h.underGimbal(ctx, b, []string{"--pass", pass, "--no-account", "--retries", "0", "--timeout", g.Timeout.String()})
	if err == nil && reports.report.Functions == 0 {
		err = errors.New("no function reached " + pass + ": a pass that runs late needs --cflags without -flto")
	}
	return reports, err
}

func growthSections(rows []growthRow) []section {
	each := section{
		Title:  "Each pass alone, on each shape",
		Note:   "The engine's CPU time for one unit, net of an idle engine. Changes and findings are those in the larger unit.",
		Header: []string{"pass", "shape", "size", "engine CPU", "at 10x the size", "ratio", "changed", "findings", ""},
	}
	worst := section{
		Title:  "The worst shape of each pass",
		Note:   fmt.Sprintf("%d times the input may cost %dx.", growthFactor, growthLimit),
		Header: []string{"pass", "shape", "ratio", "misses"},
	}
	for len(rows) > 0 {
		top, missed := rows[0], []string{}
		for ; len(rows) > 0 && rows[0].Pass == top.Pass; rows = rows[1:] {
			r, verdict := rows[0], ""
			if r.misses() {
				missed, verdict = append(missed, r.Shape), "MISS"
			}
			if r.Failure != "" {
				verdict = "FAILED"
				each.Note += fmt.Sprintf("\n\n%s failed on %s: %s", r.Pass, r.Shape, strings.TrimSpace(r.Failure))
			}
			each.add(r.Pass, r.Shape, r.Size, r.Small, r.Large, times(r.ratio(), 1), optional(r.Changed), optional(r.Findings), verdict)
			if top.Failure == "" && (r.Failure != "" || r.ratio() > top.ratio()) {
				top = r
			}
		}
		worst.add(top.Pass, top.Shape, times(top.ratio(), 1), cmp.Or(strings.Join(missed, ", "), "-"))
	}
	return []section{each, worst}
}
