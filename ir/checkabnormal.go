package ir

import (
	"maps"
	"slices"
)

// No code can be put on an abnormal edge, so when GCC leaves SSA form, a phi's
// result must share storage with its arguments from such edges. If two of these
// registers are alive at once, GCC stops with "SSA corruption".

func (v *verifier) checkAbnormal() {
	f, found := v.fn, false
	for _, b := range f.order() {
		if b.HasAbnormalPred() {
			found = true
			for _, phi := range b.phis {
				v.checkAbnormalPhi(phi)
			}
		}
	}
	if !found || len(v.problems) > 0 {
		return
	}
	overlaps := f.abnormalOverlaps()
	if len(overlaps) == 0 {
		return
	}
	// GCC allows some overlaps, such as between copies. Those that were there are fine.
	original := v.original()
	if original == nil {
		return
	}
	allowed := original.abnormalOverlaps()
	for _, pair := range slices.SortedFunc(maps.Keys(overlaps), func(a, b regPair) int { return slices.Compare(a[:], b[:]) }) {
		defined := f.values[pair[1]-1].def
		if !allowed[pair] || !defined.unchanged() && defined.op != Phi {
			v.failf("%v and %v share storage across an abnormal edge, but are alive at once", f.values[pair[0]-1], f.values[pair[1]-1])
		}
	}
}

func (v *verifier) checkAbnormalPhi(phi *Instr) {
	f, w := v.fn, phi.source()
	if w == nil || f.snapshot.stmt(phi.origin).block != phi.block.id || phi.Result().id != w.results[0] {
		v.failf("%v has an abnormal edge, so it cannot get the phi `%v`", phi.block, phi)
		return
	}
	original := phiArgsBySource(w)
	for n, e := range phi.block.preds {
		if e.kind != Abnormal {
			continue
		}
		from := e.from.id
		if last := e.from.Terminator(); last != nil {
			from = f.snapshot.stmt(last.origin).block
		}
		if id := phi.args[n].id; id == 0 || id != original(n, from) {
			v.failf("%v: `%v`: the argument on the abnormal edge %v cannot be changed", phi.block, phi, e)
		}
	}
}

// A regPair holds the ids of a register and of one defined while it is alive.
type regPair [2]uint32

func (f *Func) abnormalOverlaps() map[regPair]bool {
	leaders := map[*Value]*Value{}
	var find func(v *Value) *Value
	find = func(v *Value) *Value {
		if leaders[v] == nil {
			leaders[v] = v
		} else if leaders[v] != v {
			leaders[v] = find(leaders[v])
		}
		return leaders[v]
	}
	for _, b := range f.order() {
		for n, e := range b.preds {
			for _, phi := range b.phis {
				if e.kind == Abnormal && phi.args[n].kind == Reg {
					leaders[find(phi.args[n])] = find(phi.Result())
				}
			}
		}
	}
	classes := map[*Value]map[*Block][]*Value{}
	for reg := range leaders {
		if requiredFirst := find(reg); reg.def != nil {
			if classes[requiredFirst] == nil {
				classes[requiredFirst] = map[*Block][]*Value{}
			}
			classes[requiredFirst][reg.def.block] = append(classes[requiredFirst][reg.def.block], reg)
		}
	}
	overlaps := map[regPair]bool{}
	for reg := range leaders {
		if !reg.IsUndefined() {
			walk := liveWalk{reg, classes[find(reg)], overlaps, map[*Block]bool{}}
			walk.fromUses()
		}
	}
	return overlaps
}

// A liveWalk goes backwards from a register's uses to its definition, and notes
// the definitions of its class that it passes.
type liveWalk struct {
	reg      *Value
	class    map[*Block][]*Value
	overlaps map[regPair]bool
	liveOut  map[*Block]bool
}

func (w *liveWalk) fromUses() {
	for _, user := range w.reg.Uses() {
		if user.op != Phi {
			w.back(user.block, user)
			continue
		}
		for n, arg := range user.args {
			if arg == w.reg {
				w.back(user.block.preds[n].from, nil)
			}
		}
	}
}

// back walks backwards from an instruction of b, or from b's end if that is nil.
func (w *liveWalk) back(b *Block, from *Instr) {
	if from == nil {
		if w.liveOut[b] {
			return
		}
		w.liveOut[b] = true
	}
	def := w.reg.def
	definedHere := def != nil && def.block == b
	for _, other := range w.class[b] {
		if other != w.reg && (from == nil || other.def.precedes(from)) && (!definedHere || !other.def.precedes(def)) {
			w.overlaps[regPair{w.reg.id, other.id}] = true
		}
	}
	if !definedHere {
		for _, e := range b.preds {
			w.back(e.from, nil)
		}
	}
}
