package ir

import (
	"fmt"
	"slices"
)

// RepairSSA treats registers as assignments to one variable. It makes each use
// of the first read the assignment that last ran, and adds phis where several meet.
//
// It looks backwards from each use, as in Braun et al., "Simple and efficient
// construction of static single assignment form" (2013).
func (e *Editor) RepairSSA(reg *Value, others ...*Value) error {
	r := repair{editor: e, reg: reg, defs: map[*Block][]*Value{}, atStart: map[*Block]*reaching{}, leaves: map[*Value]*reaching{}}
	for _, def := range append([]*Value{reg}, others...) {
		if def.kind != Reg || !reg.typ.Accepts(def.typ) {
			must(fmt.Errorf("%v and %v are not registers of one type", reg, def))
		}
		if def.IsAbnormal() {
			return fmt.Errorf("repairing %v: %w", def, ErrAbnormal)
		}
		if def.def != nil {
			r.defs[def.def.block] = append(r.defs[def.def.block], def)
		}
	}
	for b := range r.defs {
		r.defOrder = append(r.defOrder, e.fn.Dominators().node(b).enter)
	}
	slices.Sort(r.defOrder)
	uses := r.findUses()
	r.dropTrivialPhis()
	for _, use := range uses {
		if err := r.check(use.value); err != nil {
			return err
		}
	}
	for _, use := range uses {
		if v := r.materialize(use.value); use.edge != nil {
			e.SetIncoming(use.instr, use.edge, v)
		} else if v != reg {
			e.ReplaceIn(use.instr, reg, v)
		}
	}
	return nil
}

// A repair plans all phis before it adds any, so that a failure leaves the function unchanged.
type repair struct {
	editor   *Editor
	reg      *Value
	defs     map[*Block][]*Value
	defOrder []int // of those blocks, in the walk over the dominator tree
	leaves   map[*Value]*reaching
	atStart  map[*Block]*reaching
	phis     []*reaching
}

// A reaching is a reaching definition: a register if value is set, a planned phi
// if block is, and otherwise undefined.
type reaching struct {
	value   *Value
	block   *Block
	args    []*reaching // by predecessor; nil for an unreachable one
	same    *reaching   // what a trivial phi stands for
	checked bool
}

type repairedUse struct {
	instr *Instr
	edge  *Edge // if instr is a phi
	value *reaching
}

func (r *repair) reachable(b *Block) bool { return r.editor.fn.Dominators().Contains(b) }

func (r *repair) findUses() []repairedUse {
	var uses []repairedUse
	for _, user := range r.reg.Uses() {
		if user.op != Phi {
			if r.reachable(user.block) {
				uses = append(uses, repairedUse{user, nil, r.before(user.block, user)})
			}
			continue
		}
		for n, edge := range user.block.preds {
			if user.args[n] == r.reg && r.reachable(edge.from) {
				uses = append(uses, repairedUse{user, edge, r.before(edge.from, nil)})
			}
		}
	}
	return uses
}

// before finds the definition that reaches an instruction of b, or b's end if that is nil.
func (r *repair) before(b *Block, i *Instr) *reaching {
	var last *Value
	for _, def := range r.defs[b] {
		if (i == nil || def.def.precedes(i)) && (last == nil || last.def.precedes(def.def)) {
			last = def
		}
	}
	if last != nil {
		return r.leaf(last)
	}
	// Any way from a definition to b passes this block afterwards.
	b = r.editor.fn.Dominators().highest(b, r.dominatesNoDef)
	switch {
	case r.atStart[b] != nil:
	case len(b.preds) == 0 && (r.reg.IsParam() || r.reg.IsUndefined()):
		r.atStart[b] = r.leaf(r.reg)
	case len(b.preds) == 0:
		r.atStart[b] = &reaching{}
	case len(b.preds) == 1:
		found := r.before(b.preds[0].from, nil)
		r.atStart[b] = found
	default:
		phi := &reaching{block: b, args: make([]*reaching, len(b.preds))}
		r.atStart[b] = phi
		for n, edge := range b.preds {
			if r.reachable(edge.from) {
				phi.args[n] = r.before(edge.from, nil)
			}
		}
		r.phis = append(r.phis, phi)
	}
	return r.atStart[b]
}

func (r *repair) dominatesNoDef(b *Block) bool {
	node := r.editor.fn.Dominators().node(b)
	n, _ := slices.BinarySearch(r.defOrder, node.enter)
	return n == len(r.defOrder) || r.defOrder[n] >= node.exit
}

func (r *repair) leaf(v *Value) *reaching {
	if r.leaves[v] == nil {
		r.leaves[v] = &reaching{value: v}
	}
	return r.leaves[v]
}

func (d *reaching) resolved() *reaching {
	if d == nil || d.same == nil {
		return d
	}
	d.same = d.same.resolved()
	return d.same
}

func (r *repair) dropTrivialPhis() {
	for count := -1; count != len(r.phis); {
		count = len(r.phis)
		r.phis = slices.DeleteFunc(r.phis, func(phi *reaching) bool {
			var only *reaching
			for _, arg := range phi.args {
				if arg = arg.resolved(); arg != nil && arg != phi && arg != only {
					if only != nil {
						return false
					}
					only = arg
				}
			}
			phi.same = only
			return true
		})
	}
}

func (r *repair) check(d *reaching) error {
	if d = d.resolved(); d == nil || d.value != nil || d.checked {
		return nil
	}
	d.checked = true
	if d.block == nil {
		return fmt.Errorf("repairing %v: %w", r.reg, ErrUndefined)
	}
	if d.block.HasAbnormalPred() {
		return fmt.Errorf("repairing %v at %v: %w", r.reg, d.block, ErrAbnormal)
	}
	for _, arg := range d.args {
		if err := r.check(arg); err != nil {
			return err
		}
	}
	return nil
}

func (r *repair) materialize(d *reaching) *Value {
	if d == nil {
		return r.reg // for an edge that will be dropped
	}
	if d = d.resolved(); d.value == nil {
		d.value = r.editor.fn.newReg(r.reg.typ, r.reg.name)
		phi := &Instr{op: Phi, results: []*Value{d.value}, args: make([]*Value, len(d.args))}
		for n, arg := range d.args {
			phi.args[n] = r.materialize(arg)
		}
		d.block.insert(phi, nil)
	}
	return d.value
}
