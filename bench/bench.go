// Package bench holds the measurements behind `gimbal bench`: the cost of a
// build, the latency of a round trip, growth with size, the code that passes
// make, instrumenting for a fuzzer, the seeded faults that passes find, the cost of
// records, and fault campaigns.
//
// It measures gimbal from outside, as child processes. Each measurement is a
// comparison within one run, since absolute times say little on a busy machine.
// docs/benchmarks.md gives the method.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// Setup is what every benchmark needs.
type Setup struct {
	Gimbal   string    // the executable to measure
	CC       string    // the compiler of built-in workloads
	Progress io.Writer // gets a line for each step
}

// A Benchmark is one of [Build], [Latency], [PINLatency], [Scale], [Code], [Fuzz], [Findings], [Records] and [Chaos].
type Benchmark interface {
	run(ctx context.Context, h *harness, into *Result) error
}

// Result is the outcome of one benchmark, in the form of its JSON.
type Result struct {
	Format  int            `json:"format"`
	Date    time.Time      `json:"date"`
	Machine string         `json:"machine"`
	Builds  []buildResult  `json:"builds,omitempty"`
	Latency *latencyResult `json:"latency,omitempty"`
	Scale   *scaleResult   `json:"scale,omitempty"`
	Code    []codeResult   `json:"code,omitempty"`
	Fuzz    []fuzzRow      `json:"fuzz,omitempty"`
	Records *recordsResult `json:"records,omitempty"`
	Chaos   *chaosResult   `json:"chaos,omitempty"`

	PINLatency []pinLatencyRow `json:"pin_latency,omitempty"`
	Findings   []toolScore     `json:"findings,omitempty"`
}

// Run runs a benchmark.
func Run(ctx context.Context, setup Setup, b Benchmark) (*Result, error) {
	var err error
	if setup.CC, err = locate(setup.CC); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "gimbal-bench")
	if err != nil {
		return nil, err
	}
	result := &Result{Format: 1, Date: time.Now().Truncate(time.Second), Machine: machine()}
	h := &harness{Setup: setup, dir: dir}
	defer h.close()
	if err := b.run(ctx, h, result); err != nil {
		return nil, err
	}
	return result, nil
}

// locate makes the path of a program hold in any directory, since built-in workloads are built elsewhere.
func locate(program string) (string, error) {
	if strings.Contains(program, "/") {
		return filepath.Abs(program)
	}
	return program, nil
}

// Err says whether a fault campaign did harm, or could not tell.
func (r *Result) Err() error {
	if r.Chaos == nil {
		return nil
	}
	return r.Chaos.err()
}

func (r *Result) sections() []section {
	var sections []section
	for _, b := range r.Builds {
		sections = slices.Concat(sections, []section{b.section()}, b.shareSections(), b.pinSections())
	}
	if r.PINLatency != nil {
		sections = append(sections, pinLatencySection(r.PINLatency))
	}
	if r.Latency != nil {
		sections = append(sections, r.Latency.sections()...)
	}
	if r.Scale != nil {
		sections = append(sections, r.Scale.sections()...)
	}
	for _, c := range r.Code {
		sections = append(sections, c.sections()...)
	}
	if r.Fuzz != nil {
		sections = append(sections, fuzzSection(r.Fuzz))
	}
	if r.Findings != nil {
		sections = append(sections, findingsSections(r.Findings)...)
	}
	if r.Records != nil {
		sections = append(sections, r.Records.sections()...)
	}
	if r.Chaos != nil {
		sections = append(sections, r.Chaos.sections()...)
	}
	return sections
}

func machine() string {
	text := fmt.Sprintf("%d cores", runtime.NumCPU())
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if cpus, err := fs.CPUInfo(); err == nil && len(cpus) > 0 {
			text += ", " + cpus[0].ModelName
		}
		if load, err := fs.LoadAvg(); err == nil {
			text += fmt.Sprintf(", load %.1f at the start", load.Load1)
		}
	}
	return text
}

// A harness holds a running benchmark's setup and scratch directory.
type harness struct {
	Setup
	dir     string
	env     []string         // added for `gimbal run`
	capture *capture.Capture // if one is open
}

func (h *harness) close() {
	if h.capture != nil {
		_ = h.capture.Close()
	}
	_ = os.RemoveAll(h.dir)
}

func (h *harness) path(name string) string { return filepath.Join(h.dir, name) }

func (h *harness) progressf(format string, args ...any) {
	_, _ = fmt.Fprintf(h.Progress, format+"\n", args...)
}

// Work chooses what to build: built-in workloads, or the user's own command.
type Work struct {
	Workloads []string
	Jobs      int
	Command   []string // run in the current directory
	Clean     string   // a shell command that undoes Command; by default the objects that it wrote are deleted
}

func (w Work) builds(ctx context.Context, h *harness) ([]workload.Build, error) {
	if len(w.Command) > 0 {
		own := workload.Build{Name: "the current directory", Dir: ".", Command: w.Command, Clean: []string{"sh", "-c", w.Clean}}
		if w.Clean != "" {
			return []workload.Build{own}, nil
		}
		// Objects that were there before the benchmark are not ours to delete.
		began := h.path("began")
		own.Clean = []string{"find", ".", "-xdev", "-type", "f", "-name", "*.o", "-newer", began, "-delete"}
		return []workload.Build{own}, os.WriteFile(began, nil, 0o600)
	}
	if w.Jobs < 1 {
		return nil, errors.New("--jobs must be at least 1")
	}
	var builds []workload.Build
	for _, name := range w.Workloads {
		b, err := workload.New(ctx, name, workload.Options{Dir: h.path(name), CC: h.CC, Jobs: w.Jobs})
		if err != nil {
			return nil, err
		}
		builds = append(builds, b)
	}
	return builds, nil
}

// runReports holds the --report and --stats files of a gimbal process.
type runReports struct {
	report report.Report
	stats  report.Stats
	began  time.Time // of a build
}

// reportFlags returns the flags that make gimbal write its runReports.
func (h *harness) reportFlags(name string) []string {
	// A gimbal.toml in the user's tree must not add passes to the benchmark.
	return []string{"--config", os.DevNull, "--report", h.path(name + ".report"), "--stats", h.path(name + ".stats")}
}

func (h *harness) takeReports(name string) (reports runReports, err error) {
	err = errors.Join(takeJSON(h.path(name+".report"), &reports.report), takeJSON(h.path(name+".stats"), &reports.stats))
	return reports, err
}

func takeJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return errors.Join(json.Unmarshal(text, into), os.Remove(path))
}

// underGimbal cleans a build and runs it with the given flags of `gimbal run`.
func (h *harness) underGimbal(ctx context.Context, b workload.Build, flags []string, env ...string) (usage, runReports, error) {
	b.Command = slices.Concat([]string{h.Gimbal, "run"}, h.reportFlags("run"), flags, []string{"--"}, b.Command)
	used, err := measure(ctx, b, slices.Concat(h.env, env))
	reports, unread := h.takeReports("run")
	reports.began = time.Now().Add(-used.Wall)
	used.EngineRSS, used.EngineCPU = int64(reports.stats.PeakRSS), reports.stats.CPU
	switch {
	case err != nil:
	case unread != nil:
		err = unread
	case reports.report.Units == 0 && !b.UpToDate:
		err = fmt.Errorf("%s compiled nothing that gimbal saw: if it was up to date, give --clean", b.Name)
	}
	return used, reports, err
}
