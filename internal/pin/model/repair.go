package model

// UpdateSSA. It works on the copy, which the pass may go on to read and change.
// So it must place phis where GCC does: on the iterated dominance frontier of the
// definitions. The algorithm of ir's RepairSSA would add redundant ones to
// irreducible loops, where the pass would see them.

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// updateSSA makes each use of a name that has been given new definitions read
// the one that reaches it.
func (f *Firing) updateSSA() {
	for _, fn := range f.fetched {
		if !fn.edited || len(f.newDefs) == 0 {
			continue
		}
		parents, blocks := fn.findDominators(forward), fn.preorder()
		frontiers := findFrontiers(blocks, parents)
		for _, old := range slices.Sorted(maps.Keys(f.newDefs)) {
			r := repair{f, f.values[old], append([]uint64{old}, f.newDefs[old]...), parents, map[*block]bool{}, map[*block]uint64{}}
			r.findJoins(frontiers)
			r.rewrite(blocks)
		}
	}
	clear(f.newDefs)
	clear(f.currentDefs)
}

func findFrontiers(blocks []*block, parents map[*block]*block) map[*block][]*block {
	frontiers := map[*block][]*block{}
	for _, b := range blocks {
		for _, above := range b.preds {
			for ; above != nil && above != parents[b]; above = parents[above] {
				frontiers[above] = append(frontiers[above], b)
			}
		}
	}
	return frontiers
}

// A repair is of one name. It makes a phi at a join only if a use needs it.
type repair struct {
	f       *Firing
	old     *link.PinValue
	names   []uint64
	parents map[*block]*block
	joins   map[*block]bool
	phis    map[*block]uint64
}

func (r *repair) findJoins(frontiers map[*block][]*block) {
	var work []*block
	for _, name := range r.names {
		if s := r.f.stmts[r.f.values[name].Definition]; s != nil && s.block != nil {
			work = append(work, s.block)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, join := range frontiers[work[i]] {
			if !r.joins[join] {
				r.joins[join], work = true, append(work, join)
			}
		}
	}
}

func (r *repair) rewrite(blocks []*block) {
	for _, b := range blocks {
		for _, phi := range b.phis {
			for i, arg := range phi.Operands {
				if arg != r.old.Id {
					continue
				}
				if name := r.reaching(b.preds[i], len(b.preds[i].stmts)); name != arg {
					phi.markChanged()
					phi.Operands[i] = name
				}
			}
		}
		for i, s := range b.stmts {
			if slices.Contains(s.Uses, r.old.Id) {
				r.f.rename(s, r.old.Id, r.reaching(b, i))
			}
		}
	}
}

// reaching returns the definition that is current after the first count statements of a block.
func (r *repair) reaching(b *block, count int) uint64 {
	for _, s := range slices.Backward(slices.Concat(b.phis, b.stmts[:count])) {
		for _, name := range r.names {
			if s.Result == name || slices.Contains(s.Defs, name) {
				return name
			}
		}
	}
	if parent := r.parents[b]; parent == nil {
		return r.old.Id // right for a parameter; for any other name the verifier objects
	} else if !r.joins[b] {
		return r.reaching(parent, len(parent.stmts))
	}
	if r.phis[b] == 0 {
		phi, name := r.f.newPhi(b), r.f.copyName(r.old)
		r.f.setResult(phi, name)
		r.phis[b] = name.Id
		for i, pred := range b.preds {
			phi.Operands[i] = r.reaching(pred, len(pred.stmts))
		}
	}
	return r.phis[b]
}

func (f *Firing) rename(s *stmt, old, name uint64) {
	if name == old {
		return
	}
	s.markChanged()
	lists := [][]uint64{s.Operands, s.Uses}
	if f.values[old].IsRegister {
		// A patch cannot tell the variable from its name on entry, which s may use too.
		lists, s.Result = append(lists, s.given), f.substitute(s.Result, old, name)
	} else {
		s.noteRenaming(old, name)
	}
	for _, list := range lists {
		for i, id := range list {
			if !slices.Contains(s.Defs, id) {
				list[i] = f.substitute(id, old, name)
			}
		}
	}
}

func (s *stmt) noteRenaming(old, name uint64) {
	if s.renamed == nil {
		s.renamed = map[uint64]uint64{}
	}
	for first, now := range s.renamed {
		if now == old {
			s.renamed[first] = name
		}
	}
	if s.renamed[old] == 0 {
		s.renamed[old] = name
	}
}

// substitute returns a value with one name in place of another.
func (f *Firing) substitute(id, old, name uint64) uint64 {
	if id == old {
		return name
	}
	if !slices.Contains(f.namesIn(id), old) {
		return id
	}
	v := f.values[id]
	parts := make([]uint64, len(v.Parts))
	for i, part := range v.Parts {
		parts[i] = f.substitute(part, old, name)
	}
	return f.newValue(&link.PinValue{Code: v.Code, Type: v.Type, ReadOnly: v.ReadOnly, Parts: parts}).Id
}

// namesIn lists the SSA names and register variables in an operand.
func (f *Firing) namesIn(id uint64) []uint64 {
	v := f.values[id]
	if v.GetIsRegister() || v.GetCode() == link.PinValue_SSA {
		return []uint64{id}
	}
	if v == nil || v.Code == link.PinValue_DECL || v.Code == link.PinValue_FIELD || v.Code == link.PinValue_SCOPE {
		return nil
	}
	var names []uint64
	for _, part := range v.Parts {
		names = append(names, f.namesIn(part)...)
	}
	return names
}
