package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// aliasAndDebugCalls ask GCC about aliasing, or have it print. It has not seen what
// the pass made: such memory may alias anything, and such code is printed here.
func aliasAndDebugCalls() map[string]handler {
	return map[string]handler{
		"RefsMayAlias": with((*Firing).refsMayAlias),
		"PTIncludesDecl": with(func(f *Firing, p struct{ PtrID, DeclID number }) pin.Message {
			return f.askAlias(link.PinQuery_POINTS_TO, p.PtrID, p.DeclID, false)
		}),
		"PTsIntersect": with((*Firing).pointsToSetsIntersect),

		"DebugValue":     with((*Firing).debugValue),
		"DebugOperation": with((*Firing).debugOperation),
		"DebugBlock":     with((*Firing).debugBlock),
	}
}

func (f *Firing) askAlias(kind link.PinQuery_Kind, a, b number, byType bool) pin.Message {
	x, y := f.value(a).Id, f.value(b).Id
	return boolResult(isNewID(x) || isNewID(y) || f.ask(&link.PinQuery{Kind: kind, A: x, B: y, Flag: byType}).Number != 0)
}

func (f *Firing) refsMayAlias(p struct{ ID1, ID2, Flag number }) pin.Message {
	if a, b := f.value(p.ID1), f.value(p.ID2); !isMemory(a) || !isMemory(b) {
		return boolResult(false)
	}
	return f.askAlias(link.PinQuery_MAY_ALIAS, p.ID1, p.ID2, p.Flag != 0)
}

func (f *Firing) pointsToSetsIntersect(p struct {
	A number `json:"ptrId_1"`
	B number `json:"ptrId_2"`
}) pin.Message {
	return f.askAlias(link.PinQuery_POINT_ALIKE, p.A, p.B, false)
}

func (f *Firing) debugValue(p aValue) pin.Message {
	if id := f.value(p.ValID).Id; isNewID(id) {
		f.Compiler.Print(f.valueText(id) + "\n")
		return void()
	}
	return f.sendCommand(link.PinQuery_DEBUG_VALUE, p.ValID, 0)
}

func (f *Firing) debugOperation(p anOp) pin.Message {
	if s := f.stmt(p.OpID); s.changed || isNewID(s.Id) {
		f.Compiler.Print(f.stmtText(s) + "\n")
		return void()
	}
	return f.sendCommand(link.PinQuery_DEBUG_STMT, p.OpID, 0)
}

func (f *Firing) debugBlock(p aBlock) pin.Message {
	b := f.block(p.BBAddr)
	if !b.changed {
		return f.sendCommand(link.PinQuery_DEBUG_BLOCK, p.BBAddr, number(b.fn.Id))
	}
	f.Compiler.Print(fmt.Sprintf("block %d, from %v to %v:\n", b.id, idsOf(b.preds), idsOf(b.successors())))
	for _, s := range slices.Concat(b.phis, b.stmts) {
		f.Compiler.Print("  " + f.stmtText(s) + "\n")
	}
	return void()
}

func (f *Firing) stmtText(s *stmt) string {
	word, result, operands := strings.ToLower(s.Code.String()), s.Result, s.Operands
	switch s.Code {
	case link.PinStmt_ASSIGN:
		word, result, operands = opWord(expressionOps()[s.Numbers[0]]), operands[0], operands[1:]
	case link.PinStmt_COND:
		word = "if"
		if ops := conditionOps(); int(s.Numbers[0]) < len(ops) {
			word += " " + opWord(ops[s.Numbers[0]])
		}
	case link.PinStmt_CALL:
		word += " " + string(s.Text)
	}
	if result != 0 {
		word = f.valueText(result) + " = " + word
	}
	return word + " " + f.listText(operands)
}

func opWord(op fmt.Stringer) string { return strings.ToLower(strings.TrimPrefix(op.String(), "OP_")) }

func (f *Firing) listText(ids []uint64) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = f.valueText(id)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func (f *Firing) valueText(id uint64) string {
	v := f.values[id]
	if v == nil {
		return "?"
	}
	switch v.Code {
	case link.PinValue_INTEGER:
		return fmt.Sprint(v.Number)
	case link.PinValue_SSA:
		return fmt.Sprint("_", v.Number)
	case link.PinValue_STRING:
		return fmt.Sprintf("%q", v.Text)
	case link.PinValue_DECL, link.PinValue_FIELD:
		return string(f.values[v.Parts[0]].GetText())
	default:
		return opWord(v.Code) + f.listText(v.Parts)
	}
}
