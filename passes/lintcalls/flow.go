package lintcalls

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A flow has the facts that hold on all ways through a function. As in Wegman and
// Zadeck's conditional constant propagation, an edge is dead until shown otherwise.
type flow struct {
	frame
	fn                 *ir.Func
	live               map[*ir.Edge]bool
	length             map[*ir.Block]int  // how many of a block's instructions run
	maybeConstBranches map[*ir.Block]bool // the blocks whose branch tests a value that may be constant
	reached            map[*ir.Block]bool // those that no constant, known or suspected, rules out
	result             fact
	returns            bool
	finished           bool
	sweeps             int
}

// maxSweeps bounds the sweeps in which a phi may keep a fact. A loop that shifts
// a value along many variables would otherwise take one sweep for each.
const maxSweeps = 8

func (u *unit) newFlow(fn *ir.Func, args []fact) *flow {
	return &flow{
		frame: u.enter(fn, args, new(table), map[expression]*symbol{}), fn: fn,
		live: map[*ir.Edge]bool{}, length: map[*ir.Block]int{}, maybeConstBranches: map[*ir.Block]bool{},
	}
}

// flowOf returns the flow for any arguments. In a recursion it may not be finished.
func (u *unit) flowOf(fn *ir.Func) *flow {
	if f := u.flows[fn]; f != nil {
		return f
	}
	f := u.newFlow(fn, nil)
	u.flows[fn] = f
	for f.sweep() {
	}
	f.finish()
	u.finished = append(u.finished, f)
	return f
}

// sweep visits the live blocks in order, and reports whether that told anything new.
// After the first, the facts are those of each loop's first iteration.
func (f *flow) sweep() (changed bool) {
	f.returns = false
	f.sweeps++
	for _, b := range f.fn.Blocks() {
		if !f.isLive(b) {
			continue
		}
		for _, phi := range b.Phis() {
			changed = f.merge(phi) || changed
		}
		instrs := b.Instrs()
		f.length[b] = len(instrs)
		if last := slices.IndexFunc(instrs, func(i *ir.Instr) bool { return !f.step(i) }); last >= 0 {
			f.length[b] = last + 1
			changed = f.open(b, func(e *ir.Edge) bool { return e.Kind() != ir.Next }) || changed
			continue
		}
		var sure *ir.Edge
		if last := b.Terminator(); isBranch(last) {
			sure, f.maybeConstBranches[b] = f.takenEdge(last)
		}
		changed = f.open(b, func(e *ir.Edge) bool { return sure == nil || e == sure }) || changed
	}
	return changed
}

func (f *flow) isLive(b *ir.Block) bool {
	return b == f.fn.Entry() || slices.ContainsFunc(b.Preds(), func(e *ir.Edge) bool { return f.live[e] })
}

func (f *flow) open(b *ir.Block, taken func(*ir.Edge) bool) (changed bool) {
	for _, edge := range b.Succs() {
		if !f.live[edge] && taken(edge) {
			f.live[edge], changed = true, true
		}
	}
	return changed
}

// own returns a fact that says nothing of a register but that it equals itself.
func (f *flow) own(reg *ir.Value, maybeConst bool) fact {
	e := f.facts.entry(reg)
	if e.self == nil {
		e.self = new(symbol)
	}
	return fact{base: e.self, maybeConst: maybeConst}
}

// merge joins the facts of a phi's arguments. The phi's fact can change only to unknown,
// and then to maybeConst, so the sweeps terminate.
func (f *flow) merge(phi *ir.Instr) (changed bool) {
	b := phi.Block()
	old, seen := f.facts.get(phi.Result())
	merged, have := old, seen
	for n, edge := range b.Preds() {
		if !f.live[edge] {
			continue
		}
		switch arg := f.value(phi.Arg(n)); {
		case !have:
			merged, have = arg, true
		case arg != merged:
			merged = f.own(phi.Result(), merged.maybeConst || arg.maybeConst || f.maybeConstBranches[f.fn.Dominators().Parent(b)])
		}
	}
	if f.sweeps > maxSweeps {
		merged = f.own(phi.Result(), true)
	}
	f.facts.set(phi.Result(), merged)
	return !seen || merged != old
}

// step reports whether control gets past an instruction.
func (f *flow) step(i *ir.Instr) bool {
	var result fact
	known := false
	switch {
	case i.Op() == ir.Return:
		f.noteReturn(i.Arg(0))
	case i.Op() == ir.Call:
		var returns bool
		if result, returns = f.call(i); !returns {
			return false
		}
		known = result.isNumber()
	case setsRegister(i):
		result, known = f.compute(i)
	}
	for _, reg := range i.Results() {
		if reg.Kind() != ir.Reg {
			continue
		}
		if !known {
			result = f.own(reg, result.maybeConst)
		}
		f.facts.set(reg, result)
	}
	return true
}

func (f *flow) noteReturn(v *ir.Value) {
	result := unknown(false)
	if v != nil && !v.IsPlace() {
		result = f.value(v)
	}
	if f.returns && result != f.result {
		result = unknown(result.maybeConst || f.result.maybeConst)
	}
	f.result, f.returns = result, true
}

// call returns a number, or else a fact that says only whether the result may be constant.
func (f *flow) call(i *ir.Instr) (result fact, returns bool) {
	callee, args := f.callee(i), f.args(i)
	maybeConst, bases := false, map[*symbol]bool{}
	for _, a := range args {
		// Given two pointers into one object, the callee may be a test for overlap.
		maybeConst = maybeConst || a.maybeConst || a.base != nil && bases[a.base]
		bases[a.base] = true
	}
	all := func(is func(fact) bool) bool {
		return len(args) > 0 && !slices.ContainsFunc(args, func(a fact) bool { return !is(a) })
	}
	if body := f.body(callee); body != nil {
		inner := f.flowOf(body)
		switch {
		case !inner.finished:
		case !inner.returns:
			return fact{}, false
		case inner.result.isNumber() && setsRegister(i) && i.Type().Accepts(callee.Type().Elem()):
			return number(inner.result.n), true
		}
		return unknown(maybeConst || all(fact.isFixed) || inner.finished && inner.result.maybeConst), true
	}
	switch {
	case callee == nil:
		return unknown(maybeConst || i.CalleeValue() == nil && all(fact.isFixed)), true
	case callee.Named("__builtin_expect") && len(args) > 0 && args[0].isNumber():
		return number(args[0].n), true
	case slices.ContainsFunc([]string{"__builtin_constant_p", "__builtin_object_size", "__builtin_dynamic_object_size"}, callee.Named):
		return unknown(true), true
	}
	return unknown(maybeConst || callee.Is(ir.Const|ir.Pure) && all(fact.isFixed)), true
}

// finish marks the blocks that live edges reach. From a branch on a possible constant,
// it skips to the block where the arms join.
func (f *flow) finish() {
	f.finished, f.reached = true, map[*ir.Block]bool{}
	for work := []*ir.Block{f.fn.Entry()}; len(work) > 0; work = work[1:] {
		b := work[0]
		if b == nil || f.reached[b] || !f.isLive(b) {
			continue
		}
		if f.reached[b] = true; f.maybeConstBranches[b] {
			work = append(work, f.fn.PostDominators().Parent(b))
			continue
		}
		for _, edge := range b.Succs() {
			if f.live[edge] {
				work = append(work, edge.To())
			}
		}
	}
}

// instrs returns those of the reached blocks, up to any call that never returns.
func (f *flow) instrs() []*ir.Instr {
	var all []*ir.Instr
	for _, b := range f.fn.Blocks() {
		if f.reached[b] {
			all = append(all, b.Instrs()[:f.length[b]]...)
		}
	}
	return all
}
