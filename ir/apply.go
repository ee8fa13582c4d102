package ir

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Apply makes the changes of an encoded gimbal.v1.Patch to a freshly decoded
// function, and verifies the result. After an error the function is of no use.
//
// Deprecated: This is for gimbal's own drivers. A pass changes a function with its
// [Editor], and can check it with [Func.Verify].
func (f *Func) Apply(patch []byte) error {
	var w wire.Patch
	if err := w.UnmarshalVT(patch); err != nil {
		return fmt.Errorf("undecodable patch: %w", err)
	}
	return f.apply(&w)
}

func (f *Func) apply(w *wire.Patch) error {
	a := applier{decoder: decoder{resolver: resolver{tables: f.tables}, slabs: new(slabs), fn: f, values: slices.Clip(f.values)}}
	for _, step := range []func(*wire.Patch){a.addTypes, a.addGlobals, a.addValues, a.rebuildBlocks, a.addData} {
		if step(w); a.err != nil {
			return a.err
		}
	}
	return f.Verify()
}

// An applier checks all that a patch declares, used or not, since the shim builds it all.
type applier struct {
	decoder
	kept []bool // by statement id
}

func (a *applier) addTypes(p *wire.Patch) {
	for _, w := range p.Types {
		t := new(Type)
		if a.note(a.declareType(t, w)); a.err != nil {
			return
		}
		a.types = append(a.types, t)
	}
}

// declareType fills in a type that a patch declares, and checks it.
func (r *resolver) declareType(t *Type, w *wire.Type) error {
	if w.Kind < 0 || w.Kind > wire.Type_VECTOR || w.Family != 0 || len(w.Fields) > 0 && w.Kind != wire.Type_STRUCT {
		r.failf("a patch cannot declare such a type")
	}
	encoded, err := w.MarshalVT()
	r.note(err)
	if r.readType(t, string(encoded)); r.err != nil {
		return r.err
	}
	return r.layOut(t)
}

func (a *applier) addGlobals(p *wire.Patch) {
	names := map[string]bool{}
	for _, w := range p.Globals {
		g := newGlobal(w.Name, a.typ(w.Type), Trait(w.Flags))
		g.section, g.align, g.init = string(w.Section), int(w.Align), make([]*Value, len(w.Init))
		if Trait(w.Flags)&impliedTraits != 0 || names[w.Name] && !g.Is(Private) {
			a.failf("%q is declared twice, or with flags that a patch cannot give", w.Name)
		}
		names[w.Name] = names[w.Name] || !g.Is(Private)
		a.note(checkGlobal(g))
		a.globals = append(a.globals, g)
	}
}

func (a *applier) addValues(p *wire.Patch) {
	// weight counts a value's parts. It is limited, as shared parts could make a walk take exponential time.
	weight := map[*Value]int{}
	for _, w := range p.Values {
		v := new(Value)
		if w.Origin != 0 {
			v = a.copyValue(w)
		} else {
			a.fillValue(v, statedValue(w))
		}
		weight[v] = 1
		for _, arg := range v.args {
			weight[v] += weight[arg]
		}
		if weight[v] > maxValueDepth*(1+len(v.args)) {
			a.failf("a value is nested too deeply")
		}
		if a.err != nil {
			return
		}
		if v.origin == nil {
			v.deriveFlags()
		}
		a.note(a.fn.checkValue(v))
		a.values = append(a.values, v)
	}
}

// addData comes last, since an initialiser may name any global, value or block.
func (a *applier) addData(p *wire.Patch) {
	f := a.fn
	for _, v := range a.values[len(f.values):] {
		if v.kind == CodeAddr && int(v.number) > len(f.blocks) {
			a.failf("there is no block number %d", v.number)
		}
	}
	for n, w := range p.Globals {
		g := a.globals[len(f.tables.globals)+n]
		for k, id := range w.Init {
			g.init[k] = a.optionalValue(id)
		}
		if g.Is(Defined) {
			f.data.variables = append(f.data.variables, g)
		}
	}
	for _, w := range p.Constructors {
		f.data.constructors = append(f.data.constructors, constructor{a.value(w.Callee), a.valueList(w.Args), int(w.Priority), w.Destructor})
	}
}

func (a *applier) copyValue(w *wire.Value) *Value {
	origin, args := lookup(&a.resolver, "value of the snapshot", a.fn.values, w.Origin), a.valueList(w.Args)
	if len(origin.args) == 0 || len(args) != len(origin.args) {
		a.failf("the copy of value %d must have as many args as it, and at least one", w.Origin)
	}
	return origin.withArgs(args)
}

// rebuildBlocks makes the graph anew, from the patch's blocks and the snapshot's other ones.
func (a *applier) rebuildBlocks(p *wire.Patch) {
	f := a.fn
	stated := a.collectBlocks(p)
	if a.err != nil {
		return
	}
	for _, v := range f.values {
		v.def, v.users = nil, nil
	}
	f.usesIndexed, f.analyses, f.blocks = false, analyses{}, nil
	for _, w := range stated {
		b := f.newBlock()
		b.origin = w.GetOrigin()
		if original := f.snapshot.block(b.id); original != nil {
			b.loopHints = original.loopHints
		}
	}
	for n, w := range stated {
		var edges []sourceEdge
		if w == nil {
			edges = f.snapshot.blocks[n].edges
		}
		for _, e := range w.GetEdges() {
			edges = append(edges, sourceEdge{e.Kind, e.To})
		}
		a.addEdges(f.blocks[n], edges)
	}
	if a.err != nil {
		return
	}
	f.prune()
	a.kept = make([]bool, len(f.snapshot.stmts)+1)
	for n, w := range stated {
		switch b := f.blocks[n]; {
		case n > 0 && len(b.preds) == 0:
			if w != nil {
				a.failf("the patch states %v, which cannot be reached", b)
			}
		case w == nil:
			for _, s := range f.snapshot.blocks[n].stmts {
				a.keep(b, s.id)
			}
		default:
			for _, s := range w.Stmts {
				a.restate(b, s)
			}
		}
	}
}

// collectBlocks lists every block by id: as the patch states it, or nil if it stays as the snapshot has it.
func (a *applier) collectBlocks(p *wire.Patch) []*wire.Block {
	old := len(a.fn.snapshot.blocks)
	stated, count := make([]*wire.Block, old+len(p.Blocks)), old
	for _, w := range p.Blocks {
		switch n := int(w.Id) - 1; {
		case n < 0 || n >= len(stated):
			a.failf("the patch states a block with the number %d", w.Id)
		case stated[n] != nil:
			a.failf("the patch states b%d twice", w.Id)
		case int(w.Origin) > old || w.Origin != 0 && n < old:
			a.failf("b%d cannot be a copy of b%d", w.Id, w.Origin)
		default:
			stated[n], count = w, max(count, n+1)
		}
	}
	if n := slices.Index(stated[old:count], nil); n >= 0 {
		a.failf("the patch leaves out the new block b%d", old+n+1)
	}
	return stated[:count]
}

func (a *applier) statement(id uint32) *sourceStmt {
	if id == 0 || int(id) > len(a.fn.snapshot.stmts) {
		a.failf("there is no statement number %d", id)
		return nil
	}
	return a.fn.snapshot.stmt(id)
}

func (a *applier) keep(b *Block, id uint32) {
	s := a.statement(id)
	if s == nil {
		return
	}
	if a.kept[id] || s.op == Phi && s.block != b.id {
		a.failf("statement %d is kept twice, or is a phi of another block than %v", id, b)
	}
	a.kept[id] = true
	i := &Instr{id: id}
	a.inherit(i, s)
	a.addInstr(b, i, s)
}

func (a *applier) restate(b *Block, s *wire.Stmt) {
	if s.Keep != 0 {
		a.keep(b, s.Keep)
		return
	}
	if s.Op == wire.Op_OP_PHI && len(s.Blocks) != len(b.preds) {
		a.failf("a phi in %v has %d arguments for %d predecessors", b, len(s.Blocks), len(b.preds))
	}
	i := new(Instr)
	if s.Origin != 0 {
		if origin := a.statement(s.Origin); origin != nil {
			a.inherit(i, origin)
			a.addInstr(b, i, statedStmt(s, origin.cases))
		}
		return
	}
	if s.Near != 0 {
		if near := a.statement(s.Near); near != nil {
			i.near, i.pos = s.Near, a.at(near.file, near.line, near.column)
		}
	}
	switch {
	case s.Op == wire.Op_OP_ASM:
		i.built = &built{template: string(s.Name), constraints: s.Constraints, clobbers: s.Clobbers}
	case s.Op == wire.Op_OP_CALL && s.Throws && (s.Handler == 0 || a.statement(s.Handler) != nil):
		i.built = &built{throws: true, handler: s.Handler}
	}
	if a.addInstr(b, i, statedStmt(s, nil)); a.err == nil {
		i.deriveFlags(a.fn)
	}
}
