package app_test

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A testEngine is an engine that is stopped when its test ends.
type testEngine struct {
	*app.Engine
	t    *testing.T
	log  string
	stop func() app.Result
}

func settingsFor(passes ...config.Pass) config.Settings {
	settings := config.Default()
	settings.Passes = passes
	return settings
}

func local(name string) config.Pass                 { return config.Pass{Local: scriptedPass(name)} }
func served(t *testing.T, names string) config.Pass { return config.Pass{Source: server(t, names)} }

// bothWays runs a test with passes in the engine, and with passes in servers.
func bothWays(t *testing.T, test func(t *testing.T, pass func(name string) config.Pass)) {
	t.Run("in the engine", func(t *testing.T) { test(t, local) })
	t.Run("in a server", func(t *testing.T) { test(t, func(name string) config.Pass { return served(t, name) }) })
}

func start(t *testing.T, settings config.Settings) *testEngine {
	t.Helper()
	settings.Log = cmp.Or(settings.Log, filepath.Join(t.TempDir(), "log"))
	engine, err := app.Start(t.Context(), app.Options{Settings: settings, Self: testenv.Self(t), Census: len(settings.Faults) > 0, Hops: true})
	if err != nil {
		t.Fatal(err)
	}
	r := &testEngine{Engine: engine, t: t, log: settings.Log}
	r.stop = sync.OnceValue(func() app.Result {
		result, err := engine.Stop()
		if err != nil {
			t.Error(err)
		}
		return result
	})
	t.Cleanup(func() { r.stop() })
	return r
}

// A compiler plays the shim's side of the link, with one position.
type compiler struct {
	source    []byte
	conn      *net.UnixConn
	steps     []*link.Step
	functions []string
	sent      []*link.Snapshot
	padding   int // bytes to add to each function

	patched  []string // "function by step"
	runtimes []string
	said     []string // "SEVERITY text"
}

func (r *testEngine) dial() *compiler {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: r.Socket()})
	if err != nil {
		panic(err)
	}
	_ = conn.SetDeadline(time.Now().Add(2 * time.Minute)) // a hang fails the test
	r.t.Cleanup(func() { _ = conn.Close() })
	return &compiler{conn: conn}
}

func (r *testEngine) hello(hello *link.Hello) *compiler {
	c := r.dial()
	c.send(&link.ToEngine{Message: &link.ToEngine_Hello{Hello: hello}})
	message, err := c.receive()
	if err != nil {
		panic(err)
	}
	c.source = hello.Source
	c.steps = message.GetPlan().Positions[0].Steps
	return c
}

// compile takes a unit of the named functions all the way.
func (r *testEngine) compile(source string, functions ...string) *compiler {
	c := r.hello(&link.Hello{Source: []byte(source), Driver: []byte("gcc")})
	if err := c.compile(&link.Finish{}, functions...); err != nil {
		r.t.Errorf("%s: %v", source, err)
	}
	return c
}

func (c *compiler) compile(finish *link.Finish, functions ...string) error {
	defer func() { _ = c.conn.Close() }()
	waiting := 0
	for _, name := range functions {
		c.functions = append(c.functions, name)
		waiting += c.offer(len(c.functions), 0)
		// A shim that may be asked has one snapshot out at a time.
		for ; waiting > 0 && c.steps[0].Asks; waiting-- {
			if _, err := c.outcome(); err != nil {
				return err
			}
		}
	}
	for ; waiting > 0; waiting-- {
		more, err := c.outcome()
		if err != nil {
			return err
		}
		waiting += more
	}
	c.send(&link.ToEngine{Message: &link.ToEngine_Finish{Finish: finish}})
	message, err := c.receive()
	if err == nil && message.GetVerdict() == nil {
		err = fmt.Errorf("got %v in place of a verdict", message)
	}
	for _, d := range message.GetVerdict().GetDiagnostics() {
		c.said = append(c.said, d.Severity.String()+" "+d.Text)
	}
	return err
}

// offer sends a snapshot, and returns 1 if an outcome is due.
func (c *compiler) offer(function, firstStep int) (due int) {
	name := c.functions[function-1]
	snapshot := &link.Snapshot{Seq: uint32(len(c.sent) + 1), Function: uint32(function), Name: name, FirstStep: uint32(firstStep), Ops: 1 << wire.Op_OP_RETURN}
	if firstStep == 0 {
		tables := &wire.Tables{Globals: []*wire.Global{{Name: name, Type: 2, Pos: &wire.Pos{File: 1, Line: uint32(function)}}}}
		if function == 1 {
			tables.Unit, tables.Files = &wire.Unit{PointerBits: 64, IntBits: 32, LongBits: 64}, [][]byte{c.source}
			tables.Types = []*wire.Type{{Kind: wire.Type_VOID}, {Kind: wire.Type_FUNCTION, Elem: 1}, {Kind: wire.Type_INT, Bits: 32, Size: 4, Align: 4}}
		}
		snapshot.Tables, _ = tables.MarshalVT()
	}
	snapshot.Body, _ = (&wire.Function{
		Self: uint32(function), TypeCount: 3, GlobalCount: uint32(len(c.functions)),
		Values: []*wire.Value{{Kind: wire.Value_LOCAL, Type: 3, Flags: uint32(wire.Value_PLACE), Name: strings.Repeat("v", c.padding)}},
		Blocks: []*wire.Block{{Edges: []*wire.Edge{{To: 2}}}, {Stmts: []*wire.Stmt{{Op: wire.Op_OP_RETURN, Flags: uint32(wire.Stmt_ENDS_BLOCK)}}}},
	}).MarshalVT()
	for _, step := range c.steps[firstStep:] {
		if (step.Rewrites || step.Asks) && step.Wants == 0 {
			snapshot.Waits, due = true, 1
		}
	}
	c.sent = append(c.sent, snapshot)
	c.send(&link.ToEngine{Message: &link.ToEngine_Snapshot{Snapshot: snapshot}})
	return due
}

// outcome answers queries until an outcome comes, and returns 1 if that makes
// another one due.
func (c *compiler) outcome() (due int, err error) {
	message, err := c.receive()
	for ; err == nil && message.GetQuery() != nil; message, err = c.receive() {
		answers, _ := (&wire.Answers{Values: []int64{int64(message.GetQuery().Seq)}}).MarshalVT()
		c.send(&link.ToEngine{Message: &link.ToEngine_Answers{Answers: answers}})
	}
	outcome := message.GetOutcome()
	if outcome == nil {
		return 0, errors.Join(err, fmt.Errorf("got %v in place of an outcome", message))
	}
	if len(outcome.Runtime) > 0 {
		c.runtimes = append(c.runtimes, string(outcome.Runtime))
	}
	if len(outcome.Patch) == 0 {
		return 0, nil
	}
	snapshot := c.sent[outcome.Seq-1]
	c.patched = append(c.patched, snapshot.Name+" by "+c.steps[outcome.Step].Name)
	if int(outcome.Step)+1 == len(c.steps) {
		return 0, nil
	}
	return c.offer(int(snapshot.Function), int(outcome.Step)+1), nil
}

func (c *compiler) send(message *link.ToEngine) {
	data, _ := message.MarshalVT()
	_, _ = c.conn.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(data))), data...))
}

func (c *compiler) receive() (*link.ToShim, error) {
	var size uint32
	if err := binary.Read(c.conn, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	data, message := make([]byte, size), &link.ToShim{}
	if _, err := io.ReadFull(c.conn, data); err != nil {
		return nil, err
	}
	return message, message.UnmarshalVT(data)
}

// numbered returns n names that start with each of the orders in turn.
func numbered(n int, orders ...string) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%s_%d", orders[i%len(orders)], i)
	}
	return names
}
