package ledger

// What the user is told of a pass that has met --max-findings or --server-memory.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport"
)

// admit counts a step's findings, and reports whether the unit still has room for them.
func (l *Ledger) admit(step *plan.Step, findings []*wire.Finding) bool {
	count := &l.found[step.Index]
	for _, finding := range findings {
		count.Add(finding.Message, finding.Details)
	}
	return !count.Exceeds(l.Settings.MaxFindings)
}

// refuseFloods fails each step that has found too much. It drops all of the step's
// findings, since which of them came within the limit may depend on timing.
func (l *Ledger) refuseFloods() {
	for _, step := range l.Plan.Steps {
		err := l.found[step.Index].Check(l.Settings.MaxFindings)
		if err == nil {
			continue
		}
		l.remarks = slices.DeleteFunc(l.remarks, func(r remark) bool { return r.finding != nil && int(r.step) == step.Index })
		pass := &l.sums.Passes[step.Index]
		pass.Functions, pass.Skipped = 0, pass.Skipped+pass.Functions
		level, text := l.fail(step, "on the unit '"+string(l.unit.Hello.Source)+"'", err)
		l.remarkOnUnit(step, level, text)
	}
}

// How Go, C, C++, Rust, Python, the JVM and the sanitizers say that they got no memory, if only for a thread's stack.
const outOfMemory = `(?i)out of memory|cannot allocate memory|failed to (allocate|mmap)|bad_alloc|memory allocation|MemoryError|insufficient memory|pthread_create failed|` + transport.NearMemoryLimit

// WithMemoryLimit names --server-memory in a failure that it may have caused. The
// kernel only refuses the memory, so what the server has said is all there is to go by.
func WithMemoryLimit(cause error, limit uint64) error {
	text := strings.TrimSpace(cause.Error())
	if matches, _ := regexp.MatchString(outOfMemory, text); !matches || limit == 0 {
		return cause
	}
	return fmt.Errorf("%s\ngimbal: a server that gimbal starts may take %s of memory; --server-memory changes that", text, humanize.IBytes(limit))
}
