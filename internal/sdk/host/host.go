// Package host runs a pass on one snapshot, in the same way in the engine, in a
// pass server, and in a replay.
package host

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Pass is a pass as its drivers see it.
type Pass struct {
	Info *wire.PassInfo
	// Run works on a private copy of a function, and fills in the reply.
	Run func(ctx context.Context, fn *ir.Func, call Call, reply *wire.Reply) error
	// RunModule takes its place if Info.WholeUnit.
	RunModule func(ctx context.Context, m *ir.Module, call Call, reply *wire.Reply) error
	// Gather is the whole-build step, if Info declares one.
	Gather func(ctx context.Context, request *wire.GatherRequest, reply *wire.GatherReply) error
	// Memory is set if Run keeps nothing of a function, whose memory can then serve the next.
	Memory *sync.Pool
}

// A Call is one request to a pass.
type Call struct {
	Options  map[string]string // as Options returned them
	Inputs   map[string][]byte // the contents of the files that INPUT options name
	Memo     *Memo             // if set, it is shared with other calls that have those Inputs
	Function []byte            // an encoded wire.Function, or wire.Module
	Ask      func(*wire.Query) (*wire.Answers, error)
}

// Run runs a pass. A failure, a panic too, comes back as the reply's Error. The
// reply's patch is not yet verified.
func Run(ctx context.Context, p Pass, unit *ir.Unit, call Call) (reply *wire.Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = &wire.Reply{Error: validText(fmt.Sprintf("panic: %v%s", cause, panicSite()))}
		}
	}()
	reply, err := RunUnguarded(ctx, p, unit, call)
	if p.Info.WholeUnit {
		CollectCopies(call.Function)
	}
	if err != nil {
		// An empty Error would mean success.
		return &wire.Reply{Error: validText(strings.TrimSpace("returned an error: " + err.Error()))}
	}
	return reply
}

// RunUnguarded is like Run, but does not recover from a panic.
func RunUnguarded(ctx context.Context, p Pass, unit *ir.Unit, call Call) (*wire.Reply, error) {
	reply := new(wire.Reply)
	if p.Info.WholeUnit {
		m, err := unit.DecodeModule(call.Function)
		if err != nil {
			return nil, err
		}
		return reply, p.RunModule(ctx, m, call, reply)
	}
	if p.Memory != nil {
		return reply, unit.DecodeFor(p.Memory, call.Function, func(fn *ir.Func) error { return p.Run(ctx, fn, call, reply) })
	}
	fn, err := unit.Decode(call.Function)
	if err != nil {
		return nil, err
	}
	return reply, p.Run(ctx, fn, call, reply)
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// panicSite names the innermost frame of the pass's own code, when called while panicking.
func panicSite() string {
	const sdk = "github.com/gimbal-gcc/gimbal/"
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		library := false
		for _, prefix := range []string{"runtime.", "internal/", "slices.", "math/big.", sdk + "ir.", sdk + "pass."} {
			library = library || strings.HasPrefix(frame.Function, prefix)
		}
		if !library {
			return fmt.Sprintf(" (at %s:%d)", frame.File, frame.Line)
		}
		if !more {
			return ""
		}
	}
}
