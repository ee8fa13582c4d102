package pass

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Context takes what a pass has to say about one function or unit. All of it
// counts exactly once, however often that is tried.
type Context struct {
	*attempt
	fn *ir.Func // in a unit pass, the one that In was given
}

// An attempt is one run of a pass.
type attempt struct {
	fromRuntime map[string]bool // the names that Editor.Runtime was given
	ctx         context.Context
	pass        *Pass
	call        host.Call
	reply       *wire.Reply
	counters    map[string]*wire.Counter
	memo        host.Memo // for a call that brings none
	standsFor   *attempt  // set if this one only swallows what is said of an excluded function
}

// An Editor is a [Context] that can also change the function.
type Editor struct {
	*Context
	*ir.Editor
}

// Done returns a channel that is closed once nobody waits for the result.
func (c *Context) Done() <-chan struct{} { return c.ctx.Done() }

// TraceContext holds the OpenTelemetry span of this run of the pass, so that the pass
// can add attributes, or spans of its own. docs/tracing.md has an example.
func (c *Context) TraceContext() context.Context { return c.ctx }

// Warnf has GCC print a warning at an instruction, or at the function if that is
// nil or new. -Werror makes it an error. [Context.Report] can say more.
func (c *Context) Warnf(at *ir.Instr, format string, args ...any) {
	c.report(wire.Finding_WARNING, at, fmt.Sprintf(format, args...), nil)
}

// Errorf is like Warnf, but fails the compilation.
func (c *Context) Errorf(at *ir.Instr, format string, args ...any) {
	c.report(wire.Finding_ERROR, at, fmt.Sprintf(format, args...), nil)
}

// Notef is like Warnf, but only informs.
func (c *Context) Notef(at *ir.Instr, format string, args ...any) {
	c.report(wire.Finding_NOTE, at, fmt.Sprintf(format, args...), nil)
}

func (c *Context) report(severity wire.Finding_Severity, at *ir.Instr, message string, details *wire.Details) {
	finding := &wire.Finding{Severity: severity, Message: validText(message), Details: details}
	fn := c.fn
	if at != nil && at.Block() != nil {
		fn = at.Block().Func()
	}
	if c.ignores(fn) {
		return
	}
	finding.Function = subject(fn)
	if at != nil && (finding.Function != 0 || !c.pass.takesUnit()) {
		finding.Stmt = uint32(at.ID())
	}
	reply := c.kept().reply
	reply.Findings = append(reply.Findings, finding)
}

// Count adds n to a sum over the whole build, which gimbal prints at the end and puts in its report.
func (c *Context) Count(name string, n int) {
	counter := c.counters[name]
	if counter == nil {
		if c.counters == nil {
			c.counters = map[string]*wire.Counter{}
		}
		counter = &wire.Counter{Name: validText(name)}
		c.counters[name] = counter
		c.reply.Counters = append(c.reply.Counters, counter)
	}
	counter.Add += int64(n)
}

// Runtime is [ir.Editor.Extern] for something that [Pass.Runtime] defines. It has
// that source compiled into the unit. The pass fails unless the source defines name
// as weak, with a type that is passed or stored as t is. A thread-local one needs [ir.Editor.Mark].
func (e *Editor) Runtime(name string, t *ir.Type) *ir.Value {
	if e.pass.Runtime == "" {
		panic("pass " + e.pass.Name + " has no Runtime to define " + name)
	}
	if e.fromRuntime == nil {
		e.fromRuntime = map[string]bool{}
	}
	e.fromRuntime[name] = true
	return e.Extern(name, t)
}

// noteRuntime tells the engine what a patch needs of the runtime.
func (a *attempt) noteRuntime() {
	a.reply.NeedsRuntime, a.reply.RuntimeSymbols = len(a.fromRuntime) > 0, slices.Sorted(maps.Keys(a.fromRuntime))
}
