package model

// The original lets a pass name a variable or other memory wherever a statement takes
// an SSA name. In a patch, only a load or a store touches a scalar in memory.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func (f *Firing) isScalarInMemory(id uint64) bool {
	v := f.values[id]
	return v != nil && isMemory(v) && f.isScalar(v)
}

// makeRoomForStores adds a block after each call whose result is to be stored, if the
// call ends its block and so may have to stay last. It returns those blocks as keys.
func (f *Firing) makeRoomForStores(fn *function) map[*block]*wire.Stmt {
	added := map[*block]*wire.Stmt{}
	for _, b := range slices.Clone(fn.blocks) {
		next := b.succ(wire.Edge_NEXT)
		if next == nil || b.lastCode() != link.PinStmt_CALL {
			continue
		}
		if call := b.stmts[len(b.stmts)-1]; call.changed && !isNewID(call.Id) && f.isScalarInMemory(call.Result) {
			added[f.splitEdge(b, next)] = nil
		}
	}
	return added
}

// emitThroughRegisters emits the encoded form of s, with loads before it and a store after it as needed.
func (p *patcher) emitThroughRegisters(s *stmt, encoded *wire.Stmt) {
	if !s.changed || s.Code == link.PinStmt_PHI {
		p.emit(encoded)
		return
	}
	result, args := s.Result, s.given // only a new statement has the latter
	if s.Code == link.PinStmt_ASSIGN && len(args) > 0 {
		result, args = args[0], args[1:]
	}
	for i, id := range args {
		if encoded.Op != wire.Op_OP_LOAD && p.isScalarInMemory(id) && p.isPlace(encoded.Args[i]) {
			register := p.registerFor(id)
			p.emit(&wire.Stmt{Op: wire.Op_OP_LOAD, Results: register, Args: []uint32{encoded.Args[i]}})
			encoded.Args[i] = register[0]
		}
	}
	p.emit(encoded)
	if encoded.Op == wire.Op_OP_STORE || !p.isScalarInMemory(result) {
		return
	}
	register := p.registerFor(result)
	store := &wire.Stmt{Op: wire.Op_OP_STORE, Results: encoded.Results, Args: register, Near: encoded.Origin}
	encoded.Results = register
	next := s.block.succ(wire.Edge_NEXT)
	if _, hasRoom := p.stores[next]; hasRoom && s.isLast() {
		p.stores[next] = store
	} else {
		p.emit(store)
	}
}

// registerFor declares a register of a value's type, and returns it as a list of operands.
func (p *patcher) registerFor(id uint64) []uint32 {
	return []uint32{p.addValue(&wire.Value{Kind: wire.Value_REG, Type: p.typ(p.values[id].Type)})}
}
