package ir

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Patch returns an encoded gimbal.v1.Patch that turns the snapshot into the
// function as it is now, or nil if they are the same. It drops unreachable blocks.
//
// Deprecated: This is for gimbal's own drivers. The edits of a pass reach GCC when
// its Rewrite returns nil.
func (e *Editor) Patch() []byte {
	patch := e.fn.patch()
	if patch == nil {
		return nil
	}
	encoded, err := patch.MarshalVT()
	must(err)
	return encoded
}

func (f *Func) patch() *wire.Patch {
	f.prune()
	must(f.checkBuiltCode())
	enc := encoder{fn: f, types: map[*Type]uint32{}, globals: map[*Global]uint32{}, values: map[*Value]uint32{}}
	// The patch numbers new blocks without the gaps that dropped ones leave.
	enc.blockIDs = make([]uint32, len(f.blocks)+1)
	var live []*Block
	next := uint32(len(f.snapshot.blocks))
	for _, b := range f.blocks {
		if b != f.Entry() && len(b.preds) == 0 {
			continue
		}
		if enc.blockIDs[b.id] = b.id; int(b.id) > len(f.snapshot.blocks) {
			next++
			enc.blockIDs[b.id] = next
		}
		live = append(live, b)
	}
	for _, b := range live {
		if !b.unchanged() {
			enc.patch.Blocks = append(enc.patch.Blocks, enc.block(b))
		}
	}
	if enc.data(); len(enc.patch.Blocks)+len(enc.patch.Globals)+len(enc.patch.Constructors) == 0 {
		return nil
	}
	return &enc.patch
}

// data adds what counts even if no code refers to it.
func (enc *encoder) data() {
	for _, g := range enc.fn.data.variables {
		if g.Is(Used | Public) {
			enc.global(g)
		}
	}
	for _, c := range enc.fn.data.constructors {
		w := &wire.Constructor{Callee: enc.value(c.callee), Args: enc.valueList(c.args), Priority: uint32(c.priority), Destructor: c.destructor}
		enc.patch.Constructors = append(enc.patch.Constructors, w)
	}
}

// unchanged reports whether b is as the snapshot has it.
func (b *Block) unchanged() bool {
	if int(b.id) > len(b.fn.snapshot.blocks) {
		return false
	}
	w, n := b.fn.snapshot.block(b.id), 0
	same := func(i *Instr) bool {
		n++
		return n <= len(w.stmts) && i.source() == &w.stmts[n-1] && i.unchanged()
	}
	for _, phi := range b.phis {
		if !same(phi) {
			return false
		}
	}
	for i := b.first; i != nil; i = i.next {
		if !same(i) {
			return false
		}
	}
	return n == len(w.stmts) && slices.EqualFunc(b.succs, w.edges, func(e *Edge, w sourceEdge) bool {
		return e.kind == EdgeKind(w.kind) && e.to.id == w.to
	})
}

// unchanged reports whether i is a statement of the snapshot with its own operands.
func (i *Instr) unchanged() bool {
	if i.id == 0 {
		return false
	}
	w := i.source()
	is := func(v *Value, id uint32) bool { return v == nil && id == 0 || v != nil && id != 0 && v.id == id }
	if !slices.EqualFunc(i.results, w.results, is) || !is(i.callee, w.callee) || !is(i.chain, w.chain) {
		return false
	}
	if i.op == Phi {
		if i.block.fn.snapshot.stmt(i.id).block != i.block.id || len(i.args) != len(w.args) {
			return false
		}
		original := phiArgsBySource(w)
		for n, edge := range i.block.preds {
			if !is(i.args[n], original(n, edge.from.id)) {
				return false
			}
		}
		return true
	}
	return i.compare == w.compare && slices.EqualFunc(i.args, w.args, is) &&
		(i.op != Switch || slices.EqualFunc(i.cases, w.blocks, func(c Case, id uint32) bool { return c.Edge.to.id == id }))
}

// phiArgsBySource returns a look-up of a phi's argument from a block, which is
// quick if the argument is where the hint says.
func phiArgsBySource(phi *sourceStmt) func(hint int, block uint32) uint32 {
	var index map[uint32]uint32
	return func(hint int, block uint32) uint32 {
		if hint < len(phi.blocks) && phi.blocks[hint] == block {
			return phi.args[hint]
		}
		if index == nil {
			index = make(map[uint32]uint32, len(phi.blocks))
			for n, source := range phi.blocks {
				index[source] = phi.args[n]
			}
		}
		return index[block]
	}
}

type encoder struct {
	fn       *Func
	patch    wire.Patch
	blockIDs []uint32
	types    map[*Type]uint32
	globals  map[*Global]uint32
	values   map[*Value]uint32
}

func (enc *encoder) block(b *Block) *wire.Block {
	w := &wire.Block{Id: enc.blockIDs[b.id], Origin: b.origin}
	for _, i := range b.all() {
		w.Stmts = append(w.Stmts, enc.instr(i))
	}
	for _, e := range b.succs {
		w.Edges = append(w.Edges, &wire.Edge{Kind: wire.Edge_Kind(e.kind), To: enc.blockIDs[e.to.id]})
	}
	return w
}

func (enc *encoder) instr(i *Instr) *wire.Stmt {
	if i.unchanged() {
		return &wire.Stmt{Keep: i.id}
	}
	w := &wire.Stmt{
		Op: wire.Op(i.op), Compare: wire.Op(i.compare), Origin: i.origin,
		Results: enc.valueList(i.results), Args: enc.valueList(i.args),
		Callee: enc.value(i.callee), Chain: enc.value(i.chain),
	}
	if i.origin == 0 {
		w.Near = i.near
	}
	if b := i.built; b != nil {
		w.Throws, w.Handler, w.Name, w.Constraints, w.Clobbers = b.throws, b.handler, []byte(b.template), b.constraints, b.clobbers
	}
	if i.op == Phi {
		for _, e := range i.block.preds {
			w.Blocks = append(w.Blocks, enc.blockIDs[e.from.id])
		}
	}
	for _, c := range i.cases {
		w.Blocks = append(w.Blocks, enc.blockIDs[c.Edge.to.id])
	}
	return w
}

func (enc *encoder) valueList(values []*Value) []uint32 {
	ids := make([]uint32, len(values))
	for n, v := range values {
		ids[n] = enc.value(v)
	}
	return ids
}

func (enc *encoder) value(v *Value) uint32 {
	if v == nil {
		return 0
	}
	if v.id != 0 {
		return v.id
	}
	if enc.values[v] != 0 {
		return enc.values[v]
	}
	w := &wire.Value{Args: enc.valueList(v.args)}
	switch {
	case v.origin != nil:
		w.Origin = v.origin.id
	case v.kind == GlobalRef:
		w.Kind, w.Index = wire.Value_GLOBAL, enc.global(v.global)
	default:
		w.Kind, w.Type, w.Name, w.Text, w.Int = wire.Value_Kind(v.kind), enc.typ(v.typ), v.name, []byte(v.text), v.small
		switch {
		case v.wide != nil:
			w.Words = toWords(v.wide)
		case v.kind == Member:
			w.Index = uint32(v.number + 1)
		case v.kind == CodeAddr && v.number != 0:
			if w.Index = enc.blockIDs[v.number]; w.Index == 0 {
				must(fmt.Errorf("a variable holds %v, which cannot be reached", v))
			}
		}
	}
	enc.patch.Values = append(enc.patch.Values, w)
	enc.values[v] = uint32(len(enc.fn.values) + len(enc.patch.Values))
	return enc.values[v]
}

func (enc *encoder) global(g *Global) uint32 {
	if g.id != 0 {
		return g.id
	}
	if enc.globals[g] == 0 {
		w := &wire.Global{Name: g.name, Type: enc.typ(g.typ), Flags: uint32(g.flags &^ impliedTraits), Section: []byte(g.section), Align: uint32(g.align)}
		enc.patch.Globals = append(enc.patch.Globals, w)
		enc.globals[g] = uint32(len(enc.fn.tables.globals) + len(enc.patch.Globals))
		w.Init = enc.valueList(g.init) // only now, as it may point to g
	}
	return enc.globals[g]
}

func (enc *encoder) typ(t *Type) uint32 {
	if t == nil {
		return 0
	}
	if t.id != 0 {
		return t.id
	}
	if enc.types[t] == 0 {
		w := t.encode(enc.typ)
		enc.patch.Types = append(enc.patch.Types, w)
		enc.types[t] = uint32(len(enc.fn.tables.types) + len(enc.patch.Types))
	}
	return enc.types[t]
}

// encode states a type that a pass has made, given a way to number its parts.
func (t *Type) encode(number func(*Type) uint32) *wire.Type {
	w := &wire.Type{Kind: wire.Type_Kind(t.kind), Flags: uint32(t.flags), Bits: uint32(t.bits), Length: uint64(t.length), Elem: number(t.elem), AllocSize: t.allocSize}
	for _, p := range t.params {
		w.Params = append(w.Params, number(p))
	}
	for _, field := range t.fields {
		w.Fields = append(w.Fields, &wire.Field{Name: field.Name, Type: number(field.Type)})
	}
	return w
}
