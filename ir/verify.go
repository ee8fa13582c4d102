package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// maxProblems is how many problems Verify tells of, as the first causes the rest.
const maxProblems = 5

// Verify checks that GCC can compile the function as it is now. It drops
// unreachable blocks, and then checks:
//
//   - structure: each block's edges are those that its last instruction has;
//   - SSA: each register has one definition, which dominates its uses;
//   - types: of each instruction and value that is new or changed;
//   - placement: what must be first, last, unique or a tail call still is;
//   - abnormal edges: they lead where they did, and need no copies;
//   - handlers: code that asks for the current exception is reached only by one;
//   - register variables: no new code may overwrite one that is live;
//   - data: each initialiser and constructor has constants that fit.
//
// It does not check that the function still does the same. The engine verifies
// every patch; calling Verify in a pass helps to find the edit that went wrong.
func (f *Func) Verify() error {
	f.prune()
	v := verifier{fn: f, defs: make(map[*Value]*Instr, f.regCount), checked: map[*Value]bool{}, instances: map[uint32]int{}}
	if len(f.Entry().preds) > 0 {
		v.failf("an edge leads to the entry block")
	}
	changed := false
	for _, b := range f.order() {
		changed = changed || !b.unchanged()
		v.checkPlacement(b)
		v.checkEdges(b)
		for _, i := range b.all() {
			v.checkInstr(i)
		}
	}
	if changed && f.Is(Naked) {
		v.failf("a naked function cannot be changed")
	}
	for _, check := range []func(){v.checkData, v.checkDominance, v.checkAbnormal, v.checkHandlers, v.checkDispatches, v.checkRegisters} {
		if len(v.problems) == 0 {
			check()
		}
	}
	return errors.Join(v.problems...)
}

type verifier struct {
	fn        *Func
	problems  []error
	defs      map[*Value]*Instr
	checked   map[*Value]bool
	instances map[uint32]int // of each unique statement
	origins   *blockOrigins
}

func (v *verifier) failf(format string, args ...any) {
	if len(v.problems) < maxProblems {
		v.problems = append(v.problems, fmt.Errorf(format, args...))
	}
}

// original returns the function as the snapshot has it, or nil after a failure.
func (v *verifier) original() *Func {
	fn, err := v.fn.unit.decodeWith(v.fn.tables, v.fn.snapshot.encoded)
	if err != nil {
		v.failf("%w", err)
		return nil
	}
	return fn
}

func (v *verifier) checkInstr(i *Instr) {
	for _, result := range i.results {
		if result.kind != Reg {
			continue
		}
		if v.defs[result] != nil || result.IsParam() || result.IsUndefined() || result.fn != v.fn {
			v.failf("%v: `%v`: %v has a definition already", i.block, i, result)
		}
		v.defs[result] = i
	}
	if i.IsUnique() || i.MustTail() || i.block.last == i && slices.ContainsFunc(i.block.succs, (*Edge).IsFixed) {
		if v.instances[i.origin]++; v.instances[i.origin] > 1 {
			v.failf("%v: `%v` must not be duplicated", i.block, i)
		}
	}
	if i.MustTail() {
		v.checkTailCall(i)
	}
	if i.op == Return && i.origin != 0 && v.fn.newResult {
		v.failf("%v: `%v` must be replaced, as the function now returns %v", i.block, i, v.fn.typ.elem)
	}
	if i.unchanged() {
		return
	}
	for _, operand := range slices.Concat(i.results, i.args, []*Value{i.callee, i.chain}) {
		v.checkParts(operand)
	}
	if i.origin == 0 {
		if err := v.fn.checkNew(i); err != nil {
			v.failf("%v: %w", i.block, err)
		}
	} else if err := v.fn.checkCopy(i); err != nil {
		v.failf("%v: `%v`: %w", i.block, i, err)
	}
}

func (v *verifier) checkParts(value *Value) {
	if value == nil {
		return
	}
	// Parts may be shared. Checking a value without any costs less than remembering it.
	if len(value.args) > 0 {
		if v.checked[value] {
			return
		}
		v.checked[value] = true
	}
	if value.id != 0 {
		if at(v.fn.values, int(value.id)-1) != value {
			v.failf("%v belongs to another function", value)
		}
		return
	}
	if err := v.fn.checkValue(value); err != nil {
		v.failf("%w", err)
	}
	if value.kind == CodeAddr && value.number != 0 {
		v.failf("only a tied variable can hold %v", value)
	}
	for _, part := range value.args {
		v.checkParts(part)
	}
}

func (v *verifier) checkDominance() {
	dom := v.fn.Dominators()
	available := func(reg *Value, user *Instr, from *Block) {
		def := v.defs[reg]
		switch {
		case reg.IsParam() || reg.IsUndefined():
		case def == nil:
			v.failf("%v: `%v` uses %v, which nothing defines", user.block, user, reg)
		case user.op == Phi && !dom.Dominates(def.block, from), user.op != Phi && !def.Dominates(user):
			v.failf("%v: `%v` uses %v, whose definition in %v does not dominate it", user.block, user, reg, def.block)
		}
	}
	for _, b := range v.fn.order() {
		for _, phi := range b.phis {
			for n, arg := range phi.args {
				for reg := range arg.Regs() {
					available(reg, phi, b.preds[n].from)
				}
			}
		}
		for i := b.first; i != nil; i = i.next {
			for reg := range i.Regs() {
				available(reg, i, b)
			}
		}
	}
}

// checkTailCall checks that the way from a musttail call to the return is as it was.
func (v *verifier) checkTailCall(call *Instr) {
	f := v.fn
	if !call.unchanged() || f.snapshot.stmt(call.id).block != call.block.id {
		v.failf("%v: the musttail call `%v` cannot be changed or moved", call.block, call)
		return
	}
	after := f.snapshot.stmts[call.id:f.snapshot.block(call.block.id).last().id]
	b, i := call.block, call.next
	for range len(f.blocks) {
		for ; i != nil && len(after) > 0 && i.source() == &after[0] && i.unchanged(); i = i.next {
			after = after[1:]
		}
		w, next := f.snapshot.block(b.id), b.Succ(Next)
		n := slices.IndexFunc(w.edges, func(e sourceEdge) bool { return e.kind == wire.Edge_NEXT })
		if i != nil || len(after) > 0 || (next == nil) != (n < 0) || next != nil && next.to.id != w.edges[n].to {
			v.failf("%v: nothing may come between the musttail call `%v` and the return", call.block, call)
			return
		}
		if next == nil {
			return
		}
		b, i = next.to, next.to.first
		after = f.snapshot.block(b.id).afterPhis()
	}
}
