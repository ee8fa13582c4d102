package app

// The parts of an engine. fx makes each from those that it names as parameters,
// and an actor starts when it is made. The tree stops them all, in reverse.

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"go.uber.org/fx"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/ledger"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/pin/session"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

func parts() fx.Option {
	return fx.Options(
		fx.Supply(&report.ServerStarts{}),
		fx.Provide(
			newDirectory, findRoot, newTracer, startTree, actors.NewPorts, actors.NewWatchdog,
			loadPasses, // starts the server actors, since the plan depends on what their passes declare
			func(p *passSet) (*plan.Plan, []*session.Pass) { return &p.plan, p.pins },
			report.NewTally, account.NewBook, newHops, newPolicy, newWorkerConfig, newLedgerConfig, newCapture, newFiles, newFindingPolicy,
			newCapacity, actors.NewHandlers, actors.NewTurns, actors.NewRecords, actors.NewListener,
		))
}

// A socket's whole path must fit in 107 bytes.
const longestTempDir = 70

func newDirectory() (actors.Directory, error) {
	parent := os.TempDir()
	if len(parent) > longestTempDir || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	path := filepath.Join(parent, "gimbal-"+rand.Text()[:10])
	return actors.Directory(path), os.Mkdir(path, 0o700)
}

func findRoot() actors.Root {
	here, _ := os.Getwd() // if it is gone, sources keep the names that their compilers have
	return actors.Root(facts.Resolve(here))
}

func newTracer(ctx context.Context, options Options) (*trace.Tracer, error) {
	if options.Untraced {
		return nil, nil
	}
	return trace.Start(ctx, options.Settings.Trace)
}

func startTree(settings config.Settings, private actors.Directory, tracer *trace.Tracer) (*supervisor.Tree, *actors.Log, *slog.Logger, error) {
	path := settings.Log
	if path == "" {
		var err error
		if path, err = cache.Log.Writable(); err != nil {
			path = filepath.Join(string(private), string(cache.Log)) // hooking the build explains what is wrong
		}
	}
	// Rotation would rename a directory or a device.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, nil, fmt.Errorf("the log must be a regular file, and %s is not", path)
	}
	return actors.StartTree(path, tracer)
}

func newHops(options Options) *report.Hops {
	if !options.Hops {
		return nil
	}
	return report.NewHops()
}

func newPolicy(options Options, log *slog.Logger, hops *report.Hops, tracer *trace.Tracer) *attempt.Policy {
	settings := options.Settings
	return &attempt.Policy{
		Retries: settings.Retries, Faults: fault.NewInjector(settings.Faults, settings.Seed, options.Census), Log: log, Hops: hops,
		Tracer: tracer, Recoveries: tracer.Track(trace.Faults, "recoveries"),
	}
}

func newWorkerConfig(options Options, passes *passSet, policy *attempt.Policy, watchdog actors.Watchdog) *runner.Config {
	settings := options.Settings
	if len(passes.pins) > 0 { // their sessions do not say when they work
		options.Processors.UseAll()
	}
	return &runner.Config{
		Policy: policy, Runners: passes.runners, Controls: passes.controls, Runtimes: &runner.Runtimes{}, MaxFindings: settings.MaxFindings,
		Watchdog: watchdog, Timeout: settings.Timeout, SkipFailures: settings.OnFailure == config.Skip, Processors: options.Processors,
	}
}

func newLedgerConfig(options Options, passes *passSet, policy *finding.Policy, tally *report.Tally, book *account.Book, records actors.Records) *ledger.Config {
	ledgers := &ledger.Config{Plan: &passes.plan, Settings: options.Settings, Policy: policy, Tally: tally, Resident: options.Resident}
	if !options.Resident && options.Played == nil {
		ledgers.Book, ledgers.Keep = book, records.Keep
	}
	if options.Snapshots && options.Played == nil {
		ledgers.SaveFailure = passes.saveFailure
	}
	return ledgers
}
