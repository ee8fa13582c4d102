// Package lintcalls has a pass that reports calls which are wrong whenever they run.
package lintcalls

import (
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Pass is lint-calls.
var Pass = &pass.Pass{
	Name: "lint-calls",
	Doc: `report calls with wrong types or bad buffers

It finds a wrong number or type of arguments, result type or calling convention;
one object written through two restrict parameters; an overlapping memcpy; and
buffers that are null or too small. What it cannot prove, it does not report.`,
	RunUnit: func(c *pass.Context, m *ir.Module) error {
		u := newUnit(m)
		for _, fn := range m.Funcs() {
			u.flowOf(fn)
		}
		// Callees first, so that what has been learnt of them serves their callers.
		for _, f := range u.finished {
			for _, i := range f.instrs() {
				callee := f.callee(i)
				if callee == nil {
					continue
				}
				s := site{c.In(f.fn), u, i, callee, f.args(i)}
				// With the wrong signature, the arguments are not what the callee sees.
				if s.checkSignature() {
					s.checkBuffers()
				}
			}
		}
		return nil
	},
}

// A site is a call whose target is known.
type site struct {
	c *pass.Context
	*unit
	call   *ir.Instr
	callee *ir.Global
	args   []fact
}

func (s site) name() string { return strings.TrimPrefix(s.callee.Name(), "__builtin_") }

func (s site) warnf(format string, args ...any) {
	s.c.Warnf(s.call, "call to %s: "+format, append([]any{s.name()}, args...)...)
}
