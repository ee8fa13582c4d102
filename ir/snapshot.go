package ir

import (
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A snapshot is a function as GCC sent it, which patches are stated and verified against.
// It never changes. Its parts mirror those of ir.proto, in a quarter of the generated types' size.
type snapshot struct {
	encoded string // a gimbal.v1.Function
	flags   wire.Function_Flag
	blocks  []sourceBlock
	stmts   []sourceStmt // of all blocks
}

// block returns nil for a block that a pass has made.
func (s *snapshot) block(id uint32) *sourceBlock {
	if id == 0 || int(id) > len(s.blocks) {
		return nil
	}
	return &s.blocks[id-1]
}

func (s *snapshot) stmt(id uint32) *sourceStmt { return &s.stmts[id-1] }

type sourceBlock struct {
	stmts     []sourceStmt
	edges     []sourceEdge
	loopHints bool
}

// last returns nil if the block is empty.
func (b *sourceBlock) last() *sourceStmt {
	if len(b.stmts) == 0 {
		return nil
	}
	return &b.stmts[len(b.stmts)-1]
}

// afterPhis returns the block's other statements.
func (b *sourceBlock) afterPhis() []sourceStmt {
	stmts := b.stmts
	for len(stmts) > 0 && stmts[0].op == Phi {
		stmts = stmts[1:]
	}
	return stmts
}

type sourceEdge struct {
	kind wire.Edge_Kind
	to   uint32
}

type sourceStmt struct {
	op, compare        Op
	flags              wire.Stmt_Flag
	id, block          uint32
	file, line, column uint32
	results, args      []uint32
	*stmtDetails       // never nil
}

// stmtDetails are the fields that few statements have.
type stmtDetails struct {
	callee, chain, signature uint32
	name                     string
	blocks, cases            []uint32

	linesBefore, linesAfter, endColumn uint32
	startOffset                        int32
}

// opOf turns any op that this package does not know into one that it refuses.
func opOf(op wire.Op) Op { return Op(min(uint32(op), uint32(Select)+1)) }

// statedStmt returns what addInstr needs of a statement in a patch. A switch has the cases of its origin.
func statedStmt(w *wire.Stmt, cases []uint32) *sourceStmt {
	return &sourceStmt{
		op: opOf(w.Op), compare: opOf(w.Compare), results: w.Results, args: w.Args,
		stmtDetails: &stmtDetails{callee: w.Callee, chain: w.Chain, blocks: w.Blocks, cases: cases},
	}
}

// A sourceValue is a value of a snapshot or of a patch, until it has become a Value.
type sourceValue struct {
	kind       wire.Value_Kind
	flags      wire.Value_Flag
	typ, index uint32
	small      int64
	name, text string
	args       []uint32
	words      []uint64
}

func statedValue(w *wire.Value) *sourceValue {
	return &sourceValue{kind: w.Kind, typ: w.Type, index: w.Index, small: w.Int, name: w.Name, text: string(w.Text), args: w.Args, words: w.Words}
}

// The sizes of a function, and what must be known before its other fields can be read.
type outline struct {
	self, typeCount, globalCount            uint32
	flags                                   wire.Function_Flag
	values, variables, blocks, stmts, edges int
}
