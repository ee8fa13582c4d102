package app

// The account of a build: which units its results are over.

import (
	"path/filepath"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// accounts reports whether the results are to cover more than the compiles that the engine sees.
func (e *Engine) accounts() bool {
	return !e.options.Resident && !e.options.EveryUnit && !e.options.NoAccount && len(e.passes.plan.Steps) > 0
}

// whyNoRecords is empty if results can be kept for later runs.
func (e *Engine) whyNoRecords() string {
	if e.passes.digestIncomplete {
		return "a pass is a script that gives no digest of its code, so the results of earlier runs cannot be used"
	}
	if _, err := record.Open(""); err != nil {
		return "gimbal cannot keep records: " + err.Error()
	}
	return ""
}

// settle finds the build's units, once, and has the tally count those.
func (e *Engine) settle() {
	if e.account != nil || e.options.Resident || e.options.Played != nil {
		return
	}
	defer e.options.Processors.Work()()
	build := e.build
	build.Root, _ = filepath.Abs(build.Root)
	if root, err := cache.Root.Path(); err == nil {
		build.Cache = facts.Resolve(root)
	}
	if e.accounts() {
		build.Trees, build.Prebuilt = e.options.Settings.Trees, e.options.Settings.Prebuilt
	}
	e.account = e.book.Settle(build)
	e.tally.Recount(e.account.Sums(e.files, e.findingPolicy))
	e.warnings = append(e.warnings, e.account.Warnings...)
}

// expectsUnits reports whether it would need a warning of its own that no pass has run.
func (e *Engine) expectsUnits() bool {
	return !e.build.Failed && (e.account == nil || !e.account.OnlyProbes() && len(e.account.Warnings) == 0)
}

func (e *Engine) addAccount(result *Result) {
	if e.account == nil {
		return
	}
	result.Report.Account, result.Notes = &e.account.Account, e.account.Notes
	if e.account.OnlyProbes() {
		result.Notes = append(result.Notes, "the command has compiled only probes, and there is no object under --tree")
	}
	// For a pass that only finds things, it is as much a part of the summary as the number of units.
	if e.account.Partial && e.accounts() && !e.build.Delegated && (!e.options.Settings.Quiet || e.passes.sumsUp()) {
		result.Notes = append(result.Notes, "the results cover only what this run compiled or linked; with --tree DIR they cover all that is built there")
	}
}
