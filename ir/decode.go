package ir

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// maxValueDepth bounds the nesting of a value that a patch makes.
const maxValueDepth = 64

// Decode reads an encoded gimbal.v1.Function. The unit must have had its tables.
//
// Deprecated: This is for gimbal's own drivers. A pass is given its function, and a
// test gets functions from passtest.Compile.
func (u *Unit) Decode(function []byte) (*Func, error) {
	w := new(wire.Function)
	if err := w.UnmarshalVT(function); err != nil {
		return nil, fmt.Errorf("bad snapshot: %w", err)
	}
	fn, err := u.build(w)
	if err != nil {
		return nil, fmt.Errorf("bad snapshot: %w", err)
	}
	return fn, nil
}

// A decoder builds a function from a snapshot, or rebuilds one from a patch.
type decoder struct {
	resolver
	fn     *Func
	values []*Value
	slab   []*Value // operand lists are cut from it, to save allocations
}

func (u *Unit) build(w *wire.Function) (*Func, error) {
	t, err := u.view().upTo(w.TypeCount, w.GlobalCount)
	if err != nil {
		return nil, err
	}
	return u.buildWith(t, w)
}

func (u *Unit) buildWith(t tables, w *wire.Function) (*Func, error) {
	if len(w.Blocks) == 0 {
		return nil, fmt.Errorf("it has no blocks")
	}
	t = t.clipped()
	fn := &Func{unit: u, snapshot: w, tables: t}
	d := decoder{resolver: resolver{tables: t}, fn: fn, values: make([]*Value, 0, len(w.Values))}
	fn.Global = lookup(&d.resolver, "global", d.globals, w.Self)
	if d.err == nil && fn.typ.kind != FuncType {
		d.failf("%s is not a function", fn.name)
	}

	values := make([]Value, len(w.Values))
	for n, v := range w.Values {
		d.fillValue(&values[n], v)
		values[n].id, values[n].flags = uint32(n+1), wire.Value_Flag(v.Flags)
		d.values = append(d.values, &values[n])
		fn.registers.any = fn.registers.any || values[n].IsRegisterVariable()
	}
	fn.values = d.values
	fn.params = d.valueList(w.Params)
	fn.variables = make([]Variable, len(w.Variables))
	for n, v := range w.Variables {
		fn.variables[n] = Variable{v.Name, d.typ(v.Type), d.pos(v.Pos), v.Param, v.Attributes, texts(v.Annotations), attributesOf(v.Declared)}
	}

	blocks := make([]Block, len(w.Blocks))
	fn.blocks = make([]*Block, len(w.Blocks))
	count := 0
	for n, b := range w.Blocks {
		blocks[n] = Block{fn: fn, id: uint32(n + 1), loopHints: b.LoopHints}
		fn.blocks[n] = &blocks[n]
		count += len(b.Stmts)
	}
	for n, b := range w.Blocks {
		d.addEdges(fn.blocks[n], b)
	}
	fn.instrs = make([]Instr, count)
	fn.stmts = make([]sourceStmt, 0, count)
	for n, b := range w.Blocks {
		for _, s := range b.Stmts {
			i := &fn.instrs[len(fn.stmts)]
			fn.stmts = append(fn.stmts, sourceStmt{s, uint32(n + 1)})
			i.id = uint32(len(fn.stmts))
			d.inherit(i, i.id)
			d.addInstr(fn.blocks[n], i, s, s.Cases)
		}
	}
	for n, call := range w.FoldedCalls {
		callee := lookup(&d.resolver, "global", d.globals, call.Callee)
		fn.folded = append(fn.folded, &Instr{
			id: uint32(count + n + 1), op: Call, pos: d.pos(call.Pos), callee: &Value{kind: GlobalRef, global: callee, typ: callee.typ},
		})
	}
	if len(fn.Entry().preds) > 0 {
		d.failf("an edge leads to the entry block")
	}
	return fn, d.err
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
	if len(ids) > len(d.slab) {
		d.slab = make([]*Value, max(len(ids), min(2*cap(d.values), 1024)))
	}
	list := d.slab[:len(ids):len(ids)]
	d.slab = d.slab[len(ids):]
	for n, id := range ids {
		list[n] = d.value(id)
	}
	return list
}

func (d *decoder) fillValue(v *Value, w *wire.Value) {
	*v = Value{kind: Kind(w.Kind), args: d.valueList(w.Args), name: w.Name, text: string(w.Text), small: w.Int}
	if w.Kind != wire.Value_GLOBAL {
		v.typ = d.typ(w.Type)
	}
	parts := 0
	switch w.Kind {
	case wire.Value_REG:
		d.fn.regCount++
		v.fn, v.number = d.fn, d.fn.regCount
	case wire.Value_LOCAL:
		v.fn = d.fn
	case wire.Value_INT:
		d.fillWords(v, w.Words)
	case wire.Value_GLOBAL:
		v.global = lookup(&d.resolver, "global", d.globals, w.Index)
		v.typ = cmp.Or(v.global.typ, new(Type))
	case wire.Value_CODE:
		v.fn, v.number = d.fn, int32(w.Index)
	case wire.Value_FIELD:
		v.number, parts = int32(w.Index)-1, 1
	case wire.Value_DEREF, wire.Value_ADDR:
		parts = 1
	case wire.Value_INDEX:
		parts = 2
	case wire.Value_FLOAT, wire.Value_STRING:
	default:
		v.kind, parts = OpaqueValue, len(v.args)
		d.fillWords(v, w.Words)
	}
	if len(v.args) < parts || parts == 0 && len(v.args) > 0 {
		d.failf("a value of kind %v has %d args", w.Kind, len(v.args))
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

func (d *decoder) addEdges(b *Block, w *wire.Block) {
	for _, e := range w.Edges {
		if e.Kind < 0 || e.Kind > wire.Edge_LABEL {
			d.failf("%v has an edge of unknown kind %d", b, e.Kind)
		}
		to := lookup(&d.resolver, "block", d.fn.blocks, e.To)
		if d.err != nil {
			return
		}
		// Edges are added block by block, so an earlier one from b is the last.
		if last := at(to.preds, len(to.preds)-1); last != nil && last.from == b {
			d.failf("%v has two edges to %v", b, to)
		}
		b.connect(EdgeKind(e.Kind), To(to))
	}
}

// inherit gives i the position and the flags of a statement of the snapshot.
func (d *decoder) inherit(i *Instr, origin uint32) {
	s := d.fn.stmts[origin-1].stmt
	i.origin, i.near = origin, origin
	i.flags, i.pos = wire.Stmt_Flag(s.Flags), d.at(s.File, s.Line, s.Column)
}

// addInstr appends an instruction to b. All edges must exist, as phis and switches refer to them.
func (d *decoder) addInstr(b *Block, i *Instr, s *wire.Stmt, cases []uint32) {
	i.op, i.compare = Op(s.Op), Op(s.Compare)
	i.results, i.args = d.valueList(s.Results), d.valueList(s.Args)
	i.callee, i.chain = d.optionalValue(s.Callee), d.optionalValue(s.Chain)
	switch {
	case wire.Op(i.op) != s.Op || wire.Op(i.compare) != s.Compare || i.op > Select:
		d.failf("%v has a statement with an unknown op", b)
	case !i.op.shapeOK(len(i.results), len(i.args)):
		d.failf("%v has a %v with %d results and %d args", b, i.op, len(i.results), len(i.args))
	case i.op == Phi:
		d.alignPhi(b, i, s.Blocks)
	case i.op == Switch:
		d.linkCases(b, i, s.Blocks, cases)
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
