package app

// The account of a build: which units its results are over.

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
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
	build := e.build
	build.Root, _ = filepath.Abs(build.Root)
	if root, err := cache.Root.Path(); err == nil {
		build.Cache = facts.Resolve(root)
	}
	if e.accounts() {
		build.Trees, build.Prebuilt = e.options.Settings.Trees, e.options.Settings.Prebuilt
	}
	e.account = e.book.Settle(build)
	e.tally.Recount(e.account.Sums())
	e.warnings = append(e.warnings, e.account.Warnings...)
}

// expectsUnits reports whether it would need a warning of its own that no pass has run.
func (e *Engine) expectsUnits() bool {
	return !e.build.Failed && (e.account == nil || !e.account.OnlyProbes() && len(e.account.Warnings) == 0)
}

// A run that reuses thousands of findings prints this many.
const reusedShown = 100

// printReused prints the findings that no compiler has printed in this run.
func (e *Engine) printReused(stderr io.Writer) {
	here, _ := os.Getwd()
	findings := sarif.Distinct(e.account.Unprinted)
	for _, finding := range findings[:min(len(findings), reusedShown)] {
		finding.Pos.File = strings.TrimPrefix(finding.Pos.File, here+"/")
		_, _ = fmt.Fprintln(stderr, findingLine(finding))
	}
	if more := len(findings) - reusedShown; more > 0 {
		_, _ = fmt.Fprintf(stderr, "gimbal: reused units have %s; --sarif lists all\n", report.Plural(more, "more finding"))
	}
}

// findingLine words a finding as GCC would. The pass's name ends the first line of the message.
func findingLine(f sarif.Finding) string {
	place := "gimbal"
	if f.Pos.File != "" {
		place = strings.TrimSuffix(f.Pos.String(), ":0")
	}
	first, _, _ := strings.Cut(f.Message, "\n")
	return fmt.Sprintf("%s: %s: %s [%s]%s", place, strings.ToLower(f.Severity.String()), first, f.Pass, f.Message[len(first):])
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
