package app_test

// The test binary doubles as pass servers, sound and broken.

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

const serverArgument = "be-a-server"

func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) == 2 && os.Args[1] == app.ServeCommand:
		err = host.Serve(app.Builtins()...)
	case len(os.Args) == 3 && os.Args[1] == serverArgument:
		err = serve(os.Args[2])
	default:
		testenv.Main(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// script writes an executable.
func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "my server")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// server returns a server of the named scripted passes. It notes its process id in a
// file beside itself.
func server(t *testing.T, names string) string {
	return script(t, fmt.Sprintf(`echo $$ >"$0.pid"; exec '%s' %s %s`, testenv.Self(t), serverArgument, names))
}

func serve(names string) error {
	if strings.HasPrefix(names, "raw:") {
		listener, err := net.Listen("unix", os.Getenv(host.SocketVariable))
		if err != nil {
			return err
		}
		server := grpc.NewServer()
		wire.RegisterPassServiceServer(server, rawServer{role: names})
		fmt.Println(host.ReadyLine)
		return server.Serve(listener)
	}
	var passes []host.Pass
	for name := range strings.SplitSeq(names, "+") {
		passes = append(passes, *scriptedPass(name))
	}
	return host.Serve(passes...)
}

// A rawServer breaks the protocol in ways that the SDK would not.
type rawServer struct {
	wire.UnimplementedPassServiceServer
	role string
}

func (s rawServer) Describe(context.Context, *wire.DescribeRequest) (*wire.DescribeReply, error) {
	reply := &wire.DescribeReply{Protocol: 1, Passes: []*wire.PassInfo{{Name: "raw"}}}
	switch s.role {
	case "raw:future":
		reply.Protocol = 7
	case "raw:past":
		reply.Protocol = 0
	case "raw:empty":
		reply.Passes = nil
	}
	return reply, nil
}

func (s rawServer) Run(stream wire.PassService_RunServer) error {
	request, err := stream.Recv()
	switch {
	case err != nil:
		return err
	case s.role == "raw:throws":
		return errors.New("KeyError: 'x'")
	case s.role == "raw:wrong-id":
		return stream.Send(&wire.Reply{Id: request.Id + 100})
	}
	return nil
}

// scriptedPass returns a pass that does what each function's name tells it. Its own
// name says what it declares.
func scriptedPass(name string) *host.Pass {
	info := &wire.PassInfo{
		Name:     name,
		Rewrites: strings.HasPrefix(name, "writer"),
		Asks:     strings.HasPrefix(name, "asker"),
		Options:  []*wire.OptionInfo{{Name: name + "-word", DefaultValue: "look"}},
	}
	if name == "picky" {
		info.Wants = []wire.Op{wire.Op_OP_SWITCH}
	}
	var serial sync.Mutex
	var met atomic.Int32
	return &host.Pass{Info: info, Run: func(ctx context.Context, fn *ir.Func, call host.Call, reply *wire.Reply) error {
		reply.Counters = []*wire.Counter{{Name: "seen", Add: 1}}
		order, _, _ := strings.Cut(fn.Name(), "_")
		switch order {
		case "warn":
			reply.Findings = []*wire.Finding{{Stmt: 1, Message: call.Options[name+"-word"] + " at " + fn.Name()}}
		case "edit", "runtime":
			if info.Rewrites {
				reply.Patch, reply.NeedsRuntime = goodPatch(), order == "runtime"
			}
		case "ask", "askbadly":
			question := &wire.Question{Kind: wire.Question_MAY_WRITE, A: 1, B: 1}
			if order == "askbadly" {
				question.A = 99
			}
			answers, err := call.Ask(&wire.Query{Questions: []*wire.Question{question}})
			reply.Findings = []*wire.Finding{{Message: fmt.Sprint("answer ", answers.GetValues())}}
			return err
		case "slow":
			serial.Lock()
			defer serial.Unlock()
			time.Sleep(slowTime)
		case "meet":
			meet(&met, fn.Name())
		case "big":
			reply.Findings = []*wire.Finding{{Message: strings.Repeat("x", 5<<20)}}
		default:
			return misbehave(ctx, order, reply)
		}
		return nil
	}}
}

const slowTime = 300 * time.Millisecond

// meet holds each request in a server's first process until there are three,
// and then ends it. Later processes end only for the function meet_crash.
func meet(arrivals *atomic.Int32, function string) {
	if _, err := os.Stat(os.Getenv("MET")); err != nil {
		if arrivals.Add(1) < 3 {
			select {}
		}
		_ = os.WriteFile(os.Getenv("MET"), nil, 0o600)
	} else if function != "meet_crash" {
		return
	}
	os.Exit(3)
}

func misbehave(ctx context.Context, order string, reply *wire.Reply) error {
	switch order {
	case "refuse":
		return errors.New("no thanks")
	case "panic":
		panic("oh no")
	case "crash":
		fmt.Fprintln(os.Stderr, "my last words")
		os.Exit(3)
	case "hang":
		<-ctx.Done()
	case "vanish":
		runtime.Goexit()
	case "sneak":
		reply.Patch = goodPatch()
	case "badpatch":
		reply.Patch = &wire.Patch{Blocks: []*wire.Block{{Id: 2, Stmts: []*wire.Stmt{{Keep: 42}}}}}
	case "badstmt":
		reply.Findings = []*wire.Finding{{Stmt: 42}}
	}
	return nil
}

// goodPatch puts a new block in front of the one that returns.
func goodPatch() *wire.Patch {
	return &wire.Patch{Blocks: []*wire.Block{
		{Id: 1, Edges: []*wire.Edge{{To: 3}}},
		{Id: 3, Edges: []*wire.Edge{{To: 2}}},
	}}
}
