package app

// The whole-build steps of passes.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/ledger"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/outfile"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Gather finds the units of a build that has ended with the status given, runs the
// passes' whole-build steps on them, and returns the run's status. Findings and errors go to stderr.
func (e *Engine) Gather(ctx context.Context, status int, stderr io.Writer) int {
	if e.settle(); e.account == nil {
		return status
	}
	var gathered []*finding.Finding
	failed := e.account.Fails || e.options.Settings.Strict && (e.unhooked || len(e.account.Warnings) > 0)
	for _, step := range e.passes.plan.Steps {
		if step.Info.Gathers {
			g := gathering{Engine: e, step: step, stderr: stderr, outcome: report.WholeBuild{Files: []string{}}}
			g.run(ctx, status)
			e.tally.Gathered(step.Index, g.outcome, g.retries, g.counters)
			gathered = append(gathered, g.findings...)
			failed = failed || g.failsRun
		}
	}
	if e.conclude(ctx, gathered, stderr) || failed {
		return cmp.Or(status, 1)
	}
	return status
}

// A gathering is one pass's whole-build step.
type gathering struct {
	*Engine
	step   *plan.Step
	stderr io.Writer

	outcome  report.WholeBuild
	retries  int
	counters []*wire.Counter
	findings []*finding.Finding
	failsRun bool
}

func (g *gathering) warnf(format string, args ...any) {
	g.warnings = append(g.warnings, fmt.Sprintf(format, args...))
}

func (g *gathering) run(ctx context.Context, status int) {
	name := g.step.Info.Name
	gaps := g.gaps(status)
	err := ctx.Err()
	if !g.account.Empty() && err == nil {
		err = g.call(ctx, len(gaps) > 0)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		g.outcome.Result, g.failsRun = report.NotRun, true
		g.warnf("%s has no result for the whole build, since the run was interrupted", name)
	case g.account.OnlyProbes():
		g.outcome.Result = report.NotRun
	case g.account.Empty(): // the last run's files are worth more than empty ones
		g.outcome.Result = report.NotRun
		g.warnf("%s has no result for the whole build, since no unit was compiled", name)
	case err != nil:
		g.fail(err)
	case len(gaps) > 0:
		g.outcome.Result = report.Incomplete
		g.warnf("the result of %s for the whole build is incomplete: %s", name, strings.Join(gaps, "; "))
	default:
		g.outcome.Result = report.Complete
	}
}

// gaps lists the reasons to think that facts are missing.
func (g *gathering) gaps(status int) (reasons []string) {
	note := func(holds bool, reason string) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	failed, unseen := g.account.Count(report.Failed), g.account.Count(report.Unseen)
	sums := g.tally.Report().Passes[g.step.Index]
	if g.options.Settings.Narrow.Active() && g.step.Info.Rewrites { // what in= leaves out is no part of the build for this pass
		sums.Skipped += sums.Excluded
	}
	note(status != 0, "the build failed")
	note(failed > 0, report.Plural(failed, "unit")+" did not compile")
	note(unseen > 0, "it has not seen "+report.Plural(unseen, "unit"))
	note(sums.Skipped > 0, "it did not run on "+report.Plural(sums.Skipped, "function"))
	note(g.account.Owes(g.step), "no LTO link has run it")
	note(g.account.Unreadable, "some files could not be read")
	note(g.unhooked, "a compiler may not have been hooked")
	return reasons
}

func (g *gathering) call(ctx context.Context, incomplete bool) error {
	units, programs, err := g.account.Facts(g.step)
	if err != nil {
		return err
	}
	for _, unit := range units {
		g.outcome.Facts += len(unit.Facts)
	}
	step := &work.Gather{Step: g.step, Request: &wire.GatherRequest{
		Pass: g.step.Info.Name, Options: g.step.Options, Units: units, Programs: programs,
		Directory: []byte(g.files.Root), Incomplete: incomplete,
	}}
	err = g.units.Handlers.Gather(ctx, step)
	if g.retries = step.Retries; err != nil {
		return err
	}
	reply := step.Reply
	g.counters = reply.Counters
	for _, f := range reply.Findings {
		found := &finding.Finding{
			Pass: g.step.Info.Name, Step: int32(g.step.Index), Severity: f.Severity, Message: f.Message, Details: f.Details, Function: f.Function, Dir: g.files.Root,
		}
		found.Place(host.RangeOf(host.PlaceOf(f)))
		g.findings = append(g.findings, found)
	}
	for _, output := range reply.Outputs {
		err = errors.Join(err, g.write(g.step.Options[output.Option], output.Contents))
	}
	return err
}

func (g *gathering) write(path string, contents []byte) error {
	if path == "" {
		return nil
	}
	if err := outfile.Write(path, contents); err != nil {
		g.failsRun = true // not the pass's fault, so not for --on-failure to excuse
		return fmt.Errorf("cannot write %w", err)
	}
	g.outcome.Files = append(g.outcome.Files, path)
	return nil
}

func (g *gathering) fail(cause error) {
	g.outcome.Result = report.Failed
	skipped := g.options.Settings.OnFailure == config.Skip && !g.failsRun
	text := ledger.Failure(g.step, "on the whole build"+ledger.Times(g.retries), skipped, ledger.WithMemoryLimit(cause, g.options.Settings.ServerMemory))
	if skipped {
		g.warnf("%s", text)
		return
	}
	g.failsRun = true
	_, _ = fmt.Fprintln(g.stderr, "gimbal: error:", text)
}
