package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// An Edit is what a firing has done to one function. It has not been verified.
type Edit struct {
	Function uint64
	Number   uint32
	Name     string
	Snapshot []byte // a gimbal.v1.Function
	Patch    []byte // a gimbal.v1.Patch of it
}

// Edits ends the firing. Only now does GCC take a snapshot of each function that
// has changed, so a pass that only reads costs none.
func (f *Firing) Edits() ([]Edit, error) {
	if err := catchRefusal(func() { f.updateSSA(); f.resolveVariables() }); err != nil {
		return nil, err
	}
	var edits []Edit
	for _, fn := range f.fetched {
		if !fn.edited {
			continue
		}
		edit := Edit{Function: fn.Id, Number: fn.Number, Name: string(fn.Name)}
		if err := catchRefusal(func() { edit.Snapshot, edit.Patch = f.patch(fn) }); err != nil {
			return nil, fmt.Errorf("its edits of '%s' cannot be applied: %w", fn.Name, err)
		}
		if len(edit.Patch) > 0 {
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

// A patcher encodes the edited copy of a function as a patch, in a snapshot's numbering.
type patcher struct {
	*Firing
	snapshot wire.Function
	patch    wire.Patch
	old      []*wire.Stmt
	live     map[*block]bool

	blockNumbers, stmtNumbers, valueNumbers, typeNumbers map[uint64]uint32
	symbols                                              map[uint64][]byte
	effects                                              map[uint64]wire.Global_Flag
	handlers                                             map[*stmt]uint32 // of new calls
	callees                                              map[string]uint32
	encoded                                              *wire.Block           // the one being written
	stores                                               map[*block]*wire.Stmt // of the result of the call that ends the block before
}

func (f *Firing) patch(fn *function) (snapshot, patch []byte) {
	stores := f.makeRoomForStores(fn)
	query := f.snapshotQuery(fn)
	taken := f.ask(query).Snapshot
	p := &patcher{
		Firing: f, blockNumbers: numberFromOne(taken.Blocks), stmtNumbers: numberFromOne(taken.Stmts), valueNumbers: numberFromOne(taken.Values),
		live: map[*block]bool{}, typeNumbers: map[uint64]uint32{}, symbols: map[uint64][]byte{}, callees: map[string]uint32{}, stores: stores,
		effects: map[uint64]wire.Global_Flag{}, handlers: map[*stmt]uint32{},
	}
	for i, id := range query.Types {
		p.typeNumbers[id] = taken.Types[i]
	}
	for i, id := range query.Values {
		p.symbols[id], p.effects[id] = taken.Symbols[i], wire.Global_Flag(taken.Effects[i])
		if name := taken.EntryNames[i]; name != 0 {
			p.valueNumbers[id] = p.valueNumbers[name]
		}
	}
	must(p.snapshot.UnmarshalVT(taken.Body))
	for _, b := range p.snapshot.Blocks {
		p.old = append(p.old, b.Stmts...)
	}
	p.addExits(fn)
	p.encodeBlocks(fn, taken.Blocks[0])
	patch, err := p.patch.MarshalVT()
	must(err)
	return taken.Body, patch
}

func must(err error) {
	if err != nil {
		panic(refusal{err})
	}
}

// numberFromOne numbers a list from 1. Of repeated ids the first counts.
func numberFromOne(ids []uint64) map[uint64]uint32 {
	numbers := make(map[uint64]uint32, len(ids))
	for i, id := range slices.Backward(ids) {
		numbers[id] = uint32(i + 1)
	}
	return numbers
}

// snapshotQuery asks for all of GCC's values and types that the pass's edits refer to.
func (f *Firing) snapshotQuery(fn *function) *link.PinQuery {
	var values, types []uint64
	for _, b := range fn.blocks {
		for _, s := range slices.Concat(b.phis, b.stmts) {
			if s.changed {
				values = append(append(append(values, s.given...), s.Operands...), s.Result, s.callee)
				for _, id := range append(slices.Clone(s.given), s.Result, s.callee) {
					types = append(types, f.values[id].GetType())
				}
			}
		}
	}
	for id, v := range f.values {
		if isNewID(id) {
			values, types = append(values, v.Parts...), append(types, v.Type)
		}
	}
	for id, t := range f.types {
		if isNewID(id) {
			types = append(append(types, t.Elem), t.Params...)
		}
	}
	ofGCC := func(ids []uint64) []uint64 {
		slices.Sort(ids)
		return slices.DeleteFunc(slices.Compact(nonZero(ids)), isNewID)
	}
	return &link.PinQuery{Kind: link.PinQuery_SNAPSHOT, A: fn.Id, Values: ofGCC(values), Types: ofGCC(types)}
}

func (p *patcher) encodeBlocks(fn *function, first uint64) {
	entry := fn.entry()
	live := slices.DeleteFunc(fn.preorder(), func(b *block) bool { return b == fn.exit() })
	// A snapshot leaves out GCC's entry block if the next block can serve as the entry.
	if head := p.blocks[first]; head != entry {
		if head != nil && !entry.changed && len(head.preds) == 1 && len(head.phis) == 0 {
			live = live[1:]
		} else {
			delete(p.blockNumbers, first)
			p.blockNumbers[entry.id], entry.changed = 1, true
		}
	}
	numbered := maps.Clone(p.blockNumbers)
	count := uint32(len(p.snapshot.Blocks))
	for _, b := range live {
		if p.live[b] = true; numbered[b.id] == 0 {
			count++
			p.blockNumbers[b.id] = count
		}
	}
	isNew := func(b *block) bool { return numbered[b.id] == 0 && p.blockNumbers[b.id] != 0 }
	for _, b := range live {
		if b.changed || isNew(b) || slices.ContainsFunc(b.preds, isNew) || slices.ContainsFunc(b.successors(), isNew) {
			p.encodeBlock(b)
		}
	}
}

func (p *patcher) encodeBlock(b *block) {
	p.encoded = &wire.Block{Id: p.blockNumbers[b.id]}
	p.patch.Blocks = append(p.patch.Blocks, p.encoded)
	if store := p.stores[b]; store != nil {
		p.emit(store)
	}
	for _, s := range slices.Concat(b.phis, b.stmts) {
		if s.Code != link.PinStmt_LABEL && !p.isVirtualPhi(s) { // GCC rebuilds these
			p.emitThroughRegisters(s, p.encodeStmt(s))
		}
	}
	for _, e := range b.succs {
		if e.to != b.fn.exit() {
			p.encoded.Edges = append(p.encoded.Edges, &wire.Edge{Kind: e.kind, To: p.blockNumbers[e.to.id]})
		}
	}
	// The verifier cannot tell these from the dead ends that GCC leaves.
	hadSuccessor := slices.ContainsFunc(b.fn.Blocks, func(was *link.PinBlock) bool { return was.Id == b.id && len(was.Succs) > 0 })
	if len(b.succs) == 0 && (isNewID(b.id) || hadSuccessor) && !p.endsInNewStop(b) {
		refuse("block %d has no successor", b.id)
	}
}

func (p *patcher) emit(s *wire.Stmt) { p.encoded.Stmts = append(p.encoded.Stmts, s) }

func (p *patcher) encodeStmt(s *stmt) *wire.Stmt {
	for _, id := range s.Uses {
		if v := p.values[id]; v.GetIsRegister() && !v.OfParameter {
			refuse("statement %d reads the variable %s, which GCC keeps in SSA names, before the pass has assigned it", s.Id, p.valueText(id))
		}
	}
	origin := p.stmtNumbers[s.Id]
	switch {
	case s.Code == link.PinStmt_PHI:
		return p.encodePhi(s, origin)
	case isNewID(s.Id):
		return p.renamed(p.encodeNewStmt(s), s)
	case origin == 0:
		refuse("statement %d could not be reached before, so GCC has given it up", s.Id)
	case !s.changed:
		return &wire.Stmt{Keep: origin}
	}
	was := p.old[origin-1]
	encoded := &wire.Stmt{
		Origin: origin, Op: was.Op, Compare: was.Compare, Callee: was.Callee, Chain: was.Chain,
		Results: slices.Clone(was.Results), Args: slices.Clone(was.Args),
	}
	for _, target := range s.Targets {
		encoded.Blocks = append(encoded.Blocks, p.blockNumbers[target])
	}
	if s.Result != 0 {
		encoded.Results = []uint32{p.operand(s.Result)}
	}
	return p.renamed(encoded, s)
}

func (p *patcher) encodePhi(s *stmt, origin uint32) *wire.Stmt {
	if s.Result == 0 {
		refuse("the phi %d has no result", s.Id)
	}
	encoded := &wire.Stmt{Op: wire.Op_OP_PHI, Origin: origin, Results: []uint32{p.operand(s.Result)}}
	for i, pred := range s.block.preds {
		if !p.live[pred] {
			continue
		}
		if s.Operands[i] == 0 {
			refuse("the phi %d has no argument from block %d", s.Id, pred.id)
		}
		encoded.Args, encoded.Blocks = append(encoded.Args, p.operand(s.Operands[i])), append(encoded.Blocks, p.blockNumbers[pred.id])
	}
	return encoded
}

func (p *patcher) encodeNewStmt(s *stmt) *wire.Stmt {
	encoded := &wire.Stmt{}
	for _, id := range s.given {
		encoded.Args = append(encoded.Args, p.operand(id))
	}
	switch s.Code {
	case link.PinStmt_COND:
		encoded.Op, encoded.Compare = wire.Op_OP_IF, conditionOps()[s.Numbers[0]]
	case link.PinStmt_CALL:
		encoded.Op, encoded.Callee = wire.Op_OP_CALL, p.callee(s)
		encoded.Throws, encoded.Handler = p.does(s, wire.Global_THROWS), p.handlers[s]
		if s.Result != 0 {
			encoded.Results = []uint32{p.operand(s.Result)}
		}
	default:
		encoded.Op, encoded.Results, encoded.Args = expressionOps()[s.Numbers[0]], encoded.Args[:1], encoded.Args[1:]
		if encoded.Op == wire.Op_OP_COPY && p.isPlace(encoded.Results[0]) {
			encoded.Op = wire.Op_OP_STORE
		} else if encoded.Op == wire.Op_OP_COPY && p.isPlace(encoded.Args[0]) {
			encoded.Op = wire.Op_OP_LOAD
		}
	}
	return encoded
}
