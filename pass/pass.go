// Package pass is the SDK for writing GCC passes.
//
// A pass is a value with a name, a doc and a function:
//
//	var NoGets = &pass.Pass{
//		Name: "nogets",
//		Doc:  "report calls to gets",
//		Run: func(c *pass.Context, fn *ir.Func) error {
//			for call := range fn.CallsTo("gets") {
//				c.Warnf(call, "gets can overflow %s; use fgets", call.Arg(0))
//			}
//			return nil
//		},
//	}
//
//	func main() { pass.Serve(NoGets) }
//
// Build that, and run it with `gimbal run --pass ./nogets -- make`.
//
// A pass gets a private copy of one function at a time, from many goroutines at
// once, and may get the same function again after a fault. So it must keep no
// state between calls, and its result must follow from the function and its
// options alone; to read a file, declare an [Input]. [Context.Count] sums numbers
// over a whole build, and [Pass.Gather] gets any other facts about it.
package pass

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Pass describes a pass. Set exactly one of Run, Rewrite, RunUnit and RewriteUnit.
type Pass struct {
	// Name is made of letters, digits, - and _.
	Name string

	// Doc is a one-line summary, then any details. `gimbal passes` prints it.
	Doc string

	// Options are those that the pass takes, as in `--pass name,key=value`.
	Options []Option

	// Rules are the kinds of its findings, if it has several. Users suppress them and
	// set their severity by these names, and SARIF has their docs as help.
	Rules []Rule

	// Digest stands for whatever else the pass reads, such as a database or a
	// directory. Set it before [Serve] to any text that changes when that does, and
	// compiler caches will miss then. Code, options and each [Input] need none.
	Digest string

	// At is where in GCC the pass runs unless the user says otherwise: "early"
	// (the default), "late", "before:NAME" or "after:NAME".
	At string

	// Wants, if set, spares the pass the functions that have none of these ops.
	Wants []ir.Op

	// Asks must be set for [Context.Ask] and the other questions to GCC to work.
	Asks bool

	// Attributes are the names of attributes that the source may then use, such as "latent_entropy",
	// on any declaration or type and with any arguments. See [ir.Global.Declared]. One that GCC
	// knows stays GCC's, and shows only in [ir.Global.HasAttribute].
	Attributes []string

	// Totals says that the pass's counts are its result. gimbal then refuses
	// to leave units to engines whose counts it would not get, as on distcc's workers.
	Totals bool

	// KeepsNoIR promises that once Run or Rewrite has returned, the pass holds no pointer into
	// the function: not as the key of a cache, and not in a goroutine. Types, globals and
	// strings may be kept. The next function is then decoded into the same memory, which is
	// faster by a third.
	KeepsNoIR bool

	// Runtime is C source for the functions that the pass's code calls; see
	// [Editor.Runtime]. It is compiled into each object that needs it, so that no
	// link command has to change. All that it defines must be weak or static.
	// It gets the unit's ABI and hardening options; docs/runtimes.md has the rules.
	Runtime string

	// Run looks at a function. GCC does not wait for it.
	Run func(c *Context, fn *ir.Func) error

	// Rewrite may change a function. If it returns an error or panics, or the
	// result does not verify, none of its changes are made.
	Rewrite func(e *Editor, fn *ir.Func) error

	// RunUnit is like Run, but gets all the functions of a unit at once. It runs
	// only at "early".
	RunUnit func(c *Context, m *ir.Module) error

	// RewriteUnit is like RunUnit, but may change and add functions, as one edit.
	RewriteUnit func(e *UnitEditor, m *ir.Module) error

	// Gather, if set, runs after the build, on the facts that the pass has given to
	// [Context.Emit]. It implies Totals. It too may be run again after a fault.
	Gather func(b *Build) error
}

// Serve runs a pass server until the engine that started it ends. The passes run
// in the order given. Call it from main; it does not return.
//
// With the arguments "replay SNAPSHOT", the program instead runs the pass once on
// a function that it has failed on, in this process and so under any debugger.
// With "listen HOST:PORT", it serves any engine that is given --pass grpc://HOST:PORT,
// until SIGTERM; docs/machines.md has its flags.
func Serve(passes ...*Pass) {
	if err := serve(passes); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if errors.Is(err, replay.ErrFailed) {
			os.Exit(1)
		}
		os.Exit(2)
	}
	os.Exit(0)
}

func serve(passes []*Pass) error {
	var hosted []host.Pass
	for _, p := range passes {
		if err := p.check(); err != nil {
			return err
		}
		hosted = append(hosted, p.Host())
	}
	if len(os.Args) == 3 && os.Args[1] == "replay" {
		return replay.Here(os.Args[2], hosted)
	}
	if len(os.Args) > 1 && os.Args[1] == "listen" {
		return host.ListenCommand(os.Args[2:], hosted)
	}
	return host.Serve(hosted...)
}

func (p *Pass) check() error {
	set := []bool{p.Run != nil, p.Rewrite != nil, p.RunUnit != nil, p.RewriteUnit != nil}
	if first := slices.Index(set, true); first < 0 || slices.Contains(set[first+1:], true) {
		return fmt.Errorf("pass %s must set exactly one of Run, Rewrite, RunUnit and RewriteUnit", p.Name)
	}
	return nil
}

func (p *Pass) takesUnit() bool { return p.RunUnit != nil || p.RewriteUnit != nil }

// Host returns the pass in the form that the engine and a pass server run.
//
// Deprecated: This is for gimbal's own drivers. Run a pass with [Serve], or in a
// test with package passtest.
func (p *Pass) Host() host.Pass {
	info := &wire.PassInfo{
		Name: p.Name, Doc: p.Doc, At: p.At, Runtime: p.Runtime, Attributes: p.Attributes,
		Rewrites: p.Rewrite != nil || p.RewriteUnit != nil, Asks: p.Asks, Totals: p.Totals, Gathers: p.Gather != nil,
	}
	info.WholeUnit = p.takesUnit()
	info.Digest = hex.EncodeToString([]byte(p.Digest)) // a raw sum is not the UTF-8 that the protocol needs
	for _, option := range p.Options {
		info.Options = append(info.Options, option.info())
	}
	for _, rule := range p.Rules {
		info.Rules = append(info.Rules, &wire.Rule{Id: rule.ID, Doc: rule.Doc})
	}
	for _, op := range p.Wants {
		info.Wants = append(info.Wants, wire.Op(op))
	}
	hosted := host.Pass{Info: info, Run: p.run, RunModule: p.runUnit, Gather: p.gather}
	if p.KeepsNoIR {
		hosted.Memory = new(sync.Pool)
	}
	return hosted
}

func (p *Pass) run(ctx context.Context, fn *ir.Func, call host.Call, reply *wire.Reply) error {
	if err := p.check(); err != nil {
		return err
	}
	c := &Context{attempt: &attempt{ctx: ctx, pass: p, call: call, reply: reply}}
	if p.Rewrite == nil {
		return p.Run(c, fn)
	}
	e := &Editor{Context: c, Editor: ir.Edit(fn)}
	if err := p.Rewrite(e, fn); err != nil {
		return err
	}
	patch := e.Patch()
	if patch == nil {
		return nil
	}
	c.noteRuntime()
	reply.Patch = new(wire.Patch)
	return reply.Patch.UnmarshalVT(patch)
}
