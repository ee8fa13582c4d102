package main

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A scrambler makes edits that keep a function's meaning.
type scrambler struct {
	e  *pass.Editor
	fn *ir.Func
	r  *rand.Rand

	reckless bool // it also makes edits that do not keep it
}

func (s scrambler) run(count int) error {
	type edit struct {
		name string
		make func(*ir.Instr) error
	}
	edits := []edit{
		{"split edge", s.splitEdge}, {"split block", s.splitBlock}, {"spill", s.spill},
		{"compute", s.compute}, {"call", s.call}, {"recompute", s.recompute},
		{"duplicate tail", s.duplicateTail}, {"version loop", s.versionLoop}, {"diamond", s.diamond},
		{"preheader", s.preheader}, {"invert", s.invert}, {"sink", s.sink},
		{"keyed", s.keyed}, {"builtin", s.throughBuiltin}, {"other call", s.otherCall}, {"never stop", s.neverStop}, {"indirect", s.indirect},
	}
	if s.reckless {
		edits = append(edits, edit{"disrupt", s.disrupt}, edit{"disrupt", s.disrupt})
	}
	for range count {
		at, edit := pick(s.r, slices.Collect(s.fn.Instrs())), pick(s.r, edits)
		if at == nil || s.hasTailCall() || s.fn.HasRegisterVariables() {
			return nil
		}
		switch err := edit.make(at); {
		case err == nil:
			s.e.Count(edit.name, 1)
		case errors.Is(err, ir.ErrFixedEdge), errors.Is(err, ir.ErrNoPlace), errors.Is(err, ir.ErrUnique), errors.Is(err, ir.ErrAbnormal):
			s.e.Count("declined", 1)
		default:
			return err
		}
	}
	return nil
}

func (s scrambler) hasTailCall() bool {
	return slices.ContainsFunc(slices.Collect(s.fn.InstrsOf(ir.Call)), (*ir.Instr).MustTail)
}

// scalar returns the instruction's result, if new code may use it anywhere that it dominates.
func scalar(i *ir.Instr) *ir.Value {
	if v := i.Result(); v != nil && v.Kind() == ir.Reg && v.Type().IsScalar() && !v.IsAbnormal() {
		return v
	}
	return nil
}

// after returns a builder for just after i, and the uses of its result, which all come later.
func (s scrambler) after(i *ir.Instr) (*ir.Builder, []*ir.Instr, error) {
	if scalar(i) == nil || i.Op() == ir.Phi && i.Block().HasAbnormalPred() {
		return nil, nil, ir.ErrNoPlace
	}
	users := i.Result().Uses()
	if slices.ContainsFunc(users, func(user *ir.Instr) bool { return user.Block().HasAbnormalPred() }) {
		return nil, nil, ir.ErrAbnormal
	}
	b, err := s.e.After(i)
	return b, users, err
}

func (s scrambler) reroute(users []*ir.Instr, old, v *ir.Value) {
	for _, user := range users {
		s.e.ReplaceIn(user, old, v)
	}
}

func (s scrambler) splitEdge(i *ir.Instr) error {
	edge := pick(s.r, i.Block().Succs())
	if edge == nil {
		return ir.ErrNoPlace
	}
	_, err := s.e.SplitEdge(edge)
	return err
}

func (s scrambler) splitBlock(i *ir.Instr) error {
	_, err := pick(s.r, []func(*ir.Instr) (*ir.Block, error){s.e.SplitBefore, s.e.SplitAfter})(i)
	return err
}

// spill sends a result through memory, in one of several ways.
func (s scrambler) spill(i *ir.Instr) error {
	b, users, err := s.after(i)
	if err != nil {
		return err
	}
	v := i.Result()
	t := v.Type()
	if t.Kind() == ir.PointerType {
		t = b.PointerTo(t.Elem())
	}
	if size, _ := t.Size(); t.IsConst() || t.Align() > int(size) {
		return ir.ErrNoPlace
	}
	slot := b.NewLocal("slot", t)
	switch s.r.IntN(3) {
	case 1:
		slot = b.Element(b.NewLocal("slots", b.ArrayOf(t, 3)), b.Copy(b.Int(b.CIntType(), 2)))
	case 2:
		slot = b.Deref(b.AddrOf(slot), t, 0)
	}
	b.Store(slot, v)
	s.reroute(users, v, b.Load(slot))
	return nil
}

// compute replaces a result by arithmetic that gives it again.
func (s scrambler) compute(i *ir.Instr) error {
	b, users, err := s.after(i)
	if err != nil {
		return err
	}
	v := i.Result()
	same := b.Select(b.Op(ir.Eq, v, b.Zero(v.Type())), v, b.Copy(v))
	switch t := v.Type(); {
	case t.Kind() == ir.PointerType:
		same = b.PtrAdd(same, b.Op(ir.PtrDiff, v, same))
	case t.Kind() == ir.FloatType:
		same = b.Op(ir.Neg, b.Op(ir.Neg, same))
	case t.Bits() <= 64:
		u64 := b.UintType(64)
		key := b.Uint(u64, s.r.Uint64())
		same = b.Convert(b.Sub(b.Op(ir.Not, b.Op(ir.Not, b.Add(b.Convert(same, u64), key))), key), t)
	}
	s.reroute(users, v, same)
	return nil
}

func (s scrambler) call(i *ir.Instr) error {
	b := pick(s.r, []*ir.Builder{s.e.Before(i), s.e.AtStart(i.Block()), s.e.AtEnd(i.Block())})
	strlen := b.Extern("strlen", b.FuncType(b.SizeType(), b.PointerTo(b.IntType(8))))
	b.Store(b.Shared("scramble_length", b.SizeType()), b.Call(strlen, b.CString("a\xff\"text")))
	return nil
}

func (s scrambler) recompute(i *ir.Instr) error {
	if !i.Op().IsArithmetic() && i.Op() != ir.Load || i.HasSideEffects() || i.EndsBlock() || i.Result().IsAbnormal() {
		return ir.ErrUnique
	}
	twin, err := s.e.Before(i).Duplicate(i)
	if err == nil {
		s.e.Replace(i, twin.Result())
	}
	return err
}

// sink moves arithmetic to just before its only use.
func (s scrambler) sink(i *ir.Instr) error {
	if !i.Op().IsArithmetic() || i.MayTrap() || scalar(i) == nil || slices.ContainsFunc(slices.Collect(i.Regs()), (*ir.Value).IsAbnormal) {
		return ir.ErrNoPlace
	}
	users := i.Result().Uses()
	if len(users) != 1 || users[0].Op() == ir.Phi || users[0].StartsBlock() {
		return ir.ErrNoPlace
	}
	return s.e.Before(users[0]).Move(i)
}

// unknown returns a test that GCC cannot fold. It always holds at run time.
func unknown(b *ir.Builder) (x, y *ir.Value) {
	return b.Load(b.Shared("scramble_zero", b.CIntType())), b.Zero(b.CIntType())
}

// fork makes an edge choose at run time between its target and a copy of some blocks.
func (s scrambler) fork(edge *ir.Edge, blocks []*ir.Block) error {
	// A failed repair cannot be undone, and abnormal edges are what makes one fail.
	if slices.ContainsFunc(s.fn.Blocks(), (*ir.Block).HasAbnormalPred) || edge.IsFixed() {
		return ir.ErrAbnormal
	}
	if slices.ContainsFunc(blocks, func(b *ir.Block) bool { return !b.CanClone() }) {
		return ir.ErrUnique
	}
	between, err := s.e.SplitEdge(edge)
	if err != nil {
		return err
	}
	clone, err := s.e.CloneBlocks(blocks)
	if err != nil {
		return err
	}
	original := between.Succs()[0].Target()
	x, y := unknown(s.e.AtEnd(between))
	copied := ir.To(clone.Block(original.Block), original.Args...)
	if _, err := s.e.Branch(between, pick(s.r, []ir.Op{ir.Eq, ir.Ne}), x, y, copied, original); err != nil {
		return err
	}
	return clone.RepairSSA()
}

func (s scrambler) duplicateTail(i *ir.Instr) error {
	edge := pick(s.r, i.Block().Preds())
	if edge == nil {
		return ir.ErrNoPlace
	}
	return s.fork(edge, []*ir.Block{i.Block()})
}

func (s scrambler) versionLoop(i *ir.Instr) error {
	loop := i.Block().Loop()
	if loop == nil || len(loop.Blocks()) > 40 {
		return ir.ErrNoPlace
	}
	return s.fork(pick(s.r, loop.Entries()), loop.Blocks())
}

// diamond sends a result through a branch and a phi.
func (s scrambler) diamond(i *ir.Instr) error {
	b, users, err := s.after(i)
	if err != nil {
		return err
	}
	v := i.Result()
	x, y := unknown(b)
	head := x.Def().Block()
	tail, err := s.e.SplitAfter(x.Def())
	if err != nil {
		return err
	}
	if _, err := s.e.Branch(head, ir.Eq, x, y, ir.To(tail), ir.To(tail)); err != nil {
		return err
	}
	phi, err := s.e.NewPhi(tail, v.Type(), func(edge *ir.Edge) *ir.Value {
		if edge.Kind() == ir.True {
			return v
		}
		return s.e.Zero(v.Type())
	})
	if err == nil {
		s.reroute(users, v, phi.Result())
	}
	return err
}

func (s scrambler) preheader(i *ir.Instr) error {
	if i.Block().Loop() == nil {
		return ir.ErrNoPlace
	}
	_, err := s.e.Preheader(i.Block().Loop())
	return err
}

func (s scrambler) invert(i *ir.Instr) error {
	b := i.Block()
	test := b.Terminator()
	if test == nil || !test.Compare().IsComparison() || !test.Arg(0).Type().IsScalar() || test.Arg(0).Type().Kind() == ir.FloatType {
		return ir.ErrNoPlace
	}
	_, err := s.e.Branch(b, test.Compare().Negated().Swapped(), test.Arg(1), test.Arg(0), b.Succ(ir.False).Target(), b.Succ(ir.True).Target())
	return err
}
