// Package app puts an engine together, and runs a build under it.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass, pass/passtest and passes.
package app

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"go.uber.org/fx"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

// Options describes an engine.
type Options struct {
	Settings config.Settings
	Self     string // gimbal's executable
	Hops     bool   // time each hop of a request
	Census   bool   // count goroutines and descriptors, to find leaks
	// EveryUnit is for a caller that needs to see units whose objects a compiler
	// cache already has.
	EveryUnit bool
	Snapshots bool // save what a pass fails on, for gimbal replay
	Resident  bool // the engine outlives builds
	Distcc    gcc.DistccRole
	// Observer, if set, makes the passes that run just before and after each of the user's.
	Observer func(label string, after bool) host.Pass
}

// An Engine is a running actor tree that compilers can connect to.
type Engine struct {
	options   Options
	wiring    *fx.App
	directory directory
	crew      *actors.Crew
	log       *actors.Log
	passes    *passSet
	door      *door
	fatal     *fatal
	stats     report.Stats
	warnings  []string
	unhooked  bool // the build has used a compiler that no pass reached
	ballast   []byte

	buildFailed bool // so it may have left units out
}

// A Result is what an engine has to say at its end.
type Result struct {
	Report   report.Report
	Stats    report.Stats
	Warnings []string
	Sarif    any // the log, if one was asked for
}

// Start checks the passes, starts their servers, and listens for compilers.
func Start(ctx context.Context, options Options) (*Engine, error) {
	e := &Engine{options: options, ballast: host.Ballast()}
	e.wiring = fx.New(
		fx.NopLogger,
		fx.Supply(options),
		fx.Provide(newDirectory, newLog, newFatal, newTree, newCrew, newPassSet, newDoor),
		fx.Populate(&e.directory, &e.log, &e.fatal, &e.crew, &e.passes, &e.door),
	)
	if err := e.wiring.Err(); err != nil {
		return nil, err
	}
	// fx skips the cleaning up if its context has ended, so ctx only reaches the
	// one step that waits.
	e.passes.loading = ctx
	if err := e.wiring.Start(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	e.stats.Goroutines.Start, e.stats.Descriptors.Start = census()
	return e, nil
}

// Socket is where compilers connect.
func (e *Engine) Socket() string { return e.door.path }

// Tally holds the sums of the run so far.
func (e *Engine) Tally() *report.Tally { return e.crew.Tally }

// Stop ends the engine, and leaves no process or file of its own behind.
func (e *Engine) Stop() (Result, error) {
	if e.options.Census {
		e.stats.Goroutines.End, e.stats.Descriptors.End = e.quietCensus()
	}
	err := errors.Join(e.wiring.Stop(context.Background()), e.fatal.get())

	result := Result{Report: e.crew.Tally.Report(), Stats: e.stats, Warnings: append(e.warnings, e.crew.Tally.Warnings(e.buildFailed)...)}
	e.addEvidence(&result)
	result.Warnings = append(result.Warnings, e.crew.PinWarnings()...)
	if logErr := e.log.Err(); logErr != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the log is incomplete: %v", logErr))
	}
	stats := &result.Stats
	stats.Faults, stats.Hops, stats.PeakRSS = e.crew.Faults.Scores(), e.crew.Hops.Times(), peakRSS()
	stats.CPU = cpuTime()
	stats.ColdStart, stats.FailedUnits = e.crew.Tally.ColdStart(), result.Report.FailedUnits
	for _, score := range stats.Faults {
		result.Report.Faults += score.Injected
		result.Report.Seed = &e.options.Settings.Seed
	}
	return result, err
}

// fatal holds the reason why the engine has given up, if it has.
type fatal struct {
	once sync.Once
	done chan struct{}
	err  error
}

func newFatal() *fatal { return &fatal{done: make(chan struct{})} }

func (f *fatal) set(err error) {
	f.once.Do(func() {
		f.err = err
		close(f.done)
	})
}

func (f *fatal) get() error {
	select {
	case <-f.done:
		return f.err
	default:
		return nil
	}
}
