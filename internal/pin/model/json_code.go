package model

// Functions and their operations, as JSON.

import (
	"slices"
	"strconv"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

func (o *object) describeFunction(key string, fn *function) {
	o.nest(key, func() {
		o.number("id", fn.Id)
		o.nest("attributes", func() {
			o.str("funcName", fn.Name)
			o.flag("declaredInline", fn.DeclaredInline)
			if o.Dialect >= pin.FieldNames {
				o.flag("validType", fn.Type != 0)
			}
		})
		if o.Dialect >= pin.DerivedTypes && fn.Type != 0 {
			o.raw("retType", o.fullTypeText(fn.Type))
		}
		// The server derives the order of predecessors from this order.
		if blocks := fn.preorder(); len(blocks) > 0 {
			slices.Reverse(blocks)
			o.nest("region", func() { each("block", blocks, o.describeBlock) })
		}
	})
}

func (o *object) describeBlock(key string, b *block) {
	o.nest(key, func() {
		o.number("address", b.id)
		o.nest("ops", func() {
			each("Operation", slices.Concat(b.phis, b.stmts), o.operation)
			if o.hasImplicitTerminator(b) {
				o.nest("Operation"+strconv.Itoa(len(b.phis)+len(b.stmts)), func() { o.describeImplicitTerminator(b) })
			}
		})
	})
}

// isTerminator reports whether the server takes a statement for a block's terminator.
func (o *object) isTerminator(code link.PinStmt_Code) bool {
	switch o.visibleCode(code) {
	case link.PinStmt_COND, link.PinStmt_SWITCH, link.PinStmt_GOTO, link.PinStmt_TRANSACTION, link.PinStmt_RESX, link.PinStmt_DISPATCH:
		return true
	default:
		return false
	}
}

func (o *object) visibleCode(code link.PinStmt_Code) link.PinStmt_Code {
	if code == link.PinStmt_RETURN || o.Dialect < pin.AllStatements && code > link.PinStmt_COND {
		return link.PinStmt_OTHER
	}
	return code
}

// hasImplicitTerminator follows the original, which adds nothing after a call that
// can go on in two ways, as one does that may throw.
func (o *object) hasImplicitTerminator(b *block) bool {
	return !o.isTerminator(b.lastCode()) && (b.lastCode() != link.PinStmt_CALL || len(b.succs) != 2)
}

func (o *object) describeImplicitTerminator(b *block) {
	o.number("address", b.id)
	if len(b.succs) == 0 {
		o.operationName("ret")
		return
	}
	o.operationName("fallthrough")
	o.number("destaddr", b.fallthroughEdge().to.id)
}

func (o *object) operationName(operation string) { o.raw("OperationName", `"Plugin.`+operation+`"`) }

func (o *object) operation(key string, s *stmt) {
	o.nest(key, func() { o.describeStmt(s) })
	if o.brief && slices.Contains([]link.PinStmt_Code{link.PinStmt_ASSIGN, link.PinStmt_CALL, link.PinStmt_PHI, link.PinStmt_COND}, s.Code) {
		o.markCached(s.Operands)
	}
}

// markCached records that the server has the operands of a statement, once the
// whole statement is written: it reads statements in order, but not a value's keys.
// A server caches each value until the hook ends and reads only the id of a
// repeat, yet copying repeats that are sent in full takes half of its time.
// Of a declaration's parts only leaves count, since the others may have been cut
// short at a cycle.
func (f *Firing) markCached(ids []uint64) {
	for _, id := range ids {
		v := f.values[id]
		if v == nil || f.cached[id] {
			continue
		}
		f.cached[id] = true
		switch v.Code {
		case link.PinValue_MEM_REF, link.PinValue_ARRAY_REF, link.PinValue_COMPONENT:
			f.markCached(v.Parts)
		case link.PinValue_DECL, link.PinValue_FIELD:
			for _, part := range v.Parts {
				if len(f.values[part].GetParts()) == 0 && (part == 0 || f.values[part] != nil) {
					f.cached[part] = true
				}
			}
		}
	}
}

func (o *object) describeStmt(s *stmt) {
	o.number("id", s.Id)
	if o.isTerminator(s.Code) {
		o.number("address", s.block.id)
		o.describeTerminator(s)
		return
	}
	numbers := func(keys ...string) {
		for i, key := range keys {
			o.number(key, uint64(s.Numbers[i]))
		}
	}
	switch o.visibleCode(s.Code) {
	case link.PinStmt_ASSIGN:
		o.operationName("assign")
		numbers("exprCode")
		o.valueList("operands", "input", s.Operands)
	case link.PinStmt_CALL:
		o.operationName("call")
		if len(s.Text) > 0 || o.Dialect < pin.DerivedTypes {
			o.str("callee", s.Text)
		}
		o.valueList("operands", "input", s.Operands)
	case link.PinStmt_PHI:
		o.operationName("phi")
		numbers("capacity")
		o.signed("nArgs", int64(len(s.Operands)))
		o.valueList("operands", "input", nonZero(s.Operands))
	case link.PinStmt_LABEL:
		o.operationName("label")
		o.operand("label", s.Operands[0])
	case link.PinStmt_ASM:
		o.operationName("asm")
		o.str("statement", s.Text)
		numbers("nInputs", "nOutputs", "nClobbers")
		o.valueList("operands", "", s.Operands)
	case link.PinStmt_NOP:
		o.operationName("nop")
	default:
		o.operationName("statement_base")
		o.raw("opCode", `"Plugin.statement_base"`)
	}
}

func nonZero(ids []uint64) []uint64 {
	return slices.DeleteFunc(slices.Clone(ids), func(id uint64) bool { return id == 0 })
}

func (o *object) describeTerminator(s *stmt) {
	succs := s.block.successors()
	succ := func(key string, i int) { // the server insists on a block that it knows
		if len(succs) == 0 {
			o.number(key, s.block.id)
		} else {
			o.number(key, succs[min(i, len(succs)-1)].id)
		}
	}
	switch s.Code {
	case link.PinStmt_COND:
		o.operationName("condition")
		o.number("condCode", uint64(s.Numbers[0]))
		o.operand("lhs", s.Operands[0])
		o.operand("rhs", s.Operands[1])
		o.number("tbaddr", s.block.succ(wire.Edge_TRUE).ID())
		o.number("fbaddr", s.block.succ(wire.Edge_FALSE).ID())
	case link.PinStmt_SWITCH:
		o.operationName("switch")
		o.valueList("operands", "", s.Operands)
		o.number("defaultaddr", s.Targets[0])
		o.nest("case", func() { each("", s.Targets[1:], o.number) })
	case link.PinStmt_GOTO:
		o.operationName("goto")
		o.operand("dest", s.Operands[0])
		succ("successaddr", 0)
	case link.PinStmt_RESX:
		o.operationName("resx")
		o.number("region", uint64(s.Numbers[0]))
	case link.PinStmt_DISPATCH:
		o.operationName("dispatch")
		o.number("region", uint64(s.Numbers[0]))
		o.nest("ehHandlersaddrs", func() { each("", idsOf(succs), o.number) })
	default:
		o.operationName("transaction")
		o.raw("stmtaddr", "{}") // its body has become blocks
		for i, key := range []string{"labelNorm", "labelUninst", "labelOver"} {
			o.operand(key, s.Operands[i])
		}
		succ("fallthroughaddr", 0)
		succ("abortaddr", 1)
	}
}

func idsOf(blocks []*block) []uint64 {
	ids := make([]uint64, len(blocks))
	for i, b := range blocks {
		ids[i] = b.id
	}
	return ids
}
