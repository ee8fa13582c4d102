package tracepointers

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// tailCalls finds the calls that GCC may turn into jumps, and all that runs between them and the
// return. A hook there would make each a real call, and a chain of them could fill the stack.
type tailCalls map[*ir.Instr]bool

// A returned is what a function is about to return.
type returned struct {
	value  *ir.Value // nil for nothing
	offset bool      // something is yet to be added to it
}

func findTailCalls(fn *ir.Func) tailCalls {
	t := tailCalls{}
	if fn.OptimizesTailCalls() {
		for exit := range fn.InstrsOf(ir.Return) {
			t.walk(exit.Block(), returned{})
		}
	}
	return t
}

// walk goes back from the end of a block, and reports whether it came to such a call.
// A block has one Next edge, so none is visited twice.
func (t tailCalls) walk(b *ir.Block, r returned) (found bool) {
	instrs := b.Instrs()
	for n, i := range slices.Backward(instrs) {
		if i.Op() == ir.Call {
			found = r.mayComeFrom(i)
			return t.mark(found, instrs[n:])
		}
		if !r.passes(i) {
			return false
		}
	}
	for _, edge := range b.Preds() {
		if edge.Kind() != ir.Next || catches(edge.From()) {
			continue
		}
		earlier := r
		if phi := r.def(); phi != nil && phi.Op() == ir.Phi && phi.Block() == b {
			earlier.value = phi.Incoming(edge)
		}
		found = t.walk(edge.From(), earlier) || found
	}
	return t.mark(found, append(instrs, b.Phis()...))
}

func (t tailCalls) mark(found bool, instrs []*ir.Instr) bool {
	if found {
		for _, i := range instrs {
			t[i] = true
		}
	}
	return found
}

func (r *returned) def() *ir.Instr {
	if r.value == nil {
		return nil
	}
	return r.value.Def()
}

// passes moves r to before an instruction, and reports whether a tail call may come before that.
func (r *returned) passes(i *ir.Instr) bool {
	switch op := i.Op(); {
	case op == ir.Return:
		if len(i.Args()) > 0 {
			r.value = i.Arg(0)
		}
	case op == ir.Clobber:
	case op != ir.Copy && op != ir.Convert && !op.IsArithmetic():
		return false
	case i != r.def():
	case op == ir.Copy, op == ir.Convert, op == ir.PtrAdd:
		r.value, r.offset = i.Arg(0), r.offset || op == ir.PtrAdd
	default:
		return false
	}
	return true
}

// mayComeFrom reports whether a call can do the returning. GCC makes a loop even of `return f(p) + 1`,
// if that is in f.
func (r *returned) mayComeFrom(call *ir.Instr) bool {
	switch {
	case call.Name() != "" && call.Callee() == nil: // one of GCC's internal functions
		return false
	case r.offset && call.Callee() != call.Block().Func().Global:
		return false
	}
	return r.value == nil || r.value == call.Result()
}

// catches reports whether there is work to do if a block's last call throws. GCC drops a handler
// that only ends the lives of variables.
func catches(b *ir.Block) bool {
	edge := b.Succ(ir.Exception)
	// Nested scopes have a handler each.
	for range 16 {
		if edge == nil {
			return false
		}
		handler := edge.To()
		instrs := handler.Instrs()
		if len(handler.Succs()) > 1 || len(instrs) > 64 ||
			slices.ContainsFunc(instrs, func(i *ir.Instr) bool { return i.Op() != ir.Clobber && i.Op() != ir.Opaque }) {
			return true
		}
		edge = nil
		if next := handler.Succs(); len(next) == 1 {
			edge = next[0]
		}
	}
	return true
}
