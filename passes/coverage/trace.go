package coverage

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

// A tracer shows the fuzzer what the program decides by.
type tracer struct {
	e     *pass.Editor
	fn    *ir.Func
	tails map[*ir.Instr]bool
}

// choose returns the instructions to trace. It must see the function before any edit.
func (t tracer) choose() []*ir.Instr {
	var chosen []*ir.Instr
	for i := range t.fn.Instrs() {
		switch {
		case t.tails[i] && !i.MustTail():
		case i.Compare().IsComparison() || i.Op().IsComparison():
			if isTraceable(i.Arg(0).Type()) && !t.onlyEndsLoop(i) && (!i.Arg(0).IsConst() || !i.Arg(1).IsConst()) {
				chosen = append(chosen, i)
			}
		case i.Op() == ir.Switch:
			if isTraceable(i.Arg(0).Type()) && len(i.Cases()) > 0 {
				chosen = append(chosen, i)
			}
		case i.Target() != nil, comparesMemory(i) != "":
			chosen = append(chosen, i)
		}
	}
	return chosen
}

func isTraceable(t *ir.Type) bool {
	return t.Kind() == ir.IntType && t.IsScalar() && t.Bits() > 1 && t.Bits() <= 64
}

// onlyEndsLoop reports whether a comparison decides whether to take a back edge. Those run most often,
// and the counters show how often. Clang leaves them out too.
func (t tracer) onlyEndsLoop(test *ir.Instr) bool {
	if test.Op() != ir.If {
		return false
	}
	from := test.Block()
	return slices.ContainsFunc(from.Succs(), func(edge *ir.Edge) bool {
		to := edge.To()
		if next := to.Succ(ir.Next); next != nil && len(to.Instrs()) == 0 && !t.fn.Dominators().Dominates(to, from) {
			to = next.To()
		}
		return t.fn.Dominators().Dominates(to, from)
	})
}

// comparesMemory returns the library's function for a call that GCC might turn into inline code, or "".
// Fuzzers see these comparisons by intercepting the function.
func comparesMemory(i *ir.Instr) string {
	if g := i.Callee(); g == nil || !g.Is(ir.Builtin) || g.Is(ir.Defined) || i.Result() == nil || i.Result().IsPlace() {
		return ""
	}
	// GCC has its own names for a comparison of which only equality matters.
	switch name := strings.TrimPrefix(i.Callee().Name(), "__builtin_"); name {
	case "memcmp", "strcmp", "strncmp":
		return name
	case "memcmp_eq":
		return "memcmp"
	case "strcmp_eq", "strncmp_eq":
		return "strncmp"
	}
	return ""
}

// callLibrary has the library make a comparison of memory.
func (t tracer) callLibrary(b *ir.Builder, call *ir.Instr) {
	e, name := t.e, comparesMemory(call)
	params := []*ir.Type{e.PointerTo(e.VoidType()), e.PointerTo(e.VoidType()), e.SizeType()}
	if name == "strcmp" {
		params = params[:2]
	}
	switch result := call.Result(); {
	case call.EndsBlock() || call.MustTail() || result.IsAbnormal() || len(call.Args()) != len(params) || !result.Type().Accepts(e.CIntType()):
		instrument.Decline(e, "a comparison of memory that must stay GCC's")
	default:
		e.Replace(call, b.Call(e.Extern(name, e.FuncType(e.CIntType(), params...)), call.Args()...))
		e.Count("comparisons of memory", 1)
	}
}

func (t tracer) trace(i *ir.Instr) {
	e, b := t.e, t.e.Before(i)
	if !instrument.CanCall(e, b) {
		return
	}
	switch {
	case i.Target() != nil:
		b.Call(e.Observer(hook(e, "trace_pc_indir", e.PointerTo(e.VoidType()))), i.Target())
		e.Count("indirect calls", 1)
	case i.Op() == ir.Call:
		t.callLibrary(b, i)
	case i.Op() == ir.Switch:
		t.traceSwitch(b, i)
		e.Count("switches", 1)
	default:
		t.traceComparison(b, i.Arg(0), i.Arg(1))
		e.Count("comparisons", 1)
	}
}

// hookType returns the unsigned type in which the fuzzer gets a value.
func (t tracer) hookType(v *ir.Value) *ir.Type {
	size, _ := v.Type().Size()
	return t.e.UintType(8 * int(size))
}

func (t tracer) traceComparison(b *ir.Builder, x, y *ir.Value) {
	name, of := "trace_cmp", t.hookType(x)
	if y.IsConst() {
		x, y = y, x
	}
	if x.IsConst() {
		name = "trace_const_cmp"
	}
	b.Call(t.e.Observer(hook(t.e, fmt.Sprint(name, of.Bits()/8), of, of)), x, y)
}

// traceSwitch gives the fuzzer a table of the number of cases, their width, and their values in
// ascending order. A range counts as its two ends.
func (t tracer) traceSwitch(b *ir.Builder, i *ir.Instr) {
	e, of, u64 := t.e, t.hookType(i.Arg(0)), t.e.UintType(64)
	mask := new(big.Int).SetUint64(^uint64(0) >> (64 - of.Bits()))
	var cases []uint64
	for _, c := range i.Cases() {
		low, high := c.Bounds()
		cases = append(cases, new(big.Int).And(low, mask).Uint64(), new(big.Int).And(high, mask).Uint64())
	}
	slices.Sort(cases)
	cases = slices.Compact(cases)
	var values []*ir.Value
	for _, n := range append([]uint64{uint64(len(cases)), uint64(of.Bits())}, cases...) {
		values = append(values, e.Uint(u64, n))
	}
	table := e.NewGlobal("sancov_cases", e.ArrayOf(u64, int64(len(values))), ir.Storage{Traits: ir.Tied | ir.ReadOnly})
	e.Initialize(table, values...)
	b.Call(hook(e, "trace_switch", u64, e.PointerTo(e.VoidType())), b.Convert(i.Arg(0), of), e.AddrOf(table))
}
