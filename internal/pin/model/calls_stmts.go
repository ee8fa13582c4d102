package model

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// stmtCalls read and make statements and phis.
func stmtCalls() map[string]handler {
	return map[string]handler{
		"GetAllOpsInsideBlock":   with((*Firing).getStmts),
		"GetAllPhiOpInsideBlock": with((*Firing).getPhis),
		"GetPhiOp":               with(func(f *Firing, p anID) pin.Message { return f.opResult(f.stmtOf(link.PinStmt_PHI, p.ID)) }),
		"GetCallOp":              with(func(f *Firing, p anID) pin.Message { return f.opResult(f.stmtOf(link.PinStmt_CALL, p.ID)) }),
		"GetResultFromPhi":       with(func(f *Firing, p anID) pin.Message { return f.valueResult(f.stmtOf(link.PinStmt_PHI, p.ID).Result) }),

		"CreateAssignOp": with((*Firing).createAssign),
		"CreateCallOp":   with((*Firing).createCall),
		"SetLhsInCallOp": with((*Firing).setCallResult),
		"CreateCondOp":   with((*Firing).createCond),
		"CreatePhiOp":    with((*Firing).createPhi),
		"AddArgInPhiOp":  with((*Firing).addPhiArg),
	}
}

// PIN's codes of expressions and conditions are indexes into these lists.
func expressionOps() []wire.Op {
	return []wire.Op{
		wire.Op_OP_ADD, wire.Op_OP_SUB, wire.Op_OP_MUL, wire.Op_OP_PTR_ADD, wire.Op_OP_MIN, wire.Op_OP_MAX,
		wire.Op_OP_OR, wire.Op_OP_XOR, wire.Op_OP_AND, wire.Op_OP_SHL, wire.Op_OP_SHR, wire.Op_OP_CONVERT, wire.Op_OP_COPY,
	}
}

func conditionOps() []wire.Op {
	return []wire.Op{wire.Op_OP_LT, wire.Op_OP_LE, wire.Op_OP_GT, wire.Op_OP_GE, wire.Op_OP_OPAQUE, wire.Op_OP_EQ, wire.Op_OP_NE}
}

func opAt(ops []wire.Op, code number) wire.Op {
	if code >= number(len(ops)) || ops[code] == wire.Op_OP_OPAQUE {
		refuse("no statement can be made with the code %d", code)
	}
	return ops[code]
}

func (f *Firing) getStmts(p aBlock) pin.Message {
	var ids []uint64
	for _, s := range f.block(p.BBAddr).stmts {
		ids = append(ids, s.Id)
	}
	return f.idsResult(ids)
}

func (f *Firing) getPhis(p aBlock) pin.Message {
	return f.result("GetPhiOps", func(o *object) { each("operation", f.block(p.BBAddr).phis, o.operation) })
}

// newStmt appends a statement to a block, or with 0 to none.
func (f *Firing) newStmt(in number, code link.PinStmt_Code, operands []number, numbers ...uint32) *stmt {
	s := &stmt{PinStmt: &link.PinStmt{Id: f.newID(), Code: code, Numbers: numbers}}
	for i, id := range operands {
		v, isTarget := f.value(id), i == 0 && code == link.PinStmt_ASSIGN
		if isTarget {
			v = f.target(v)
		}
		s.Operands = append(s.Operands, v.Id)
		if isTarget && v.Code == link.PinValue_SSA {
			s.Defs, v.Definition = []uint64{v.Id}, s.Id
		} else {
			s.Uses = append(s.Uses, f.namesIn(v.Id)...)
		}
	}
	f.stmts[s.Id], s.given = s, slices.Clone(s.Operands)
	if in != 0 {
		s.block = f.ordinaryBlock(in)
		s.markChanged()
		s.block.stmts = append(s.block.stmts, s)
	}
	return s
}

func (f *Firing) createAssign(p struct {
	BlockID, ExprCode number
	ArgIDs            sequence[number]
}) pin.Message {
	op, wanted := opAt(expressionOps(), p.ExprCode), 3
	if op == wire.Op_OP_CONVERT || op == wire.Op_OP_COPY {
		wanted = 2
	}
	if len(p.ArgIDs) != wanted {
		refuse("the code %d takes %d values with the target, not %d", p.ExprCode, wanted, len(p.ArgIDs))
	}
	s := f.newStmt(p.BlockID, link.PinStmt_ASSIGN, p.ArgIDs, uint32(p.ExprCode))
	f.noteMemory(s, slices.ContainsFunc(s.Operands[1:], func(id uint64) bool { return isMemory(f.values[id]) }), len(s.Defs) == 0)
	return idResult(s.Id)
}

// noteMemory gives a new statement the virtual operands that it would have in
// GCC before they are renamed.
func (f *Firing) noteMemory(s *stmt, reads, writes bool) {
	if s.block != nil && (reads || writes) {
		s.Vuse = s.block.fn.Memory
	}
	if writes {
		s.Vdef = s.Vuse
	}
}

func (f *Firing) createCall(p struct {
	BlockID, FuncID number
	ArgIDs          sequence[number]
}) pin.Message {
	s := f.newStmt(p.BlockID, link.PinStmt_CALL, p.ArgIDs)
	if p.FuncID == 0 {
		s.Text = []byte(countTrailingZeros)
		return idResult(s.Id)
	}
	callee := f.value(p.FuncID)
	if callee.Code == link.PinValue_ADDRESS {
		callee = f.values[callee.Parts[0]]
	}
	if callee.Code != link.PinValue_DECL || f.types[callee.Type].GetShape() != link.PinType_FUNCTION {
		refuse("value %d is not a function, nor the address of one", p.FuncID)
	}
	s.callee, s.Text = callee.Id, f.values[callee.Parts[0]].GetText()
	f.noteMemory(s, true, true)
	return idResult(s.Id)
}

func (f *Firing) setResult(s *stmt, v *link.PinValue) {
	s.markChanged()
	s.Result, s.Defs = v.Id, nil
	if v.Code == link.PinValue_SSA {
		v.Definition, s.Defs = s.Id, []uint64{v.Id}
	} else {
		s.Uses = append(s.Uses, f.namesIn(v.Id)...)
	}
}

func (f *Firing) setCallResult(p struct{ CallID, LhsID number }) pin.Message {
	s, result := f.stmtOf(link.PinStmt_CALL, p.CallID), f.target(f.value(p.LhsID))
	f.setResult(s, result)
	if isMemory(result) && s.Vdef == 0 {
		f.noteMemory(s, false, true)
	}
	return boolResult(true)
}

func (f *Firing) createCond(p struct{ BlockID, CondCode, LhsID, RhsID, TBAddr, FBAddr number }) pin.Message {
	opAt(conditionOps(), p.CondCode)
	b := f.ordinaryBlock(p.BlockID)
	s := f.newStmt(p.BlockID, link.PinStmt_COND, []number{p.LhsID, p.RhsID}, uint32(p.CondCode))
	connect(b, f.block(p.TBAddr), wire.Edge_TRUE)
	connect(b, f.block(p.FBAddr), wire.Edge_FALSE)
	return idResult(s.Id)
}

func (f *Firing) newPhi(b *block) *stmt {
	phi := f.newStmt(0, link.PinStmt_PHI, nil, phiCapacity(len(b.preds)))
	phi.block, phi.Operands = b, make([]uint64, len(b.preds))
	phi.markChanged()
	b.phis = append(b.phis, phi)
	return phi
}

func (f *Firing) createPhi(p struct{ ArgID, BlockID number }) pin.Message {
	phi := f.newPhi(f.ordinaryBlock(p.BlockID))
	if p.ArgID != 0 {
		f.setResult(phi, f.phiResult(f.value(p.ArgID)))
	}
	return f.opResult(phi)
}

// phiResult makes a new name of a variable, as GCC's create_phi_node does. Nothing is
// stored to a variable that lives in memory.
func (f *Firing) phiResult(v *link.PinValue) *link.PinValue {
	switch {
	case v.Code == link.PinValue_SSA || v.IsRegister:
		return f.target(v)
	case v.Code != link.PinValue_DECL || !v.IsVirtual && !f.isScalar(v):
		refuse("value %d is not an SSA name, nor a scalar variable", v.Id)
	}
	return f.copyName(v)
}

func (f *Firing) addPhiArg(p struct{ PhiID, ArgID, PredID, SuccID number }) pin.Message {
	phi := f.stmtOf(link.PinStmt_PHI, p.PhiID)
	if f.block(p.SuccID) != phi.block {
		refuse("the phi is not in block %d", p.SuccID)
	}
	phi.markChanged()
	phi.Operands[predIndex(f.block(p.PredID), phi.block)] = f.value(p.ArgID).Id
	return idResult(uint64(len(phi.Operands)))
}
