package model

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// ssaCalls follow and repair definitions and uses.
func ssaCalls() map[string]handler {
	return map[string]handler{
		"IsVirtualOperand": with(func(f *Firing, p anID) pin.Message { return boolResult(f.value(p.ID).IsVirtual) }),
		"GetImmUseStmts":   with((*Firing).getUsers),
		"GetGimpleVuse":    with(func(f *Firing, p anOp) pin.Message { return f.valueResult(f.stmt(p.OpID).Vuse) }),
		"GetGimpleVdef":    with(func(f *Firing, p anOp) pin.Message { return f.valueResult(f.stmt(p.OpID).Vdef) }),
		"GetSsaUseOperand": with((*Firing).getUses),
		"GetSsaDefOperand": with((*Firing).getDefs),
		"GetPhiOrStmtUse":  with((*Firing).getUses),
		"GetPhiOrStmtDef":  with((*Firing).getDefs),

		"CreateNewDef":         with((*Firing).createNewDef),
		"GetCurrentDefFromSSA": with(func(f *Firing, p aVar) pin.Message { return f.valueResult(f.currentDefs[f.value(p.VarID).Id]) }),
		"SetCurrentDefInSSA": with(func(f *Firing, p struct{ VarID, DefID number }) pin.Message {
			f.currentDefs[f.value(p.VarID).Id] = f.value(p.DefID).Id
			return boolResult(true)
		}),
		"UpdateSSA": with(func(f *Firing, _ none) pin.Message {
			f.updateSSA()
			return boolResult(true)
		}),
	}
}

func (f *Firing) isVirtualPhi(s *stmt) bool {
	return s.Code == link.PinStmt_PHI && f.values[s.Result].GetIsVirtual()
}

func (f *Firing) getUses(p anOp) pin.Message {
	s := f.stmt(p.OpID)
	if s.Code == link.PinStmt_PHI && !f.isVirtualPhi(s) {
		return f.valuesResult(nonZero(s.Operands))
	}
	return f.valuesResult(s.Uses)
}

func (f *Firing) getDefs(p anOp) pin.Message {
	switch s := f.stmt(p.OpID); {
	case f.isVirtualPhi(s):
		return f.valuesResult(nil)
	case s.Code == link.PinStmt_PHI:
		return f.valuesResult(nonZero([]uint64{s.Result}))
	default:
		return f.valuesResult(s.Defs)
	}
}

func (f *Firing) getUsers(p aVar) pin.Message {
	name := f.name(p.VarID).Id
	var ids []uint64
	for _, fn := range f.fetched {
		for _, b := range fn.blocks {
			for _, phi := range b.phis {
				if slices.Contains(phi.Operands, name) {
					ids = append(ids, phi.Id)
				}
			}
			for _, s := range b.stmts {
				if s.Vuse == name || slices.Contains(s.Uses, name) {
					ids = append(ids, s.Id)
				}
			}
		}
	}
	return f.idsResult(ids)
}

func (f *Firing) createNewDef(p struct{ ValueID, OpID number }) pin.Message {
	old, phi := f.name(p.ValueID), f.stmtOf(link.PinStmt_PHI, p.OpID)
	name := f.copyName(old)
	f.setResult(phi, name)
	f.currentDefs[old.Id] = name.Id
	// The new name also redefines every name that the old one redefines.
	for older, names := range f.newDefs {
		if slices.Contains(names, old.Id) {
			f.newDefs[older] = append(names, name.Id)
		}
	}
	f.newDefs[old.Id] = append(f.newDefs[old.Id], name.Id)
	return f.valueResult(name.Id)
}
