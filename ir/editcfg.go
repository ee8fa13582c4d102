package ir

import (
	"fmt"
	"slices"
)

// NewBlock adds an empty block without edges. End it with Jump,
// Branch or Return. A block that nothing leads to is dropped in the end.
func (e *Editor) NewBlock() *Block { return e.fn.newBlock() }

// Jump makes a block go on to a target, in place of its If, Switch or Return
// and the edges that it had. It returns the new edge.
func (e *Editor) Jump(b *Block, to Target) (*Edge, error) {
	if err := e.removeExits(b, to); err != nil {
		return nil, err
	}
	return b.connect(Next, to), nil
}

// Branch is like Jump, but ends the block with a comparison: it goes to yes if
// `x compare y` holds, and otherwise to no. It returns the If.
func (e *Editor) Branch(b *Block, compare Op, x, y *Value, yes, no Target) (*Instr, error) {
	test := &Instr{op: If, compare: compare, args: []*Value{x, y}}
	must(e.fn.checkNew(test))
	near := b.last
	if err := e.removeExits(b, yes, no); err != nil {
		return nil, err
	}
	if near != nil {
		test.near, test.pos = near.near, near.pos
	}
	b.insert(test, nil)
	b.connect(True, yes)
	b.connect(False, e.distinct(b, no))
	return test, nil
}

// Return is like Jump, but ends the block by returning v, which is nil in a
// void function, and a local for a struct or union.
func (e *Editor) Return(b *Block, v *Value) error {
	ret := &Instr{op: Return}
	if v != nil {
		ret.args = []*Value{v}
	}
	if err := e.fn.checkNew(ret); err != nil {
		return err
	}
	if err := e.removeExits(b); err != nil {
		return err
	}
	b.insert(ret, nil)
	return nil
}

// SetPos gives a new instruction the source position of another, which may have been deleted.
func (e *Editor) SetPos(i, like *Instr) {
	if i.origin == 0 {
		i.near, i.pos = like.near, like.pos
	}
}

// removeExits removes b's terminator and outgoing edges, if edges to the targets can take their place.
func (e *Editor) removeExits(b *Block, targets ...Target) error {
	last := b.Terminator()
	if last != nil && last.op != If && last.op != Switch && last.op != Return {
		return fmt.Errorf("ending %v after `%v`: %w", b, last, ErrNoPlace)
	}
	if slices.ContainsFunc(b.succs, (*Edge).IsFixed) {
		return fmt.Errorf("ending %v: %w", b, ErrFixedEdge)
	}
	for _, t := range targets {
		if err := e.checkTarget(t); err != nil {
			return err
		}
	}
	b.disconnect(anyEdge)
	if last != nil {
		last.unlink()
	}
	return nil
}

func (e *Editor) checkTarget(t Target) error {
	if len(t.Args) != len(t.Block.phis) {
		must(fmt.Errorf("%v has %d phis, but is given %d arguments", t.Block, len(t.Block.phis), len(t.Args)))
	}
	if t.Block == e.fn.Entry() || e.fn.onlyAbnormallyEntered(t.Block) {
		return fmt.Errorf("an edge to %v: %w", t.Block, ErrNoPlace)
	}
	return nil
}

func (f *Func) onlyAbnormallyEntered(b *Block) bool {
	return len(b.preds) > 0 && !slices.ContainsFunc(b.preds, func(e *Edge) bool { return e.kind != Abnormal })
}

// distinct returns t, or if from has an edge to it already, a new empty block that jumps to it.
func (e *Editor) distinct(from *Block, t Target) Target {
	if !slices.ContainsFunc(from.succs, func(edge *Edge) bool { return edge.to == t.Block }) {
		return t
	}
	between := e.NewBlock()
	between.connect(Next, t)
	return To(between)
}

// Redirect makes an edge lead elsewhere. If its source leads there already, the
// edge goes through a new empty block.
func (e *Editor) Redirect(edge *Edge, to Target) error {
	if edge.IsFixed() || edge.kind == Exception {
		return fmt.Errorf("redirecting the %v edge %v: %w", edge.kind, edge, ErrFixedEdge)
	}
	if err := e.checkTarget(to); err != nil {
		return err
	}
	edge.detach()
	edge.attach(e.distinct(edge.from, to))
	return nil
}

// SetSource makes a Next edge leave another block, as Jump would. So the phis
// at its end take from that block what they took from the old one, which is
// left without a way on.
func (e *Editor) SetSource(edge *Edge, from *Block) error {
	if edge.kind != Next || edge.from.Terminator() != nil {
		return fmt.Errorf("moving the edge %v: %w", edge, ErrFixedEdge)
	}
	if edge.from == from {
		return nil
	}
	if err := e.removeExits(from); err != nil {
		return err
	}
	edge.from.succs = slices.DeleteFunc(edge.from.succs, func(other *Edge) bool { return other == edge })
	edge.from, from.succs = from, []*Edge{edge}
	e.fn.edgesChanged()
	return nil
}

// SplitEdge puts a new empty block on an edge, which then leads to it.
func (e *Editor) SplitEdge(edge *Edge) (*Block, error) {
	if edge.IsFixed() {
		return nil, fmt.Errorf("splitting the %v edge %v: %w", edge.kind, edge, ErrFixedEdge)
	}
	// The new edge takes over the old one's slot, and with it the phi arguments.
	between := e.NewBlock()
	out := &Edge{from: between, to: edge.to, kind: Next, index: edge.index}
	out.to.preds[out.index] = out
	between.preds, between.succs = []*Edge{edge}, []*Edge{out}
	edge.to, edge.index = between, 0
	e.fn.registers.splitting(out)
	return between, nil
}

// SplitBefore moves an instruction, all after it, and its block's outgoing
// edges to a new block, which it returns. The old block goes on to the new one.
// That takes time for each instruction moved, so split a long block from its end.
func (e *Editor) SplitBefore(i *Instr) (*Block, error) {
	mustBeLive(i)
	if i.op == Phi || i.StartsBlock() {
		return nil, fmt.Errorf("splitting before `%v`: %w", i, ErrNoPlace)
	}
	head, tail := i.block, e.NewBlock()
	tail.first, tail.last, head.last, tail.ranked = i, head.last, i.prev, head.ranked
	if i.prev != nil {
		i.prev.next, i.prev = nil, nil
	} else {
		head.first = nil
	}
	for moved := i; moved != nil; moved = moved.next {
		moved.block = tail
	}
	moveExits(head, tail)
	return tail, nil
}

// SplitAfter returns a new block in which the code after an instruction goes on.
func (e *Editor) SplitAfter(i *Instr) (*Block, error) {
	b, err := e.After(i)
	if err != nil {
		return nil, err
	}
	if b.before != nil {
		return e.SplitBefore(b.before)
	}
	tail := e.NewBlock()
	moveExits(b.block, tail)
	return tail, nil
}

func moveExits(head, tail *Block) {
	tail.succs, head.succs = head.succs, nil
	for _, edge := range tail.succs {
		edge.from = tail
	}
	head.connect(Next, To(tail))
}

// Preheader returns a block that runs once each time before a loop is entered,
// and leads only to its header. It makes one if need be.
func (e *Editor) Preheader(l *Loop) (*Block, error) {
	// Blocks made since l was found are known only to a fresh analysis.
	if slices.ContainsFunc(l.Header().preds, func(in *Edge) bool { return int(in.from.id) >= len(l.forest.rank) }) {
		if fresh := l.Header().Loop(); fresh != nil && fresh.Header() == l.Header() {
			l = fresh
		}
	}
	entries := l.Entries()
	if l.IsIrreducible() || len(entries) == 0 {
		return nil, fmt.Errorf("a preheader for the loop at %v: %w", l.Header(), ErrNoPlace)
	}
	if first := entries[0]; len(entries) == 1 {
		if first.kind == Next && first.from.Terminator() == nil && len(first.from.succs) == 1 {
			return first.from, nil
		}
		return e.SplitEdge(first)
	}
	if slices.ContainsFunc(entries, (*Edge).IsFixed) {
		return nil, fmt.Errorf("a preheader for the loop at %v: %w", l.Header(), ErrFixedEdge)
	}
	preheader, onward := e.NewBlock(), To(l.Header())
	for _, phi := range l.Header().phis {
		merged := &Instr{op: Phi, results: []*Value{e.NewReg(phi.Type())}}
		preheader.insert(merged, nil)
		onward.Args = append(onward.Args, merged.Result())
	}
	for _, entry := range entries {
		if entry.kind == Exception {
			between, _ := e.SplitEdge(entry)
			entry = between.succs[0]
		}
		args := entry.Target().Args
		entry.detach()
		entry.attach(e.distinct(entry.from, To(preheader, args...)))
	}
	preheader.connect(Next, onward)
	return preheader, nil
}
