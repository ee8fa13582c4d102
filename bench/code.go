package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// Code compares what a build makes under passes with what plain GCC makes: its size,
// and the instructions that it runs. Unlike times, both are the same in every run.
type Code struct {
	Work
	Runs     []string   // shell commands, for Work.Command
	Files    []string   // globs of what to size; by default the objects that the build writes
	With     [][]string // each holds flags of `gimbal run`; by default the optimising passes, stacked
	Baseline string     // the JSON of an earlier run, which stands in for the plain builds
}

type codeResult struct {
	Workload string        `json:"workload"`
	Runs     []string      `json:"runs"`
	Variants []codeVariant `json:"variants"` // the first is plain GCC
}

type codeVariant struct {
	Name         string   `json:"name"`
	Changed      int      `json:"changed"` // functions, once for each pass
	Text         int64    `json:"text_bytes"`
	Code         int64    `json:"code_bytes"`
	Instructions []int64  `json:"instructions"` // of each run
	Outputs      []string `json:"outputs"`      // a digest of what each run printed
}

func (c Code) run(ctx context.Context, h *harness, into *Result) error {
	programs, err := c.programs(ctx, h)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("valgrind"); err != nil && len(programs[0].Runs) > 0 {
		return fmt.Errorf("counting instructions needs 'sudo apt-get install valgrind': %w", err)
	}
	if len(c.With) == 0 {
		c.With = [][]string{optimisingPasses()}
	}
	for _, p := range programs {
		plain, err := c.plain(ctx, h, p)
		if err != nil {
			return err
		}
		result := codeResult{Workload: p.Name, Runs: p.Runs, Variants: []codeVariant{plain}}
		for _, flags := range c.With {
			v, err := c.measure(ctx, h, p, flags)
			if err != nil {
				return err
			}
			result.Variants = append(result.Variants, v)
		}
		into.Code = append(into.Code, result)
	}
	return nil
}

func (c Code) programs(ctx context.Context, h *harness) ([]workload.Program, error) {
	switch {
	case len(c.Command) > 0:
		builds, err := c.builds(ctx, h)
		if err != nil {
			return nil, err
		}
		return []workload.Program{{Build: builds[0], Runs: c.Runs}}, nil
	case len(c.Runs)+len(c.Files) > 0:
		return nil, errors.New("--run and --size are for your own build: give its command after --")
	case c.Jobs < 1 || len(c.Workloads) == 0:
		return nil, errors.New("--jobs must be at least 1, and --workload must name something")
	}
	var programs []workload.Program
	for _, name := range c.Workloads {
		p, err := workload.NewProgram(ctx, name, workload.Options{Dir: h.path(name), CC: h.CC, Jobs: c.Jobs})
		if err != nil {
			return nil, err
		}
		programs = append(programs, p)
	}
	return programs, nil
}

func (c Code) plain(ctx context.Context, h *harness, p workload.Program) (codeVariant, error) {
	if c.Baseline == "" {
		return c.measure(ctx, h, p, nil)
	}
	var earlier Result
	text, err := os.ReadFile(c.Baseline)
	if err == nil {
		err = json.Unmarshal(text, &earlier)
	}
	if err != nil {
		return codeVariant{}, fmt.Errorf("--baseline: %w", err)
	}
	for _, r := range earlier.Code {
		if r.Workload == p.Name && slices.Equal(r.Runs, p.Runs) && len(r.Variants) > 0 &&
			len(r.Variants[0].Instructions) == len(p.Runs) && len(r.Variants[0].Outputs) == len(p.Runs) {
			return r.Variants[0], nil
		}
	}
	return codeVariant{}, fmt.Errorf("--baseline: %s has no figures for %s with these runs", c.Baseline, p.Name)
}

// measure builds a program with some flags of `gimbal run`, or with none by plain GCC, and runs it.
func (c Code) measure(ctx context.Context, h *harness, p workload.Program, flags []string) (v codeVariant, err error) {
	// The file system's clock is coarser than ours, so it has to tell the time.
	began, err := fileTime(h.path("built"))
	if err != nil {
		return v, err
	}
	if v.Name = strings.ReplaceAll(strings.Join(flags, " "), "--pass ", ""); flags == nil {
		v.Name = "plain GCC"
	}
	h.progressf("%s: %s", p.Name, v.Name)
	var reports runReports
	if flags == nil {
		_, err = measure(ctx, p.Build, nil)
	} else {
		_, reports, err = h.underGimbal(ctx, p.Build, flags)
	}
	if err == nil && p.Link != "" {
		_, err = runCommand(ctx, p.Dir, []string{"sh", "-c", p.Link}, nil, "")
	}
	if err != nil {
		return v, err
	}
	for _, pass := range reports.report.Passes {
		v.Changed += pass.Changed
	}
	if v.Text, v.Code, err = sizeBuilt(p.Dir, c.Files, began); err != nil {
		return v, err
	}
	for _, command := range p.Runs {
		count, output, err := cachegrind(ctx, h.path("cachegrind"), p.Dir, command)
		if err != nil {
			return v, fmt.Errorf("after the build with %s: %w", v.Name, err)
		}
		v.Instructions, v.Outputs = append(v.Instructions, count), append(v.Outputs, output)
	}
	return v, nil
}

func fileTime(scratch string) (time.Time, error) {
	if err := os.WriteFile(scratch, []byte("now"), 0o600); err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(scratch)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (v codeVariant) total() (sum int64) {
	for _, count := range v.Instructions {
		sum += count
	}
	return sum
}

func (r codeResult) sections() []section {
	withRatio := func(n, plain int64) string {
		if plain == 0 {
			return "-"
		}
		return fmt.Sprintf("%d (%.4fx)", n, float64(n)/float64(plain))
	}
	totals := section{
		Title:  "What the passes make of " + r.Workload,
		Note:   "Ratios are to plain GCC. Text is as 'size' counts it, code is its executable part, and cachegrind counts the instructions.",
		Header: []string{"", "passes", "changed", "text", "code", "instructions", "output"},
	}
	runs := section{Title: "Instructions of each run", Note: "A column for each row above.", Header: []string{"run"}}
	plain := r.Variants[0]
	for n, v := range r.Variants {
		output := "same"
		if !slices.Equal(v.Outputs, plain.Outputs) {
			output = "differs"
		}
		totals.add(n+1, v.Name, optional(v.Changed), withRatio(v.Text, plain.Text), withRatio(v.Code, plain.Code), withRatio(v.total(), plain.total()), output)
		runs.Header = append(runs.Header, fmt.Sprint(n+1))
	}
	if len(r.Runs) < 2 {
		return []section{totals}
	}
	for n, command := range r.Runs {
		row := []any{command, plain.Instructions[n]}
		for _, v := range r.Variants[1:] {
			row = append(row, fmt.Sprintf("%.4fx", float64(v.Instructions[n])/float64(plain.Instructions[n])))
		}
		runs.add(row...)
	}
	return []section{totals, runs}
}
