package ir

import "slices"

// GCC drops an exception region once nothing throws or is copied into it, and
// then crashes on any __builtin_eh_pointer or the like that is left to ask about it.

func (v *verifier) checkHandlers() {
	var original *Func
	for call := range v.fn.CallsTo("__builtin_eh_pointer", "__builtin_eh_filter") {
		if call.origin == 0 {
			continue
		}
		if original == nil {
			if original = v.original(); original == nil {
				return
			}
		}
		before := exceptionSources(&original.instrs[call.origin-1])
		for source := range exceptionSources(call) {
			if !before[source] {
				v.failf("%v: `%v` must be reached only by the exceptions that reached it before", call.block, call)
				break
			}
		}
	}
}

// exceptionSources returns the snapshot's ids of the statements that last throw,
// or copy an exception into the region that ask is about, on some way to it. It
// has 0 if there is a way without any.
func exceptionSources(ask *Instr) map[uint32]bool {
	sources, seen := map[uint32]bool{}, map[*Block]bool{}
	var work []*Block
	walkBack := func(b *Block, from *Instr) {
		for i := from; i != nil; i = i.prev {
			if i.copiesExceptionTo(ask.Arg(0)) {
				sources[i.origin] = true
				return
			}
		}
		if len(b.preds) == 0 {
			sources[0] = true
		}
		for _, e := range b.preds {
			if e.kind == Exception && e.from.last != nil {
				sources[e.from.last.handler()] = true
			} else if !seen[e.from] {
				seen[e.from], work = true, append(work, e.from)
			}
		}
	}
	for walkBack(ask.block, ask); len(work) > 0; work = work[1:] {
		walkBack(work[0], work[0].last)
	}
	return sources
}

func (i *Instr) copiesExceptionTo(region *Value) bool {
	if i.Callee() == nil || i.Callee().name != "__builtin_eh_copy_values" {
		return false
	}
	to, _ := Int(i.Arg(0))
	wanted, _ := Int(region)
	return to == wanted
}

// checkDispatches keeps the way on of each catch dispatch apart from its handlers. If only code that GCC
// can remove lies between, the two become one edge, on which GCC crashes.
func (v *verifier) checkDispatches() {
	for _, b := range v.fn.order() {
		last, next := b.Terminator(), b.Succ(Next)
		if last == nil || last.op != Opaque || next == nil || last.Name() != "eh_dispatch" {
			continue
		}
		onward := untilSideEffects(next.to, map[*Block]bool{})
		for _, e := range b.succs {
			if e.kind != Label {
				continue
			}
			for shared := range untilSideEffects(e.to, map[*Block]bool{}) {
				if onward[shared] {
					v.failf("%v: the handler %v must do something before it joins the way of other exceptions", b, e.to)
					break
				}
			}
		}
	}
}

// untilSideEffects adds the blocks that can be reached from b before any side effect, and returns them.
func untilSideEffects(b *Block, found map[*Block]bool) map[*Block]bool {
	if found[b] {
		return found
	}
	if found[b] = true; !slices.ContainsFunc(b.Instrs(), (*Instr).HasSideEffects) {
		for _, e := range b.succs {
			untilSideEffects(e.to, found)
		}
	}
	return found
}
