package runner

// Nothing that a pass sends reaches GCC without passing the checks in this file.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/transport"
)

// checkPatch returns the patch encoded, or nil if it changes nothing.
func checkPatch(unit *work.Unit, step *plan.Step, task *work.Task, reply *wire.Reply) ([]byte, []*ir.Func, error) {
	encoded, err := reply.EncodedPatch(task.Position.WholeUnit)
	if encoded == nil {
		return nil, nil, err
	}
	if !step.Info.Rewrites {
		return nil, nil, errors.New("it returned a patch, but does not declare that it rewrites")
	}
	for _, change := range reply.ModulePatch.GetChanges() {
		if task.Filters(change.Function) {
			return nil, nil, transport.Permanent(fmt.Errorf("it changes '%s', which in= or not-in= leaves out; see Func.IsExcluded",
				task.Members()[change.Function-1].Name))
		}
	}
	tables, err := unit.IR(task.Tables)
	if err != nil {
		return nil, nil, transport.Permanent(err)
	}
	patched, err := host.Funcs(tables, task.Snapshot.Body, encoded)
	if err != nil {
		return nil, nil, fmt.Errorf("invalid patch: %w", err)
	}
	return encoded, patched, nil
}

// changed says which of the task's members its patch is for.
func changed(task *work.Task, reply *wire.Reply) []uint32 {
	if task.Patch != nil && !task.Position.WholeUnit {
		return []uint32{1}
	}
	return reply.ModulePatch.Touched(task.Size())
}

type anyFinding interface {
	GetSeverity() wire.Finding_Severity
	GetMessage() string
	GetDetails() *wire.Details
}

// checkEach also refuses at once a count that the ledger would at the unit's end, so that it is not kept until then.
func checkEach[F anyFinding](step *plan.Step, findings []F, limit int) error {
	var count work.FindingCount
	for _, finding := range findings {
		count.Add(finding.GetMessage(), finding.GetDetails())
	}
	if err := count.Check(limit); err != nil {
		return transport.Permanent(err)
	}
	for _, finding := range findings {
		if _, known := wire.Finding_Severity_name[int32(finding.GetSeverity())]; !known {
			return fmt.Errorf("invalid finding: there is no severity %d", finding.GetSeverity())
		}
		if err := host.CheckDetails(step.Info, finding.GetDetails()); err != nil {
			return fmt.Errorf("invalid finding: %w", err)
		}
	}
	return nil
}

func checkFindings(unit *work.Unit, step *plan.Step, task *work.Task, findings []*wire.Finding, limit int) error {
	if err := checkEach(step, findings, limit); err != nil {
		return err
	}
	if !slices.ContainsFunc(findings, func(f *wire.Finding) bool { return f.Stmt != 0 || f.Function != 0 }) {
		return nil
	}
	tables, err := unit.IR(task.Tables)
	if err != nil {
		return transport.Permanent(err)
	}
	if _, err := host.LocateAll(tables, task.Snapshot.Body, findings); err != nil {
		return fmt.Errorf("invalid finding: %w", err)
	}
	return nil
}

// withoutFiltered drops the findings of a unit pass on the functions that its filter leaves out.
func withoutFiltered(task *work.Task, findings []*wire.Finding) []*wire.Finding {
	return slices.DeleteFunc(findings, func(finding *wire.Finding) bool {
		return task.Filters(finding.Function)
	})
}

func checkQuery(step *plan.Step, task *work.Task, query *wire.Query) error {
	if !step.Info.Asks {
		return errors.New("it sent a query, but does not declare that it asks")
	}
	outlines, err := task.Outlines()
	if err != nil {
		return err
	}
	for _, q := range query.Questions {
		function, exists := outlines[q.Function]
		if !exists {
			return fmt.Errorf("invalid query: there is no function number %d", q.Function)
		}
		_, known := wire.Question_Kind_name[int32(q.Kind)]
		aliasing := q.Kind == wire.Question_MAY_ALIAS
		switch {
		case !known:
			return fmt.Errorf("invalid query: there is no kind of question %d", q.Kind)
		case q.Kind == wire.Question_PASSING, q.Kind == wire.Question_LIVES:
		case q.Kind == wire.Question_MANGLED_NAME:
			if q.A == 0 || q.A > function.Types {
				return fmt.Errorf("invalid query: there is no type number %d", q.A)
			}
		case aliasing && !function.IsPlace(q.A):
			return fmt.Errorf("invalid query: value %d is not a place in memory", q.A)
		case !aliasing && (q.A == 0 || int(q.A) > function.Stmts):
			return fmt.Errorf("invalid query: there is no statement %d", q.A)
		case !function.IsPlace(q.B):
			return fmt.Errorf("invalid query: value %d is not a place in memory", q.B)
		}
	}
	return nil
}

func checkGathered(step *plan.Step, reply *wire.GatherReply, maxFindings int) error {
	if reply.Error != "" {
		return transport.Permanent(errors.New(reply.Error))
	}
	if err := checkEach(step, reply.Findings, maxFindings); err != nil {
		return err
	}
	written := map[string]bool{}
	for _, output := range reply.Outputs {
		if !slices.ContainsFunc(step.Info.Options, func(option *wire.OptionInfo) bool {
			return option.Name == output.Option && option.Type == wire.OptionInfo_OUTPUT
		}) {
			return fmt.Errorf("invalid output: %q is not one of its options of type OUTPUT", output.Option)
		}
		if written[output.Option] {
			return fmt.Errorf("invalid output: there are two for the option %s", output.Option)
		}
		written[output.Option] = true
	}
	return nil
}
