// Package cleanphis has a pass that makes a block's phis independent of each other.
package cleanphis

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

// Pass is clean-phis.
var Pass = &pass.Pass{
	Name: "clean-phis",
	Doc: `make no phi read another phi of its block

It reads a copy instead, so the phis can be evaluated one after another, in any
order. What arrives by an abnormal edge cannot be changed. Phis come to read each
other once GCC has propagated copies, so there is seldom work at early. GCC soon
removes the copies again, so this serves the passes that follow it at the same
position.`,
	Wants:   []ir.Op{ir.Phi},
	Rewrite: rewrite,
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	if instrument.Untouchable(e, fn) {
		return nil
	}
	for _, b := range fn.Blocks() {
		for _, edge := range b.Preds() {
			clean(e, edge)
		}
	}
	return nil
}

func clean(e *pass.Editor, edge *ir.Edge) {
	block := edge.To()
	var tangled []*ir.Instr
	for _, phi := range block.Phis() {
		if def := phi.Incoming(edge).Def(); def != nil && def != phi && def.Op() == ir.Phi && def.Block() == block {
			tangled = append(tangled, phi)
		}
	}
	if len(tangled) == 0 {
		return
	}
	b, edge := placeFor(e, edge)
	if b == nil {
		e.Count("declined: abnormal edge", len(tangled))
		return
	}
	copies := map[*ir.Value]*ir.Value{}
	for _, phi := range tangled {
		read := phi.Incoming(edge)
		if why := obstacle(b, read.Type()); why != "" {
			instrument.Decline(e, why)
			continue
		}
		if copies[read] == nil {
			copies[read] = b.Copy(read)
		}
		e.SetIncoming(phi, edge, copies[read])
	}
	e.Count("copies", len(copies))
}

// obstacle returns why a register of some type cannot be copied at a place, or "".
func obstacle(b *ir.Builder, t *ir.Type) string {
	if _, known := t.Size(); !known {
		return "a value whose size is not known"
	}
	// A large value is copied as a struct is.
	if !t.IsScalar() && !b.CanCall() {
		return instrument.LiveRegister
	}
	return ""
}

// placeFor returns where the copies for an edge can go, if anywhere, and the
// edge that then leads to the phis.
func placeFor(e *pass.Editor, edge *ir.Edge) (*ir.Builder, *ir.Edge) {
	if edge.Kind() == ir.Abnormal {
		return nil, nil
	}
	// A copy has no effect, so it may as well run when another edge is taken.
	// That spares a new block, and works for the edges of asm goto.
	if last := edge.From().Terminator(); last == nil || !last.StartsBlock() {
		return e.AtEnd(edge.From()), edge
	}
	between, err := e.SplitEdge(edge)
	if err != nil {
		return nil, nil
	}
	return e.AtEnd(between), between.Succ(ir.Next)
}
