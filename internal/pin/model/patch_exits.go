package model

// A server adds a call as it does any statement, and draws no edges for it. In a patch, one that
// never returns or that throws to a handler must end its block.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// does reports whether s is a new call to a function with that effect.
func (p *patcher) does(s *stmt, effect wire.Global_Flag) bool {
	return isNewID(s.Id) && s.Code == link.PinStmt_CALL && p.effects[s.callee]&effect != 0
}

func (p *patcher) endsInNewStop(b *block) bool {
	return len(b.stmts) > 0 && p.does(b.stmts[len(b.stmts)-1], wire.Global_NO_RETURN)
}

func (p *patcher) addExits(fn *function) {
	var calls []*stmt
	for _, b := range fn.preorder() {
		for _, s := range b.stmts {
			if p.does(s, wire.Global_NO_RETURN|wire.Global_THROWS) {
				calls = append(calls, s)
			}
		}
	}
	// All are found first, since cutting a block short hides what followed.
	pads := map[*stmt]*stmt{}
	for _, call := range calls {
		if like := p.nextThrowing(call); like != nil && p.does(call, wire.Global_THROWS) {
			if p.handlers[call] = p.stmtNumbers[like.Id]; like.isLast() && like.block.succ(wire.Edge_EXCEPTION) != nil {
				pads[call] = like
			}
		}
	}
	for _, call := range calls {
		stops, like := p.does(call, wire.Global_NO_RETURN), pads[call]
		if !stops && like == nil {
			continue
		}
		head, tail := call.block, p.splitAfter(call)
		if stops {
			disconnect(head, tail)
		} else if p.isScalarInMemory(call.Result) {
			p.stores[tail] = nil
		}
		if like != nil {
			p.sharePad(head, like.block)
		}
	}
}

// nextThrowing returns the first of the source's statements that must run after a call, if that may throw.
// GCC has kept a way to the handlers only for such statements.
func (p *patcher) nextThrowing(call *stmt) *stmt {
	b, rest := call.block, call.block.stmts[slices.Index(call.block.stmts, call)+1:]
	for range b.fn.blocks {
		for _, s := range rest {
			if number := p.stmtNumbers[s.Id]; number != 0 && p.old[number-1].Flags&uint32(wire.Stmt_MAY_THROW) != 0 {
				return s
			} else if number != 0 && p.old[number-1].Flags&uint32(wire.Stmt_WRITES|wire.Stmt_SIDE_EFFECTS) != 0 {
				return nil
			}
		}
		if len(b.succs) != 1 {
			break
		}
		b = b.succs[0].to
		rest = b.stmts
	}
	return nil
}

// splitAfter moves what follows a statement, and its block's edges, to a new block.
func (p *patcher) splitAfter(s *stmt) *block {
	head := s.block
	tail, at := p.newBlock(head), slices.Index(head.stmts, s)+1
	tail.stmts, head.stmts = slices.Clone(head.stmts[at:]), head.stmts[:at]
	for _, moved := range tail.stmts {
		moved.block = tail
	}
	for _, e := range head.succs {
		e.to.preds[predIndex(head, e.to)] = tail
	}
	tail.succs, tail.preds, head.succs = head.succs, []*block{head}, []edge{{tail, wire.Edge_NEXT}}
	return tail
}

// sharePad gives a block an exception edge like that of another.
func (p *patcher) sharePad(from, like *block) {
	pad := like.succ(wire.Edge_EXCEPTION)
	model := predIndex(like, pad)
	connect(from, pad, wire.Edge_EXCEPTION)
	for _, phi := range pad.phis {
		phi.Operands[len(phi.Operands)-1] = phi.Operands[model]
	}
	// A landing pad that the server has made can have only one edge to it.
	if isNewID(pad.id) {
		p.splitEdge(from, pad)
		p.splitEdge(like, pad)
	}
}
