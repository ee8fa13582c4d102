// Package host runs a pass on one snapshot, in the same way in the engine, in a
// pass server, and in a replay.
package host

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Pass is a pass as its drivers see it.
type Pass struct {
	Info *wire.PassInfo
	// Run works on a private copy of a function, and fills in the reply.
	Run func(ctx context.Context, fn *ir.Func, call Call, reply *wire.Reply) error
	// Gather is the whole-build step, if Info declares one.
	Gather func(ctx context.Context, request *wire.GatherRequest, reply *wire.GatherReply) error
}

// A Call is one request to a pass.
type Call struct {
	Options  map[string]string // as Options returned them
	Function []byte            // an encoded wire.Function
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
	fn, err := unit.Decode(call.Function)
	if reply = new(wire.Reply); err == nil {
		err = p.Run(ctx, fn, call, reply)
	}
	if err != nil {
		// An empty Error would pass for success.
		return &wire.Reply{Error: validText(strings.TrimSpace("returned an error: " + err.Error()))}
	}
	return reply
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

// Verify checks an encoded patch against the snapshot that it was made for.
func Verify(unit *ir.Unit, function, patch []byte) (err error) {
	// The patch comes from another process; a fault here must not take the engine down.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the verifier failed: %v", cause)
		}
	}()
	fn, err := unit.Decode(function)
	if err != nil {
		return err
	}
	return fn.Apply(patch)
}

// LocateAll returns the source position of each finding on a snapshot.
func LocateAll(unit *ir.Unit, function []byte, findings []*wire.Finding) ([]ir.Pos, error) {
	fn, err := unit.Decode(function)
	if err != nil {
		return nil, err
	}
	known := map[int]ir.Pos{0: fn.Pos()}
	for i := range fn.Instrs() {
		if known[i.ID()] = i.Pos(); i.Pos().Line == 0 {
			known[i.ID()] = fn.Pos()
		}
	}
	positions := make([]ir.Pos, len(findings))
	for n, finding := range findings {
		var ok bool
		if positions[n], ok = known[int(finding.Stmt)]; !ok {
			return nil, fmt.Errorf("there is no statement number %d", finding.Stmt)
		}
	}
	return positions, nil
}
