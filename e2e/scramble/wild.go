package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// mutate changes the reply's patch at the level of the protocol, as a faulty
// pass in another language might, and keeps what verifies.
func mutate(unit *ir.Unit, call host.Call, reply *wire.Reply, r *rand.Rand) error {
	m := mutator{r: r, fn: new(wire.Function)}
	tries, err := strconv.Atoi(call.Options["tries"])
	if err := errors.Join(err, m.fn.UnmarshalVT(call.Function)); err != nil {
		return err
	}
	for _, b := range m.fn.Blocks {
		m.first = append(m.first, uint32(len(m.stmts)+1))
		m.stmts = append(m.stmts, b.Stmts...)
	}
	accepted, refused := &wire.Counter{Name: "accepted"}, &wire.Counter{Name: "refused"}
	reply.Counters = append(reply.Counters, accepted, refused)
	mutations := []func(){
		m.swap, m.move, m.drop, m.duplicate, m.changeOperand, m.changeOperand, m.changeResult, m.retarget,
		m.changeOp, m.invent, m.invent, m.invent, m.redefine, m.changeEnd, m.splitEdge,
		m.inventGlobal, m.inventGlobal, m.changeGlobal, m.inventConstructor, m.inventCall, m.inventCall, m.changeCallee, m.inventAsm,
	}
	for range tries {
		m.patch = new(wire.Patch)
		proto.Merge(m.patch, reply.Patch)
		pick(r, mutations)()
		encoded, err := m.patch.MarshalVT()
		if err != nil {
			return err
		}
		// Not host.Verify, which would hide a panic.
		fn, err := unit.Decode(call.Function)
		if err != nil {
			return fmt.Errorf("decoding again: %w", err)
		}
		if len(m.patch.Blocks) == 0 || fn.Apply(encoded) != nil {
			refused.Add++
			continue
		}
		accepted.Add++
		reply.Patch = m.patch
	}
	return nil
}

type mutator struct {
	r     *rand.Rand
	fn    *wire.Function
	stmts []*wire.Stmt
	first []uint32 // the id of each block's first statement
	patch *wire.Patch
}

func (m *mutator) upTo(n int) uint32 { return uint32(1 + m.r.IntN(max(n, 1))) }

func (m *mutator) blockCount() int {
	count := len(m.fn.Blocks)
	for _, b := range m.patch.Blocks {
		count = max(count, int(b.Id))
	}
	return count
}

// block returns a random block, restated so that it can be changed.
func (m *mutator) block() *wire.Block {
	id := m.upTo(m.blockCount())
	if n := slices.IndexFunc(m.patch.Blocks, func(b *wire.Block) bool { return b.Id == id }); n >= 0 {
		return m.patch.Blocks[n]
	}
	b := &wire.Block{Id: id}
	for n := range m.fn.Blocks[id-1].Stmts {
		b.Stmts = append(b.Stmts, &wire.Stmt{Keep: m.first[id-1] + uint32(n)})
	}
	for _, e := range m.fn.Blocks[id-1].Edges {
		b.Edges = append(b.Edges, proto.CloneOf(e))
	}
	m.patch.Blocks = append(m.patch.Blocks, b)
	return b
}

// spelled returns a statement with its operands written out.
func (m *mutator) spelled(s *wire.Stmt) *wire.Stmt {
	if s.Keep == 0 {
		return proto.CloneOf(s)
	}
	c := proto.CloneOf(m.stmts[s.Keep-1])
	c.Origin = s.Keep
	return c
}

// stmt returns a random statement of the patch, ready to be changed.
func (m *mutator) stmt() *wire.Stmt {
	b := m.block()
	if len(b.Stmts) == 0 {
		return new(wire.Stmt)
	}
	n := m.r.IntN(len(b.Stmts))
	b.Stmts[n] = m.spelled(b.Stmts[n])
	return b.Stmts[n]
}

func (m *mutator) take() []*wire.Stmt {
	b := m.block()
	if len(b.Stmts) == 0 {
		return nil
	}
	n := m.r.IntN(len(b.Stmts))
	taken := b.Stmts[n]
	b.Stmts = slices.Delete(b.Stmts, n, n+1)
	return []*wire.Stmt{taken}
}

func (m *mutator) put(stmts ...*wire.Stmt) {
	b := m.block()
	b.Stmts = slices.Insert(b.Stmts, m.r.IntN(len(b.Stmts)+1), stmts...)
}

func (m *mutator) swap() {
	if b := m.block(); len(b.Stmts) > 1 {
		n := m.r.IntN(len(b.Stmts) - 1)
		b.Stmts[n], b.Stmts[n+1] = b.Stmts[n+1], b.Stmts[n]
	}
}

func (m *mutator) move() { m.put(m.take()...) }

func (m *mutator) drop() { m.take() }

func (m *mutator) duplicate() {
	c := m.spelled(m.stmt())
	for n, result := range c.Results {
		if m.valueAt(result).Kind == wire.Value_REG {
			c.Results[n] = m.add(&wire.Value{Kind: wire.Value_REG, Type: m.valueAt(result).Type})
		}
	}
	m.put(c)
}

func (m *mutator) changeOperand() {
	s := m.stmt()
	if s.Callee != 0 && m.r.IntN(4) == 0 {
		s.Callee = m.like(s.Callee)
	} else if len(s.Args) > 0 {
		n := m.r.IntN(len(s.Args))
		s.Args[n] = m.like(s.Args[n])
	}
}

func (m *mutator) changeResult() {
	if s := m.stmt(); len(s.Results) > 0 {
		s.Results[0] = m.like(s.Results[0])
	}
}

func (m *mutator) op() wire.Op { return wire.Op(m.r.IntN(int(wire.Op_OP_SELECT) + 2)) }

func (m *mutator) changeOp() {
	if s := m.stmt(); s.Op == wire.Op_OP_IF {
		s.Compare = m.op()
	} else {
		s.Origin, s.Op = 0, m.op()
	}
}

// redefine computes a register in some other way, so that the new code is used.
func (m *mutator) redefine() {
	if s := m.stmt(); len(s.Results) > 0 {
		s.Op, s.Origin, s.Callee, s.Blocks = m.op(), 0, 0, nil
		s.Args = pick(m.r, [][]uint32{{m.value(2)}, {m.like(s.Results[0]), m.like(s.Results[0])}})
	}
}

// invent adds a statement, and stores its result so that GCC must compile it.
func (m *mutator) invent() {
	x := m.value(2)
	s := &wire.Stmt{Op: pick(m.r, []wire.Op{m.op(), m.op(), wire.Op_OP_LOAD, wire.Op_OP_COPY, wire.Op_OP_CONVERT, wire.Op_OP_STORE})}
	s.Args = pick(m.r, [][]uint32{{x}, {x, m.like(x)}, {x, m.value(1)}, {m.value(0), x, m.like(x)}})
	if s.Op <= wire.Op_OP_ABS {
		s.Args = []uint32{x}
	}
	if s.Op == wire.Op_OP_STORE {
		s.Results = []uint32{m.like(x)}
		m.put(s)
		return
	}
	t := pick(m.r, []uint32{m.valueAt(x).Type, m.valueAt(x).Type, m.typ()})
	s.Results = []uint32{m.add(&wire.Value{Kind: wire.Value_REG, Type: t})}
	sink := m.addGlobal(&wire.Global{Name: fmt.Sprint("wild_", m.r.Uint64()), Type: t, Flags: uint32(pick(m.r, []wire.Global_Flag{1, 2, 7}))})
	m.put(s, &wire.Stmt{Op: wire.Op_OP_STORE, Results: []uint32{sink}, Args: slices.Clone(s.Results)})
}

func (m *mutator) retarget() {
	b := m.block()
	if edge := pick(m.r, b.Edges); edge != nil {
		m.redirect(b, edge, m.upTo(m.blockCount()))
	}
}

func (m *mutator) redirect(b *wire.Block, edge *wire.Edge, to uint32) {
	if n := len(b.Stmts) - 1; n >= 0 && edge.Kind == wire.Edge_CASE {
		b.Stmts[n] = m.spelled(b.Stmts[n])
		for k, target := range b.Stmts[n].Blocks {
			if target == edge.To {
				b.Stmts[n].Blocks[k] = to
			}
		}
	}
	edge.To = to
}

func (m *mutator) splitEdge() {
	b := m.block()
	if edge := pick(m.r, b.Edges); edge != nil {
		between := &wire.Block{Id: uint32(m.blockCount() + 1), Edges: []*wire.Edge{{To: pick(m.r, []uint32{edge.To, m.upTo(m.blockCount())})}}}
		m.patch.Blocks = append(m.patch.Blocks, between)
		m.redirect(b, edge, between.Id)
	}
}

// changeEnd gives a block another way on.
func (m *mutator) changeEnd() {
	b, x := m.block(), m.value(0)
	if len(b.Stmts) > 0 && len(b.Edges) != 1 {
		b.Stmts = b.Stmts[:len(b.Stmts)-1]
	}
	target := func() uint32 {
		if edge := pick(m.r, b.Edges); edge != nil && m.r.IntN(3) > 0 {
			return edge.To
		}
		return m.upTo(m.blockCount())
	}
	switch m.r.IntN(4) {
	case 0:
		b.Edges = []*wire.Edge{{To: target()}}
	case 1:
		b.Stmts = append(b.Stmts, &wire.Stmt{Op: wire.Op_OP_RETURN, Args: pick(m.r, [][]uint32{nil, {x}})})
		b.Edges = nil
	case 2:
		b.Stmts = append(b.Stmts, &wire.Stmt{Op: wire.Op_OP_IF, Compare: wire.Op_OP_EQ + wire.Op(m.r.IntN(6)), Args: []uint32{x, m.like(x)}})
		b.Edges = []*wire.Edge{{Kind: wire.Edge_TRUE, To: target()}, {Kind: wire.Edge_FALSE, To: target()}}
	default:
		other := m.block()
		if n := len(other.Stmts) - 1; n >= 0 && other != b {
			b.Stmts, b.Edges = append(b.Stmts, m.spelled(other.Stmts[n])), proto.CloneOf(other).Edges
		}
	}
}
