package actors

import (
	"fmt"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// A Residence is what differs in an engine that outlives builds. It has not
// given its compilers their flags, and has no end of the build to warn at.
type Residence struct {
	Digest string // that every compiler must bring, if any

	linked atomic.Bool // an LTO link has come in
}

func (r *Residence) check(hello *link.Hello) error {
	if r == nil {
		return nil
	}
	if r.Digest != "" && hello.Digest != r.Digest {
		return fmt.Errorf("gimbal: this compiler's flags are for other passes, or another gimbal, than the engine runs (digest %q, not %q): "+
			"get the flags again from 'gimbal flags', or restart 'gimbal serve'", hello.Digest, r.Digest)
	}
	if hello.Role == link.Hello_LTO_LINK {
		r.linked.Store(true)
	}
	return nil
}

// warn has the compiler say which passes wait for a link that may never come.
func (r *Residence) warn(verdict *link.Verdict, finish *link.Finish, positions []*plan.Position) {
	if r == nil {
		return
	}
	for _, deferred := range finish.Deferred {
		if at := positions[deferred]; !r.linked.Load() {
			noticef(verdict, "gimbal: %s has not run yet: with -flto, %s comes at link time, so the link needs gimbal's flags too", at.Names(), at.Label)
		}
	}
}

// warnOfMissed has the compiler say which passes have not run on its unit.
func warnOfMissed(verdict *link.Verdict, finish *link.Finish, positions []*plan.Position) {
	for _, missed := range finish.Missed {
		at := positions[missed.Position]
		noticef(verdict, "gimbal: %s did not run on %s, such as '%s': GCC compiled them without reaching %s",
			at.Names(), report.Plural(int(missed.Functions), "function"), missed.Example, at.Label)
	}
}

func noticef(verdict *link.Verdict, format string, args ...any) {
	verdict.Diagnostics = append(verdict.Diagnostics, &link.Diagnostic{Severity: link.Diagnostic_NOTICE, Text: fmt.Sprintf(format, args...)})
}
