package app

// What becomes of the findings once the build is over.

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func newFiles(root actors.Root) *finding.Files {
	return &finding.Files{Root: string(root), Since: time.Now()}
}

func newFindingPolicy(options Options, passes *passSet, files *finding.Files) (policy *finding.Policy, err error) {
	settings := options.Settings
	policy = &finding.Policy{Severities: settings.Severities}
	if settings.Baseline != "" {
		if policy.Baseline, err = sarif.ReadBaseline(settings.Baseline, files); err != nil {
			return nil, fmt.Errorf("cannot use the baseline: %w", err)
		}
	}
	// Under gimbal serve the policy decides what compilers print and whether they fail, so ccache must tell policies apart.
	if options.Resident && policy.IsSet() {
		_, _ = fmt.Fprintln(passes.digest, policy.Key())
	}
	if len(passes.plan.Steps) == 0 {
		return policy, nil
	}
	return policy, policy.Check(passes.infos())
}

func (p *passSet) infos() (infos []*wire.PassInfo) {
	for _, step := range p.plan.Steps {
		infos = append(infos, step.Info)
	}
	return infos
}

// judged returns all of the run's findings. No more may come after the first call.
func (e *Engine) judged() []*finding.Finding {
	if e.findings == nil {
		e.findings = append([]*finding.Finding{}, e.tally.Judge(e.findingPolicy, e.account != nil)...)
	}
	return e.findings
}

// A run that reuses thousands of findings prints this many.
const reusedShown = 100

// conclude takes the findings of the whole-build steps, prints all that no compiler has, and applies
// the fixes. It reports whether that fails the run.
func (e *Engine) conclude(ctx context.Context, gathered []*finding.Finding, stderr io.Writer) (fails bool) {
	// A step's notes may explain the warning before them, so its findings keep their order.
	order := map[finding.Key]int{}
	for _, f := range gathered {
		// Nothing tells here which files are system headers.
		if e.files.Inspect(f, func(file string) bool { return !filepath.IsAbs(e.files.Name(f.Dir, file)) }); order[f.Key()] == 0 {
			order[f.Key()] = len(order) + 1
		}
	}
	e.tally.Found(gathered)
	var ofUnits []*finding.Finding
	ofSteps := make([]*finding.Finding, len(order))
	for _, f := range e.judged() {
		switch key := f.Key(); {
		case !f.IsShown():
		case e.account.Printed[key]: // where it has failed a compile, the build decides the status
			fails = fails || f.Fails() && f.Earlier
		case order[key] > 0:
			ofSteps[order[key]-1] = f
		default:
			ofUnits = append(ofUnits, f)
		}
	}
	reused, shown := 0, reusedShown
	if e.checks { // findings are all that it is run for
		shown = math.MaxInt
	}
	for _, f := range slices.Concat(ofUnits, slices.DeleteFunc(ofSteps, func(f *finding.Finding) bool { return f == nil })) {
		fails = fails || f.Fails()
		if f.Reused && !f.Fails() {
			reused++
		}
		if !f.Reused || f.Fails() || reused <= shown {
			e.files.Print(stderr, f)
		}
	}
	if more := reused - shown; more > 0 {
		_, _ = fmt.Fprintf(stderr, "gimbal: reused units have %s; --sarif lists all\n", report.Plural(more, "more finding"))
	}
	e.fixes = e.options.Settings.Fix && ctx.Err() == nil
	return fails
}

// Fix applies the fixes, if the run was asked to and was not interrupted. It comes after the
// files of findings are written, since those quote the source as it was compiled.
func (r *Result) Fix(stderr io.Writer) error {
	if !r.fixes {
		return nil
	}
	fixed, err := finding.ApplyFixes(r.Findings.Files.Root, r.Findings.Findings)
	if len(fixed.Left) > 0 {
		_, _ = fmt.Fprintf(stderr, "gimbal: warning: --fix has left %s:%s\n", report.Plural(len(fixed.Left), "finding"), report.List(fixed.Left))
	}
	_, _ = fmt.Fprintf(stderr, "gimbal: fixed %s, in %s%s\n", report.Plural(fixed.Applied, "finding"), report.Plural(len(fixed.Files), "file"), report.List(fixed.Files))
	return err
}
