// Package app puts an engine together, and runs a build under it.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"go.uber.org/dig"
	"go.uber.org/fx"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// Options describes an engine.
type Options struct {
	Settings config.Settings
	Self     string // gimbal's executable
	Hops     bool   // time each hop of a request
	Census   bool   // count goroutines and descriptors, to find leaks, and list each injected fault
	// EveryUnit is for a caller whose passes must really run, so that neither a
	// compiler cache nor a record may stand in for a compile.
	EveryUnit bool
	NoAccount bool // count only the compiles that are seen, so that a benchmark can tell what the rest costs
	Snapshots bool // save what a pass fails on, for gimbal replay
	Resident  bool // the engine outlives builds, so it gives its warnings through the compilers
	Untraced  bool // the engine is only asked about its passes, and must not replace a run's trace
	Distcc    gcc.DistccRole
	// Processors is set if the engine has its process to itself.
	Processors *host.Processors
	// Played is set for an engine that is to be played a capture. It keeps no records, and has no whole-build steps.
	Played *capture.Header
	// Observer, if set, makes the passes that run just before and after each of the user's.
	Observer func(label string, after bool) host.Pass
}

// An Engine is a running actor tree that compilers can connect to.
type Engine struct {
	options   Options
	directory actors.Directory
	tree      *supervisor.Tree
	log       *actors.Log
	passes    *passSet
	units     actors.Units
	listener  actors.Listener
	tally     *report.Tally
	book      *account.Book
	policy    *attempt.Policy
	capture   *capture.Writer // nil without --capture
	tracer    *trace.Tracer

	findingPolicy *finding.Policy
	files         *finding.Files
	findings      []*finding.Finding // nil until they are judged

	stats    report.Stats
	warnings []string
	fixes    bool // the run has come far enough for --fix
	checks   bool // it runs a check, and no build
	unhooked bool // the build has used a compiler that no pass reached
	build    account.Build
	account  *account.Account // nil until the build is settled, and in a resident engine
}

// A Result is what an engine has to say at its end.
type Result struct {
	Report   report.Report
	Stats    report.Stats
	Warnings []string
	Notes    []string
	Findings *finding.List

	fixes bool
}

// Start checks the passes, starts their servers, and listens for compilers.
func Start(ctx context.Context, options Options) (*Engine, error) {
	if err := errors.Join(options.checkCapture(), options.adoptPlayed()); err != nil {
		return nil, err
	}
	e := &Engine{options: options}
	wiring := fx.New(
		fx.NopLogger,
		fx.Supply(options, options.Settings),
		fx.Provide(func() context.Context { return ctx }),
		parts(),
		// fx undoes nothing if a part cannot be made, so what release needs is taken out first.
		fx.Populate(&e.directory),
		fx.Populate(&e.tracer),
		fx.Populate(&e.tree, &e.log),
		fx.Populate(&e.capture),
		fx.Populate(&e.passes, &e.units, &e.listener, &e.tally, &e.book, &e.policy, &e.findingPolicy, &e.files),
	)
	if err := wiring.Err(); err != nil {
		e.capture.Discard()
		_, _ = e.tracer.Stop(false)
		return nil, errors.Join(dig.RootCause(err), e.release())
	}
	e.stats.Goroutines.Start, e.stats.Descriptors.Start = countResources()
	return e, nil
}

// release stops every actor, waits until the servers' processes are gone, and removes the directory.
func (e *Engine) release() (err error) {
	if e.tree != nil {
		err = errors.Join(e.tree.Stop(supervisor.Log), e.tree.Err())
	}
	return errors.Join(err, os.RemoveAll(string(e.directory)))
}

// Socket is where compilers connect.
func (e *Engine) Socket() string { return e.listener.Path }

// Tally holds the sums of the run so far.
func (e *Engine) Tally() *report.Tally { return e.tally }

// Stop ends the engine, and leaves no process or file of its own behind.
func (e *Engine) Stop() (Result, error) {
	if e.options.Census {
		e.stats.Goroutines.End, e.stats.Descriptors.End = e.countWhenIdle()
	}
	e.settle()
	err := e.release()

	e.judged()
	result := Result{Report: e.tally.Report(), Stats: e.stats, fixes: e.fixes, Warnings: append(e.tally.Warnings(e.expectsUnits()), e.warnings...)}
	e.addAccount(&result)
	e.addEvidence(&result)
	lost, unwritten := e.tracer.Stop(true)
	if err = errors.Join(err, unwritten, e.closeCapture(&result)); lost != nil {
		result.Warnings = append(result.Warnings, lost.Error())
	}
	if logErr := e.log.Err(); logErr != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the log is incomplete: %v", logErr))
	}
	stats := &result.Stats
	stats.Faults, stats.Hops, stats.PeakRSS = e.policy.Faults.Scores(), e.policy.Hops.Times(), peakRSS()
	stats.Hits, stats.CPU = e.policy.Faults.TakeRecords(), host.CPUTime()
	stats.ColdStart, stats.FailedUnits = e.units.Servers.Starts.ColdStart(), result.Report.FailedUnits
	for _, score := range stats.Faults {
		result.Report.Faults += score.Injected
		result.Report.Seed = &e.options.Settings.Seed
	}
	return result, err
}
