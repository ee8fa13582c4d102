package ir

import (
	"fmt"
	"slices"
)

// A Builder adds instructions at one point, each after the one before. They get
// the source position of the code there. The embedded Editor makes the types,
// constants and places that they need.
type Builder struct {
	*Editor
	block  *Block
	before *Instr // nil for the end of block
	near   *Instr
}

// Block returns the block that the builder adds to.
func (b *Builder) Block() *Block {
	if b.before != nil {
		mustBeLive(b.before)
		return b.before.block
	}
	return b.block
}

// Before returns a builder whose code runs just before an instruction. For a
// phi that is [Editor.AtStart]. For one that must start its block, such as
// setjmp, the code goes on the ordinary edge into the block, so it does not run
// again on the second return; without exactly one such edge, it is AtStart too.
func (e *Editor) Before(i *Instr) *Builder {
	mustBeLive(i)
	if i.StartsBlock() && i.prev == nil {
		ordinary := slices.DeleteFunc(i.block.Preds(), func(edge *Edge) bool { return edge.kind == Abnormal })
		if len(ordinary) == 1 {
			if b, err := e.OnEdge(ordinary[0]); err == nil {
				b.near = i
				return b
			}
		}
	}
	if i.op == Phi || i.StartsBlock() && i.prev == nil {
		return e.AtStart(i.block)
	}
	return &Builder{e, i.block, i, i}
}

// After returns a builder whose code runs when an instruction has completed
// normally. That is after all phis for a phi, and on the Next edge for a call
// that may throw or jump. It fails for an instruction that no code can follow:
// a branch, a call that never returns, a musttail call.
func (e *Editor) After(i *Instr) (*Builder, error) {
	mustBeLive(i)
	if first := i.block.first; i.op == Phi && first != nil && first.StartsBlock() {
		i = first
	}
	switch {
	case i.op == Phi:
		return e.AtStart(i.block), nil
	case i.MustTail() || i.NeverReturns() || i.EndsBlock() && i.block.Succ(Next) == nil:
		return nil, fmt.Errorf("after `%v`: %w", i, ErrNoPlace)
	case !i.EndsBlock():
		return &Builder{e, i.block, i.next, i}, nil
	}
	b, err := e.OnEdge(i.block.Succ(Next))
	if err == nil {
		b.near = i
	}
	return b, err
}

// AtStart returns a builder for the first place in a block where code can go:
// after the phis, and after an instruction that must be first.
func (e *Editor) AtStart(b *Block) *Builder {
	if b.first == nil || !b.first.StartsBlock() {
		return &Builder{e, b, b.first, b.first}
	}
	if after, err := e.After(b.first); err == nil {
		return after
	}
	// GCC's dispatcher for abnormal edges is a fiction that never runs, and so
	// does code for it: it goes to a block that nothing leads to.
	return &Builder{e, e.NewBlock(), nil, b.first}
}

// AtEnd returns a builder for the end of a block, before its terminator.
func (e *Editor) AtEnd(b *Block) *Builder {
	if last := b.Terminator(); last != nil {
		return e.Before(last)
	}
	return &Builder{e, b, nil, b.last}
}

// OnEdge returns a builder whose code runs exactly when an edge is taken. It
// splits the edge if need be.
func (e *Editor) OnEdge(edge *Edge) (*Builder, error) {
	from, to := edge.from, edge.to
	switch {
	case edge.kind == Next && len(from.succs) == 1 && from.Terminator() == nil:
		return e.AtEnd(from), nil
	case edge.kind != Abnormal && len(to.preds) == 1 && len(to.phis) == 0 && (to.first == nil || !to.first.StartsBlock()):
		return &Builder{e, to, to.first, from.last}, nil
	}
	between, err := e.SplitEdge(edge)
	if err != nil {
		return nil, err
	}
	return &Builder{e, between, nil, from.last}, nil
}

// add places a new instruction, and returns its result.
func (b *Builder) add(i *Instr) *Value {
	must(b.fn.checkNew(i))
	i.deriveFlags(b.fn)
	if b.near != nil {
		i.near, i.pos = b.near.near, b.near.pos
	}
	b.place(i)
	b.fn.registers.added(i)
	return i.Result()
}

func (b *Builder) place(i *Instr) {
	block, before := b.point()
	block.insert(i, before)
}

// point returns where the next instruction goes: before another, or last if that is nil.
func (b *Builder) point() (*Block, *Instr) {
	if b.before == nil {
		return b.block, b.block.Terminator() // it may have got one since
	}
	return b.Block(), b.before
}

// split ends a block where the builder is, and returns it. The builder goes on in a new one.
func (b *Builder) split() *Block {
	head, before := b.point()
	if before == nil {
		b.block = b.NewBlock()
		moveExits(head, b.block)
		return head
	}
	tail, err := b.SplitBefore(before)
	must(err)
	if b.before == nil {
		b.block = tail
	}
	return head
}

// If returns a builder for code that runs only if the bool cond holds, and then goes on
// here. The block is split, which takes time for each instruction after this point.
func (b *Builder) If(cond *Value) *Builder {
	head, then := b.split(), b.NewBlock()
	onward := To(b.Block())
	test, err := b.Branch(head, Ne, cond, b.Zero(b.BoolType()), To(then), onward)
	must(err)
	if b.near != nil {
		b.SetPos(test, b.near)
	}
	then.connect(Next, onward)
	return &Builder{b.Editor, then, nil, b.near}
}

// Move takes an instruction from where it is and puts it here. The pass must
// see to it that this keeps the program's meaning.
func (b *Builder) Move(i *Instr) error {
	mustBeLive(i)
	if i.op == Phi || i.EndsBlock() || i.StartsBlock() || i.MustTail() {
		return fmt.Errorf("moving `%v`: %w", i, ErrNoPlace)
	}
	if b.before == i {
		b.block, b.before = i.block, i.next
		return nil
	}
	if !b.canTake(i) {
		return fmt.Errorf("moving `%v`: %w", i, ErrRegister)
	}
	i.unlink()
	b.place(i)
	return nil
}

// Duplicate puts a copy of an instruction here, with new registers as results.
func (b *Builder) Duplicate(i *Instr) (*Instr, error) {
	mustBeLive(i)
	if i.op == Phi || i.EndsBlock() || i.IsUnique() || i.MustTail() {
		return nil, fmt.Errorf("copying `%v`: %w", i, ErrUnique)
	}
	if !b.canTake(i) {
		return nil, fmt.Errorf("copying `%v`: %w", i, ErrRegister)
	}
	c := i.duplicate()
	b.place(c)
	return c, nil
}

func (i *Instr) duplicate() *Instr {
	c := *i
	c.id, c.block, c.prev, c.next = 0, nil, nil, nil
	c.args, c.results, c.cases = slices.Clone(i.args), slices.Clone(i.results), slices.Clone(i.cases)
	for n, result := range c.results {
		if result.kind == Reg {
			c.results[n] = i.block.fn.newReg(result.typ, result.name)
		}
	}
	return &c
}
