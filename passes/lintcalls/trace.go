package lintcalls

import (
	"slices"
	"strconv"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A trace runs a callee on what is known of its arguments, for as long as all ways
// through it do the same, and keeps the accesses that it makes through them.
type trace struct {
	*unit
	*allowance
	expressions map[expression]*symbol
	accesses    []access
}

// tagged returns the arguments, with the pointers marked by their parameters.
func (s site) tagged() []fact {
	args := slices.Clone(s.args)
	for n := range args {
		if s.call.Arg(n).Type().Kind() == ir.PointerType {
			args[n].via = n + 1
		}
	}
	return args
}

// accessesOf returns the accesses through tagged pointers that an instruction
// makes itself, or by a function of the library.
func (f frame) accessesOf(i *ir.Instr) (found []access, sure bool) {
	sure = true
	if r, known := findRoutine(i.Callee(), i); known {
		found, sure = r.accesses(i, f.args(i))
	} else if i.Op() == ir.Load || i.Op() == ir.Store {
		for _, a := range i.Accesses() {
			if size := bytesOf(a.Place); size > 0 {
				found = append(found, access{at: f.address(a.Place), size: size, writes: a.Writes, instr: i})
			}
		}
	}
	for n := range found {
		found[n].param = found[n].at.via - 1
	}
	return slices.DeleteFunc(found, func(a access) bool { return a.param < 0 }), sure
}

// bytesOf returns how many bytes an access to a place is sure to touch.
func bytesOf(place *ir.Value) int64 {
	size, sized := place.Type().Size()
	switch {
	case !sized || isRecord(place.Type()) && len(place.Type().Fields()) == 0:
		return 0
	case place.Field().BitWidth != 0:
		return 1
	}
	return size
}

// run reports whether the function is sure to return.
func (t *trace) run(fn *ir.Func, args []fact) (result fact, returned bool) {
	f := t.enter(fn, args, &table{sparse: map[*ir.Value]fact{}}, t.expressions)
	for b := fn.Entry(); b != nil; b = t.next(f, b) {
		if !t.spend(1) {
			break
		}
		for _, i := range t.instrsOf(b) {
			if i.Op() == ir.Return {
				if i.Arg(0) == nil {
					return unknown(false), true
				}
				return f.value(i.Arg(0)), true
			}
			if !t.spend(1) || !t.step(f, i) {
				return fact{}, false
			}
		}
	}
	return fact{}, false
}

// An activation is a function with the numbers among its arguments.
type activation struct {
	fn      *ir.Func
	numbers string
}

// An outcome is how an activation ends, whatever its other arguments are.
type outcome struct {
	returned bool
	result   fact // a number, or else of no use to another caller
}

// call is like run. But a call that gets no tagged pointer makes no access of interest,
// so it is run only once for the whole unit.
func (t *trace) call(fn *ir.Func, args []fact) (result fact, returned bool) {
	if slices.ContainsFunc(args, func(a fact) bool { return a.via != 0 }) {
		return t.run(fn, args)
	}
	var numbers []byte
	for n, arg := range args {
		if arg.isNumber() {
			numbers = strconv.AppendInt(numbers, arg.n, 16)
		} else {
			args[n] = unknown(false)
		}
		numbers = append(numbers, ',')
	}
	key := activation{fn, string(numbers)}
	o, known := t.outcomes[key]
	if !known {
		if o.result, o.returned = t.run(fn, args); !t.isSpent() {
			t.outcomes[key] = o
		}
	}
	if !o.result.isNumber() {
		return unknown(false), o.returned
	}
	return o.result, o.returned
}

// step reports whether control is sure to get past an instruction.
func (t *trace) step(f frame, i *ir.Instr) bool {
	if found, sure := f.accessesOf(i); sure {
		t.accesses = append(t.accesses, found...)
	}
	var result fact
	known := false
	_, inLibrary := findRoutine(i.Callee(), i)
	switch body := t.body(f.callee(i)); {
	case body != nil && !inLibrary && i.Signature() == body.Type():
		if result, known = t.call(body, f.args(i)); !known {
			return false
		}
	case !t.surelyReturns(i):
		return false
	case i.Op() != ir.Call && setsRegister(i):
		result, known = f.compute(i)
	}
	for _, reg := range i.Results() {
		if delete(f.facts.sparse, reg); known && reg.Kind() == ir.Reg {
			f.facts.set(reg, result)
		}
	}
	return true
}

// next returns the block that is sure to run after b, if any, and sets its phis.
func (t *trace) next(f frame, b *ir.Block) *ir.Block {
	edge := b.Succ(ir.Next)
	if last := b.Terminator(); isBranch(last) {
		if edge, _ = f.takenEdge(last); edge == nil {
			return t.skip(f, t.regionAfter(b))
		}
	}
	if edge == nil {
		return nil
	}
	phis := edge.To().Phis()
	t.spend(len(phis))
	values := make([]fact, len(phis))
	for n, phi := range phis {
		values[n] = f.value(phi.Incoming(edge))
	}
	for n, phi := range phis {
		f.facts.set(phi.Result(), values[n])
	}
	return edge.To()
}

// skip forgets all that a branchRegion may compute.
func (t *trace) skip(f frame, d *branchRegion) *ir.Block {
	if d.join == nil {
		return nil
	}
	stale := slices.Clone(d.join.Phis())
	for _, b := range d.blocks {
		stale = append(append(stale, b.Phis()...), b.Instrs()...)
	}
	t.spend(len(stale))
	for _, i := range stale {
		for _, reg := range i.Results() {
			delete(f.facts.sparse, reg)
		}
	}
	return d.join
}
