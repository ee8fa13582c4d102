package bench

import (
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/gimbal-gcc/gimbal/bench/player"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A client makes round trips, one at a time.
type client interface {
	roundTrip() error
	close() error
}

// A preparer is a client with another payload for each trip.
type preparer interface {
	// prepare does all that comes before the next trip and is not timed, and returns the payload's size.
	prepare() (bytes int, err error)
}

// A payload is a valid function of some size, encoded, or all the functions of a capture.
type payload struct {
	statements   int
	bytes        int
	tables, body []byte
	capture      *captureFile
}

// newPayload makes `unsigned f(unsigned x)` with a chain of arithmetic.
func newPayload(statements int) (p payload, err error) {
	const unsigned, signature = 1, 2
	tables := &wire.Tables{
		Unit: &wire.Unit{Source: []byte("bench.c"), Language: "GNU C17", Compiler: "12.2.0", PointerBits: 64, IntBits: 32, LongBits: 64},
		Types: []*wire.Type{
			{Kind: wire.Type_INT, Flags: uint32(wire.Type_UNSIGNED), Name: "unsigned int", Size: 4, Align: 4, Bits: 32},
			{Kind: wire.Type_FUNCTION, Elem: unsigned, Params: []uint32{unsigned}},
		},
		Globals: []*wire.Global{{Name: "f", Symbol: []byte("f"), Type: signature, Flags: uint32(wire.Global_PUBLIC | wire.Global_DEFINED)}},
		Files:   [][]byte{[]byte("bench.c")},
	}
	values := []*wire.Value{{Kind: wire.Value_REG, Type: unsigned, Flags: uint32(wire.Value_PARAM), Name: "x"}}
	var stmts []*wire.Stmt
	last := uint32(1)
	for ; int(last) < statements; last++ {
		values = append(values, &wire.Value{Kind: wire.Value_REG, Type: unsigned})
		stmts = append(stmts, &wire.Stmt{Op: wire.Op_OP_ADD, Results: []uint32{last + 1}, Args: []uint32{last, 1}, File: 1, Line: last, Column: 5})
	}
	stmts = append(stmts, &wire.Stmt{Op: wire.Op_OP_RETURN, Args: []uint32{last}, Flags: uint32(wire.Stmt_ENDS_BLOCK), File: 1, Line: last, Column: 5})
	function := &wire.Function{Self: 1, Params: []uint32{1}, Values: values, Blocks: []*wire.Block{{Stmts: stmts}}, TypeCount: 2, GlobalCount: 1}

	p.statements = statements
	if p.tables, err = tables.MarshalVT(); err == nil {
		p.body, err = function.MarshalVT()
	}
	p.bytes = len(p.body)
	return p, err
}

// A fakeCompiler plays the shim: it sends a snapshot over a blocking
// socket, and waits for the outcome.
type fakeCompiler struct {
	conn        *player.Conn
	snapshot    *link.Snapshot
	needsFinish bool
}

func dialFakeCompiler(path string, p payload) (*fakeCompiler, error) {
	conn, err := player.DialBlocking(path)
	// It claims every kind of statement, so that no pass's filter skips the function.
	snapshot := &link.Snapshot{Name: "f", Symbol: []byte("f"), Ops: math.MaxUint64, Waits: true, Timed: true, Tables: p.tables, Body: p.body}
	return &fakeCompiler{conn: conn, snapshot: snapshot}, err
}

// sendHello opens the conversation with an engine.
func (c *fakeCompiler) sendHello() error {
	hello := &link.Hello{Pid: uint32(os.Getpid()), Source: []byte("bench.c"), Directory: []byte("/")}
	_, err := c.conn.Exchange(&link.ToEngine{Message: &link.ToEngine_Hello{Hello: hello}})
	c.needsFinish = err == nil
	return err
}

func (c *fakeCompiler) roundTrip() error {
	c.snapshot.Seq++
	c.snapshot.Function++
	reply, err := c.conn.Exchange(&link.ToEngine{Message: &link.ToEngine_Snapshot{Snapshot: c.snapshot}})
	c.snapshot.Tables = nil
	if err == nil && reply.GetQuery() != nil {
		err = errors.New("the pass asks GCC questions, so it needs real functions: give --capture")
	}
	if err == nil && reply.GetOutcome() == nil {
		err = fmt.Errorf("expected an outcome, got %v", reply)
	}
	c.needsFinish = c.needsFinish && err == nil
	return err
}

// close fails if the engine's verdict shows that the pass did not do its work.
func (c *fakeCompiler) close() error {
	defer c.conn.Close()
	if !c.needsFinish {
		return nil
	}
	reply, err := c.conn.Exchange(&link.ToEngine{Message: &link.ToEngine_Finish{Finish: &link.Finish{}}})
	for _, d := range reply.GetVerdict().GetDiagnostics() {
		if d.Severity == link.Diagnostic_ERROR {
			return errors.New(d.Text)
		}
	}
	return err
}
