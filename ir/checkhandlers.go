package ir

import "strings"

// GCC drops an exception region once nothing throws into it, and then crashes
// on any __builtin_eh_pointer or the like that is left to ask about it.

func (v *verifier) checkHandlers() {
	var original *Func
	for call := range v.fn.InstrsOf(Call) {
		if callee := call.Callee(); callee == nil || call.origin == 0 || !strings.HasPrefix(callee.name, "__builtin_eh_") {
			continue
		}
		if original == nil {
			if original = v.original(); original == nil {
				return
			}
		}
		before := throwersInto(original.blocks[v.fn.stmts[call.origin-1].block-1])
		for thrower := range throwersInto(call.block) {
			if !before[thrower] {
				v.failf("%v: `%v` must be reached only by the exceptions that reached it before", call.block, call)
				break
			}
		}
	}
}

// throwersInto returns the snapshot's ids of the statements whose exceptions
// are the last on some way to b. It has 0 if there is a way without any.
func throwersInto(b *Block) map[uint32]bool {
	throwers, seen := map[uint32]bool{}, map[*Block]bool{b: true}
	for work := []*Block{b}; len(work) > 0; {
		b, work = work[len(work)-1], work[:len(work)-1]
		if len(b.preds) == 0 {
			throwers[0] = true
		}
		for _, e := range b.preds {
			if e.kind == Exception && e.from.last != nil {
				throwers[e.from.last.origin] = true
			} else if !seen[e.from] {
				seen[e.from] = true
				work = append(work, e.from)
			}
		}
	}
	return throwers
}
