package pass

import (
	"cmp"
	"context"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A UnitEditor is a [Context] that can also change a whole unit.
type UnitEditor struct {
	*Context
	*ir.ModuleEditor
}

// In returns the editor for one function of the unit.
func (e *UnitEditor) In(fn *ir.Func) *Editor { return &Editor{e.Context.In(fn), e.Edit(fn)} }

// In returns, in a unit pass, a context whose questions, and whose findings
// without an instruction, are about one function. Under RunUnit, if that is excluded,
// the counts and facts that the context is given are dropped; see [ir.Func.IsExcluded].
func (c *Context) In(fn *ir.Func) *Context {
	a := c.kept()
	if a.ignores(fn) {
		a = &attempt{ctx: a.ctx, pass: a.pass, call: a.call, reply: &wire.Reply{}, standsFor: a}
	}
	return &Context{a, fn}
}

// ignores reports whether what the pass says of a function is to be dropped. Not so if it
// rewrites, as --only excludes functions from that too, and still lets it change their calls.
func (a *attempt) ignores(fn *ir.Func) bool {
	return a.pass.RunUnit != nil && fn != nil && fn.IsExcluded()
}

// kept returns the attempt whose reply goes to the engine.
func (a *attempt) kept() *attempt { return cmp.Or(a.standsFor, a) }

// subject returns the number that GCC knows a function of a unit by, or 0.
func subject(fn *ir.Func) uint32 {
	switch {
	case fn == nil || fn.IsNew() && fn.Origin() == nil:
		return 0
	case fn.IsNew():
		return uint32(fn.Origin().Number())
	}
	return uint32(fn.Number())
}

func (p *Pass) runUnit(ctx context.Context, m *ir.Module, call host.Call, reply *wire.Reply) error {
	if err := p.check(); err != nil {
		return err
	}
	c := &Context{attempt: &attempt{ctx: ctx, pass: p, call: call, reply: reply}}
	if p.RewriteUnit == nil {
		return p.RunUnit(c, m)
	}
	e := &UnitEditor{c, ir.EditModule(m)}
	if err := p.RewriteUnit(e, m); err != nil {
		return err
	}
	patch := e.Patch()
	if patch == nil {
		return nil
	}
	c.noteRuntime()
	reply.ModulePatch = new(wire.ModulePatch)
	return reply.ModulePatch.UnmarshalVT(patch)
}
