package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// maxValueDepth bounds the nesting of a value that a patch makes.
const maxValueDepth = 64

// Decode reads an encoded gimbal.v1.Function. The unit must have had its tables.
//
// Deprecated: This is for gimbal's own drivers. A pass is given its function, and a
// test gets functions from passtest.Compile.
func (u *Unit) Decode(function []byte) (*Func, error) {
	fn, err := u.decodeAlone(string(function), new(slabs))
	if err != nil {
		return nil, fmt.Errorf("bad snapshot: %w", err)
	}
	return fn, nil
}

// DecodeFor is like Decode, but the function lasts only until use returns. Its memory
// comes from the pool, and goes back there.
//
// Deprecated: This is for gimbal's own drivers. A pass asks for it with KeepsNoIR.
func (u *Unit) DecodeFor(pool *sync.Pool, function []byte, use func(*Func) error) error {
	memory, _ := pool.Get().(*slabs)
	if memory == nil {
		memory = new(slabs)
	}
	fn, err := u.decodeAlone(string(function), memory)
	if err != nil {
		return fmt.Errorf("bad snapshot: %w", err)
	}
	if err := use(fn); err != nil {
		return err // which may point into the function
	}
	memory.reset()
	pool.Put(memory)
	return nil
}

func (u *Unit) decodeAlone(function string, memory *slabs) (*Func, error) {
	o, err := readOutline(function)
	if err != nil {
		return nil, err
	}
	t, err := u.view().upTo(o.typeCount, o.globalCount)
	if err != nil {
		return nil, err
	}
	return u.build(t, function, o, memory)
}

// decodeWith is for a function whose tables are not its own, but those of a module or of a patch.
func (u *Unit) decodeWith(t tables, function string) (*Func, error) {
	o, err := readOutline(function)
	if err != nil {
		return nil, err
	}
	return u.build(t, function, o, new(slabs))
}

// A decoder builds a function from a snapshot, or rebuilds one from a patch.
type decoder struct {
	resolver
	*slabs
	fn     *Func
	values []*Value
}

func (u *Unit) build(t tables, function string, o outline, memory *slabs) (*Func, error) {
	if o.blocks == 0 {
		return nil, errors.New("it has no blocks")
	}
	fn := &Func{unit: u, tables: t.clipped(), variables: memory.variables.take(o.variables)[:0], snapshot: snapshot{
		encoded: function, flags: o.flags, blocks: memory.sourceBlocks.take(o.blocks)[:0], stmts: memory.sourceStmts.take(o.stmts)[:0],
	}}
	// These are guesses, a little above what real code has.
	memory.valueLists.reserve(2*o.values + 2*o.stmts)
	memory.ids.reserve(3 * o.stmts)
	memory.stmtDetails.reserve(1 + o.stmts/4)

	d := decoder{resolver: resolver{tables: fn.tables}, slabs: memory, fn: fn, values: memory.valueLists.take(o.values)[:0]}
	if fn.Global = lookup(&d.resolver, "global", d.globals, o.self); d.err == nil && fn.typ.kind != FuncType {
		d.failf("%s is not a function", fn.name)
	}
	p := parser{
		decoder: &d, snapshot: &fn.snapshot,
		values: memory.values.take(o.values), edges: memory.sourceEdges.take(o.edges), noDetails: &memory.stmtDetails.take(1)[0],
	}
	if p.readFunction(); d.err != nil {
		return nil, d.err
	}
	fn.values, fn.params = d.values, d.valueList(p.params)
	d.addBlocks(o.edges)
	fn.instrs = memory.instrs.take(o.stmts)
	for n := range fn.instrs {
		i, s := &fn.instrs[n], &fn.snapshot.stmts[n]
		i.id = s.id
		d.inherit(i, s)
		d.addInstr(fn.blocks[s.block-1], i, s)
	}
	if len(fn.Entry().preds) > 0 {
		d.failf("an edge leads to the entry block")
	}
	return fn, d.err
}

// addBlocks makes the snapshot's graph, which has so many edges.
func (d *decoder) addBlocks(edges int) {
	sources := d.fn.snapshot.blocks
	blocks, preds := d.blocks.take(len(sources)), d.ids.take(len(sources))
	for _, source := range sources {
		for _, e := range source.edges {
			if e.to-1 < uint32(len(preds)) {
				preds[e.to-1]++
			}
		}
	}
	d.fn.blocks = d.blockLists.take(len(blocks))
	d.edgeLists.reserve(2 * edges)
	d.edges.reserve(edges)
	for n, source := range sources {
		b := &blocks[n]
		b.fn, b.id, b.loopHints = d.fn, uint32(n+1), source.loopHints
		b.preds, b.succs = d.edgeLists.take(int(preds[n]))[:0], d.edgeLists.take(len(source.edges))[:0]
		d.fn.blocks[n] = b
	}
	for n, source := range sources {
		d.addEdges(&blocks[n], source.edges)
	}
}

func (d *decoder) value(id uint32) *Value {
	if id == 0 || int(id) > len(d.values) {
		d.failf("there is no value number %d", id)
		return &Value{typ: new(Type)}
	}
	return d.values[id-1]
}

func (d *decoder) optionalValue(id uint32) *Value {
	if id == 0 {
		return nil
	}
	return d.value(id)
}

func (d *decoder) valueList(ids []uint32) []*Value {
	list := d.valueLists.take(len(ids))
	for n, id := range ids {
		list[n] = d.value(id)
	}
	return list
}

// fillValue takes a zero Value.
func (d *decoder) fillValue(v *Value, w *sourceValue) {
	v.kind, v.args, v.name, v.text, v.small = Kind(w.kind), d.valueList(w.args), w.name, w.text, w.small
	if w.kind != wire.Value_GLOBAL {
		v.typ = d.typ(w.typ)
	}
	parts := 0
	switch w.kind {
	case wire.Value_REG:
		d.fn.regCount++
		v.fn, v.number = d.fn, d.fn.regCount
	case wire.Value_LOCAL:
		v.fn = d.fn
	case wire.Value_INT:
		d.fillWords(v, w.words)
	case wire.Value_GLOBAL:
		v.global = lookup(&d.resolver, "global", d.globals, w.index)
		v.typ = cmp.Or(v.global.typ, new(Type))
	case wire.Value_CODE:
		v.fn, v.number = d.fn, int32(w.index)
	case wire.Value_FIELD:
		v.number, parts = int32(w.index)-1, 1
	case wire.Value_DEREF, wire.Value_ADDR:
		parts = 1
	case wire.Value_INDEX:
		parts = 2
	case wire.Value_FLOAT, wire.Value_STRING:
	default:
		v.kind, parts = OpaqueValue, len(v.args)
		d.fillWords(v, w.words)
	}
	if len(v.args) < parts || parts == 0 && len(v.args) > 0 {
		d.failf("a value of kind %v has %d args", w.kind, len(v.args))
		v.kind = OpaqueValue
	}
}

func (d *decoder) fillWords(v *Value, words []uint64) {
	if len(words) > maxBits/64+1 {
		d.failf("an integer has %d words", len(words))
	} else if len(words) > 0 {
		v.setInt(fromWords(words))
	}
}

func (d *decoder) addEdges(b *Block, edges []sourceEdge) {
	for _, e := range edges {
		if e.kind < 0 || e.kind > wire.Edge_LABEL {
			d.failf("%v has an edge of unknown kind %d", b, e.kind)
		}
		to := lookup(&d.resolver, "block", d.fn.blocks, e.to)
		if d.err != nil {
			return
		}
		// Edges are added block by block, so an earlier one from b is the last.
		if last := at(to.preds, len(to.preds)-1); last != nil && last.from == b {
			d.failf("%v has two edges to %v", b, to)
		}
		b.connectBy(&d.edges.take(1)[0], EdgeKind(e.kind), To(to))
	}
}

// inherit gives i the position and the flags of a statement of the snapshot.
func (d *decoder) inherit(i *Instr, origin *sourceStmt) {
	i.origin, i.near = origin.id, origin.id
	i.flags, i.pos = origin.flags, d.at(origin.file, origin.line, origin.column)
}

// addInstr appends an instruction to b. All edges must exist, as phis and switches refer to them.
func (d *decoder) addInstr(b *Block, i *Instr, s *sourceStmt) {
	i.op, i.compare = s.op, s.compare
	i.results, i.args = d.valueList(s.results), d.valueList(s.args)
	i.callee, i.chain = d.optionalValue(s.callee), d.optionalValue(s.chain)
	switch {
	case i.op > Select || i.compare > Select:
		d.failf("%v has a statement with an unknown op", b)
	case !i.op.shapeOK(len(i.results), len(i.args)):
		d.failf("%v has a %v with %d results and %d args", b, i.op, len(i.results), len(i.args))
	case i.op == Phi:
		d.alignPhi(b, i, s.blocks)
	case i.op == Switch:
		d.linkCases(b, i, s.blocks, s.cases)
	}
	if d.err == nil {
		b.insert(i, nil)
	}
}

// alignPhi orders a phi's arguments as its block's predecessors. Arguments from
// other blocks are dropped, and missing ones are nil.
func (d *decoder) alignPhi(b *Block, phi *Instr, sources []uint32) {
	if len(sources) != len(phi.args) || b.first != nil {
		d.failf("%v has a phi that is misplaced, or lacks a block for each argument", b)
		return
	}
	if slices.EqualFunc(sources, b.preds, func(id uint32, e *Edge) bool { return id == e.from.id }) {
		return
	}
	bySource := make(map[uint32]*Value, len(sources))
	for n, id := range sources {
		if bySource[id] != nil {
			d.failf("a phi in %v has two arguments from b%d", b, id)
		}
		bySource[id] = phi.args[n]
	}
	phi.args = make([]*Value, len(b.preds))
	for n, e := range b.preds {
		if phi.args[n] = bySource[e.from.id]; phi.args[n] == nil {
			d.failf("the phi %v in %v has no argument from %v", phi.results[0], b, e.from)
		}
	}
}

func (d *decoder) linkCases(b *Block, i *Instr, targets, bounds []uint32) {
	if len(targets) == 0 || len(bounds) != 2*(len(targets)-1) {
		d.failf("the switch in %v needs a default, and a block for each case", b)
		return
	}
	edges := make(map[uint32]*Edge, len(b.succs))
	for _, e := range b.succs {
		edges[e.to.id] = e
	}
	i.cases = make([]Case, len(targets))
	for n, target := range targets {
		if i.cases[n].Edge = edges[target]; i.cases[n].Edge == nil {
			d.failf("the switch in %v has no edge to b%d", b, target)
		}
		if n > 0 {
			i.cases[n].Low, i.cases[n].High = d.value(bounds[2*n-2]), d.value(bounds[2*n-1])
		}
	}
}
