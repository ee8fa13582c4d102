package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/transport"
)

// InEngine returns a Runner that runs the pass inside the engine.
func InEngine(pass host.Pass) Runner { return &inEngine{pass: pass} }

type inEngine struct {
	pass  host.Pass
	stuck atomic.Int32 // goroutines that were abandoned in the pass, and are still there
}

var errGoexit = errors.New("it called runtime.Goexit")

// MostStuck is how many of one pass's calls may hang in the engine at once.
// Each keeps a goroutine and its memory, and perhaps a processor, for good.
func MostStuck() int { return 8 * work.Workers() }

// attempt calls the pass on the worker's own goroutine. Nothing can interrupt a
// goroutine, so if the deadline or the unit ends first, that goroutine is given
// up. No failure here is retried, since each try might lose another.
func (r *inEngine) attempt(j *job, b batch) {
	state := b.first().AttemptState()
	if stuck := int(r.stuck.Load()); stuck >= MostStuck() {
		state.Err = transport.Permanent(fmt.Errorf("%d of its earlier calls still hang in the engine, which cannot stop them; use --isolate", stuck))
		return
	}
	ctx, stop := j.deadline.Start(j.Unit.Context)
	abandon := sync.OnceFunc(func() {
		r.stuck.Add(1)
		cause := cmp.Or(context.Cause(ctx), errGoexit)
		stop()
		j.worker.deadline = deadline.New(j.Watchdog, j.Timeout) // the pass may yet pause the old one
		if j.Unit.Context.Err() == nil {
			j.Policy.NoteTimeout(b.first(), cause)
			j.Policy.Fail(b.first(), transport.Permanent(cause))
		}
		j.caller.Stuck()
	})
	// Either the pass returns in time and cancels abandon, or abandon runs: never both.
	cancelAbandon, returned := context.AfterFunc(ctx, abandon), false
	defer func() {
		if !returned { // the goroutine is ending, by the pass's Goexit or the one below
			abandon()
			r.stuck.Add(-1)
		}
	}()
	keep, err := r.call(ctx, b)
	if returned = cancelAbandon(); !returned {
		runtime.Goexit() // the job is being handed back, and is no longer this goroutine's to touch
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx) // the pass may have cut its work short
		j.Policy.NoteTimeout(b.first(), err)
	}
	stop()
	if err != nil {
		state.Err = transport.Permanent(err)
		return
	}
	keep()
	state.Answered = true
}

func (r *inEngine) call(ctx context.Context, b batch) (keep func(), err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v", reason)
		}
	}()
	return b.runInEngine(ctx, r.pass)
}
