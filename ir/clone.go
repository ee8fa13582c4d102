package ir

import (
	"fmt"
	"slices"
)

// A Clone maps some blocks, and what they hold, to their copies.
type Clone struct {
	editor    *Editor
	blocks    map[*Block]*Block
	instrs    map[*Instr]*Instr
	regs      map[*Value]*Value
	originals []*Value // the keys of regs, in order
}

// CloneBlocks copies blocks. Edges among them lead to the copies, and edges out
// of them lead where the originals do. Nothing leads to the copies yet: use
// Redirect or Branch, and then [Clone.RepairSSA].
func (e *Editor) CloneBlocks(blocks []*Block) (*Clone, error) {
	for _, b := range blocks {
		if err := b.checkCopyable(); err != nil {
			return nil, err
		}
	}
	c := &Clone{editor: e, blocks: map[*Block]*Block{}, instrs: map[*Instr]*Instr{}, regs: map[*Value]*Value{}}
	for _, b := range blocks {
		if c.blocks[b] != nil {
			must(fmt.Errorf("%v is to be cloned twice", b))
		}
		c.copyBlock(b)
	}
	for _, b := range blocks {
		for _, i := range c.blocks[b].Instrs() {
			i.mapRegs(func(reg *Value, _ bool) *Value { return c.Value(reg) })
		}
		c.copyEdges(b)
	}
	return c, nil
}

// CloneLoop is CloneBlocks for the blocks of a loop.
func (e *Editor) CloneLoop(l *Loop) (*Clone, error) { return e.CloneBlocks(l.Blocks()) }

// CanClone reports whether CloneBlocks would accept b.
func (b *Block) CanClone() bool { return b.checkCopyable() == nil }

func (b *Block) checkCopyable() error {
	if b.HasAbnormalPred() || slices.ContainsFunc(b.succs, (*Edge).IsFixed) {
		return fmt.Errorf("cloning %v, which has a fixed edge: %w", b, ErrUnique)
	}
	for _, i := range b.all() {
		// A pass cannot make a register of unknown size, as a scalable vector is.
		unsized := slices.ContainsFunc(i.results, func(v *Value) bool { return v.kind == Reg && !v.typ.sized() })
		if i.IsUnique() || i.MustTail() || unsized {
			return fmt.Errorf("cloning `%v`: %w", i, ErrUnique)
		}
		if slices.ContainsFunc(i.results, (*Value).IsAbnormal) {
			return fmt.Errorf("cloning `%v`: %w", i, ErrAbnormal)
		}
	}
	return nil
}

func (c *Clone) copyBlock(b *Block) {
	twin := c.editor.NewBlock()
	if twin.origin = b.origin; int(b.id) <= len(b.fn.snapshot.blocks) {
		twin.origin = b.id
	}
	c.blocks[b] = twin
	for _, i := range b.all() {
		copied := i.duplicate()
		if i.op == Phi {
			copied.args = nil // each edge brings its own
		}
		twin.insert(copied, nil)
		c.instrs[i] = copied
		for n, result := range i.results {
			if result.kind == Reg {
				c.regs[result] = copied.results[n]
				c.originals = append(c.originals, result)
			}
		}
	}
}

func (c *Clone) copyEdges(b *Block) {
	edges := make(map[*Edge]*Edge, len(b.succs))
	for _, edge := range b.succs {
		target := edge.Target()
		for n, arg := range target.Args {
			target.Args[n] = c.Value(arg)
		}
		target.Block = c.Block(edge.to)
		edges[edge] = c.blocks[b].connect(edge.kind, target)
		// An exception needs its own landing pad, or else its original one.
		if edge.kind == Exception && (target.Block != edge.to || int(edge.to.id) > len(b.fn.snapshot.blocks)) {
			_, _ = c.editor.SplitEdge(edges[edge])
			if target.Block == edge.to {
				_, _ = c.editor.SplitEdge(edge)
			}
		}
	}
	if last := c.blocks[b].last; last != nil {
		for n := range last.cases {
			last.cases[n].Edge = edges[last.cases[n].Edge]
		}
	}
}

// Block returns the copy of b, or b if it was not cloned.
func (c *Clone) Block(b *Block) *Block {
	if twin := c.blocks[b]; twin != nil {
		return twin
	}
	return b
}

// Instr returns the copy of i, or nil if it was not cloned.
func (c *Clone) Instr(i *Instr) *Instr { return c.instrs[i] }

// Value returns v as the copies see it.
func (c *Clone) Value(v *Value) *Value {
	return v.mapRegs(func(reg *Value, _ bool) *Value {
		if twin := c.regs[reg]; twin != nil {
			return twin
		}
		return reg
	}, false)
}

// RepairSSA calls [Editor.RepairSSA] for each cloned register and its copy. Call
// it once the edges are final. After an error, some registers may be repaired.
func (c *Clone) RepairSSA() error {
	c.editor.fn.indexUses()
	for _, reg := range c.originals {
		if twin := c.regs[reg]; !staysInItsBlock(reg, twin) {
			if err := c.editor.RepairSSA(reg, twin); err != nil {
				return err
			}
		}
	}
	return nil
}

// staysInItsBlock reports whether reg is read only where its twin cannot reach, as most are.
func staysInItsBlock(reg, twin *Value) bool {
	if reg.def == nil || twin.def == nil || twin.def.block == reg.def.block {
		return false
	}
	return !slices.ContainsFunc(reg.users, func(user *Instr) bool {
		return user.block != reg.def.block || !reg.def.precedes(user)
	})
}
