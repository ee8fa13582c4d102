// Package tracepointers has a pass that shows a hook every pointer that a program computes.
package tracepointers

import (
	_ "embed"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/hooks"
)

//go:embed runtime/hook.c
var hookSource string

var hook = instrument.NewHook("__gimbal_trace_pointer", "void NAME(void *pointer, const char *where)")

// Pass is trace-pointers.
var Pass = &pass.Pass{
	Name: "trace-pointers",
	Doc: `call a hook after each statement that yields a pointer

That includes phis, the outputs of an asm, and calls that may throw. With
GIMBAL_TRACE=FILE in its environment, the program appends a line to FILE for
each, such as "0x5581c0a012a0 list.c:12:5 in append".`,
	Options: []pass.Option{hook.Option},
	Runtime: hooks.Prelude + hookSource,
	Rewrite: hook.Guard(rewrite),
}

type tracer struct {
	e         *pass.Editor
	fn        *ir.Func
	mustTail  map[*ir.Instr]bool
	tail      tailCalls
	undefined map[*ir.Value]bool
}

// A pointer is a result to be traced.
type pointer struct {
	value *ir.Value
	pos   ir.Pos
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	t := tracer{e, fn, instrument.TailPaths(fn), findTailCalls(fn), maybeUndefined(fn)}
	// Planned first, since hooks split edges and move the places where phis' hooks go.
	var groups [][]*ir.Instr
	for _, b := range fn.Blocks() {
		if instrument.IsDispatcher(b) {
			continue
		}
		groups = slices.AppendSeq(groups, slices.Chunk(b.Instrs(), 1))
		// Last, so that their hooks come before that of a setjmp which starts the block.
		groups = append(groups, b.Phis())
	}
	for _, group := range groups {
		if pointers := t.pointersOf(group); len(pointers) > 0 {
			t.traceAfter(group[0], pointers)
		}
	}
	return nil
}

func (t *tracer) pointersOf(instrs []*ir.Instr) []pointer {
	var pointers []pointer
	for _, i := range instrs {
		if i.Op() == ir.Store || i.Op() == ir.Clobber || i.NeverReturns() {
			continue
		}
		for _, v := range i.Results() {
			switch {
			case v.Type().Kind() != ir.PointerType:
			case !v.Type().IsScalar():
				instrument.Decline(t.e, "pointer into another address space")
			case t.mustTail[i]:
				instrument.Decline(t.e, "result of a musttail call")
			case t.tail[i]:
				instrument.Decline(t.e, "pointer after a tail call")
			case t.undefined[v]:
				instrument.Decline(t.e, "pointer that may be uninitialised")
			case v.IsPlace() && !t.mayReadBack(i, v):
				instrument.Decline(t.e, "result in memory that may not be read")
			default:
				pointers = append(pointers, pointer{v, instrument.PosOf(i)})
			}
		}
	}
	return pointers
}

// mayReadBack reports whether the place of a result can be read without harm. What an asm
// writes may be a device's, or shared with other threads in a way that no sanitizer sees.
func (t *tracer) mayReadBack(i *ir.Instr, place *ir.Value) bool {
	base := place.Base()
	named := base.Kind() == ir.Local || base.Kind() == ir.GlobalRef
	return !place.IsVolatile() && (i.Op() != ir.Asm || base.IsRegisterVariable() || named && !t.fn.Sanitized())
}

// traceAfter adds hooks on each way on from an instruction. An asm goto has several.
func (t *tracer) traceAfter(i *ir.Instr, pointers []pointer) {
	var labels []*ir.Edge
	if i.Op() == ir.Asm && i.EndsBlock() {
		labels = slices.DeleteFunc(i.Block().Succs(), func(edge *ir.Edge) bool { return edge.Kind() != ir.Label })
	}
	if b, err := t.e.After(i); err == nil {
		t.trace(b, pointers)
	} else {
		instrument.Decline(t.e, "no place after the statement")
	}
	for _, edge := range labels {
		if len(edge.To().Preds()) == 1 {
			t.trace(t.e.AtStart(edge.To()), pointers)
		} else {
			instrument.Decline(t.e, "asm goto output at a shared label")
		}
	}
}

func (t *tracer) trace(b *ir.Builder, pointers []pointer) {
	if !b.CanCall() {
		t.e.Count("declined: "+instrument.LiveRegister, len(pointers))
		return
	}
	// All are read before the first call, since an asm may leave them in register variables.
	values := make([]*ir.Value, len(pointers))
	for n, p := range pointers {
		if values[n] = p.value; p.value.IsPlace() {
			values[n] = b.Load(p.value)
		}
	}
	for n, p := range pointers {
		hook.Observe(t.e, b, values[n], instrument.Where(t.e, t.fn, p.pos))
	}
	t.e.Count("hooks", len(pointers))
}

// maybeUndefined returns the registers to which phis and copies may bring an
// uninitialised value. The program need never use it, but a hook would, and GCC
// would then warn of that.
func maybeUndefined(fn *ir.Func) map[*ir.Value]bool {
	found := map[*ir.Value]bool{}
	var mark func(i *ir.Instr)
	mark = func(i *ir.Instr) {
		if i.Op() != ir.Phi && i.Op() != ir.Copy || found[i.Result()] {
			return
		}
		found[i.Result()] = true
		for _, user := range i.Result().Uses() {
			if user.Op() == ir.Phi || user.Arg(0) == i.Result() {
				mark(user)
			}
		}
	}
	for i := range fn.InstrsOf(ir.Phi, ir.Copy) {
		if !instrument.IsDispatcher(i.Block()) && slices.ContainsFunc(i.Args(), (*ir.Value).IsUndefined) {
			mark(i)
		}
	}
	return found
}
