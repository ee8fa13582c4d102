package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has the mutations of globals, constructors, calls and asms.

func (m *mutator) addGlobal(g *wire.Global) uint32 {
	m.patch.Globals = append(m.patch.Globals, g)
	return m.add(&wire.Value{Kind: wire.Value_GLOBAL, Type: g.Type, Index: m.fn.GlobalCount + uint32(len(m.patch.Globals))})
}

func (m *mutator) someFlags(of ...wire.Global_Flag) (flags uint32) {
	for _, flag := range of {
		if m.r.IntN(3) == 0 {
			flags |= uint32(flag)
		}
	}
	return flags
}

// static returns a value that has a fair chance of being known at link time.
func (m *mutator) static() uint32 {
	switch pointer := m.addType(&wire.Type{Kind: wire.Type_POINTER, Elem: m.addType(&wire.Type{Kind: wire.Type_VOID})}); m.r.IntN(6) {
	case 0:
		return 0
	case 1:
		return m.add(&wire.Value{Kind: wire.Value_CODE, Type: pointer, Index: m.upTo(m.blockCount())})
	case 2:
		return m.add(&wire.Value{Kind: wire.Value_CODE, Type: pointer})
	case 3:
		return m.constant(m.typ())
	}
	return m.value(2)
}

func (m *mutator) inventGlobal() {
	t := m.typ()
	switch m.r.IntN(3) {
	case 0:
		t = m.addType(&wire.Type{Kind: wire.Type_ARRAY, Elem: t, Length: uint64(m.upTo(40))})
	case 1:
		t = m.addType(&wire.Type{Kind: wire.Type_STRUCT, Fields: []*wire.Field{{Name: "a", Type: m.typ()}, {Name: "b", Type: t}}})
	}
	linkage := pick(m.r, []wire.Global_Flag{0, wire.Global_PRIVATE, wire.Global_PRIVATE | wire.Global_TIED, wire.Global_PUBLIC, wire.Global_PUBLIC | wire.Global_WEAK})
	g := &wire.Global{
		Name: fmt.Sprint("wild_", m.r.Uint64()), Type: t, Align: pick(m.r, []uint32{0, 0, 3, 32, 1 << 16}),
		Flags:   uint32(wire.Global_DEFINED|linkage) | m.someFlags(wire.Global_READ_ONLY, wire.Global_THREAD_LOCAL, wire.Global_USED, wire.Global_HIDDEN),
		Section: fmt.Appendf(nil, pick(m.r, []string{"%.0s", "%.0s", "wild%s", ".data.%s", ".bss.%s", ".tdata.%s", ".rodata.%s", ".text.%s"}), fmt.Sprint(m.r.Uint32())),
	}
	m.addGlobal(g)
	for range m.r.IntN(4) {
		g.Init = append(g.Init, m.static())
	}
}

func (m *mutator) changeGlobal() {
	switch g := pick(m.r, m.patch.Globals); {
	case g == nil:
	case len(g.Init) > 0 && m.r.IntN(2) == 0:
		g.Init[m.r.IntN(len(g.Init))] = m.static()
	case strings.HasPrefix(g.Name, "wild_"): // the rest must agree with what other functions declare
		g.Flags ^= 1 << m.r.IntN(27)
	}
}

// callee returns a new function, or any value, with arguments that may fit.
func (m *mutator) callee(arg func() uint32) (callee uint32, args []uint32) {
	t := &wire.Type{Kind: wire.Type_FUNCTION, Elem: pick(m.r, []uint32{m.typ(), m.addType(&wire.Type{Kind: wire.Type_VOID})})}
	for range m.r.IntN(3) {
		args = append(args, arg())
		t.Params = append(t.Params, m.valueAt(args[len(args)-1]).Type)
	}
	if old := pick(m.r, m.stmts); old.GetCallee() != 0 && m.r.IntN(2) == 0 {
		return old.Callee, pick(m.r, [][]uint32{args, slices.Clone(old.Args)})
	}
	flags := m.someFlags(wire.Global_NO_RETURN, wire.Global_THROWS, wire.Global_WRITES_MEMORY, wire.Global_WEAK)
	return m.addGlobal(&wire.Global{Name: fmt.Sprint("wild_", m.r.Uint64()), Type: m.addType(t), Flags: uint32(wire.Global_PUBLIC) | flags}), args
}

func (m *mutator) inventConstructor() {
	c := &wire.Constructor{Priority: pick(m.r, []uint32{0, 101, 65535, 65536}), Destructor: m.r.IntN(2) == 0}
	c.Callee, c.Args = m.callee(m.static)
	m.patch.Constructors = append(m.patch.Constructors, c)
}

// inventCall adds a call anywhere, or as the end of a block with the edges that it may need.
func (m *mutator) inventCall() {
	s := &wire.Stmt{Op: wire.Op_OP_CALL, Throws: m.r.IntN(2) == 0, Handler: pick(m.r, []uint32{0, m.upTo(len(m.stmts))})}
	if s.Callee, s.Args = m.callee(func() uint32 { return m.value(0) }); m.r.IntN(2) == 0 {
		m.put(s)
		return
	}
	b, like := m.block(), m.r.IntN(len(m.fn.Blocks))
	s.Handler = m.first[like] + uint32(len(m.fn.Blocks[like].Stmts)) - 1
	b.Stmts = append(b.Stmts[:m.r.IntN(len(b.Stmts)+1)], s)
	b.Edges = slices.DeleteFunc(b.Edges, func(e *wire.Edge) bool { return e.Kind != wire.Edge_NEXT || m.r.IntN(2) == 0 })
	for _, e := range m.fn.Blocks[like].Edges {
		if e.Kind == wire.Edge_EXCEPTION {
			b.Edges = append(b.Edges, &wire.Edge{Kind: e.Kind, To: e.To})
		}
	}
}

func (m *mutator) changeCallee() {
	if s := m.stmt(); s.Callee != 0 {
		s.Callee, _ = m.callee(func() uint32 { return m.value(0) })
	}
}

// inventAsm has a template that is a comment, so that the assembler takes it.
func (m *mutator) inventAsm() {
	s := &wire.Stmt{Op: wire.Op_OP_ASM, Name: []byte("/*"), Clobbers: pick(m.r, [][]string{nil, {"memory"}, {"cc", "memory"}})}
	for range m.r.IntN(3) {
		result := m.value(1)
		if m.r.IntN(3) > 0 {
			result = m.add(&wire.Value{Kind: wire.Value_REG, Type: m.valueAt(result).Type})
		}
		s.Results, s.Constraints = append(s.Results, result), append(s.Constraints, pick(m.r, []string{"=r", "=r", "=&r", "=m", "=a", "=&d", "=S"}))
	}
	for range m.r.IntN(3) {
		s.Args, s.Constraints = append(s.Args, m.value(1)), append(s.Constraints, pick(m.r, []string{"r", "r", "m", "i", "p", "0", "1", "a", "D"}))
	}
	for n := range s.Constraints {
		s.Name = fmt.Appendf(s.Name, " %%%s%d", pick(m.r, []string{"", "", "", "k", "b", "c", "a"}), n)
	}
	s.Name = append(s.Name, " */"...)
	m.put(s)
}
