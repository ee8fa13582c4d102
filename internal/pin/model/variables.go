package model

// A register variable has no place of its own, only SSA names. If a pass assigns to the
// variable itself, that reaches the pass's own reads of it, but as in GCC not the uses
// of the names that it already had.

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// target returns what a statement is to define in the place of v.
func (f *Firing) target(v *link.PinValue) *link.PinValue {
	if !v.IsRegister {
		return v
	}
	name := f.copyName(v)
	f.assigned[v.Id] = append(f.assigned[v.Id], name.Id)
	return name
}

// resolveVariables makes each read of a register variable use the name that reaches it.
// Where none does, the variable stays, and stands for its value on entry.
func (f *Firing) resolveVariables() {
	for _, variable := range slices.Sorted(maps.Keys(f.assigned)) {
		for _, name := range f.assigned[variable] {
			f.newDefs[variable] = append(f.newDefs[variable], f.onReturn(f.values[name]))
		}
	}
	f.updateSSA()
}

// onReturn returns a name that is defined only where its call has returned, so
// that a handler still sees the variable's earlier value.
func (f *Firing) onReturn(name *link.PinValue) uint64 {
	s := f.stmts[name.Definition]
	if s == nil || s.Code != link.PinStmt_CALL || s.Result != name.Id || !s.isLast() || len(s.block.succs) < 2 {
		return name.Id
	}
	next := s.block.succ(wire.Edge_NEXT)
	if next == nil {
		return name.Id
	}
	later := f.copyName(name).Id
	code := slices.Index(expressionOps(), wire.Op_OP_COPY)
	f.newStmt(number(f.splitEdge(s.block, next).id), link.PinStmt_ASSIGN, []number{number(later), number(name.Id)}, uint32(code))
	return later
}
