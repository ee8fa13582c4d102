package runner

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/gcc/runtimes"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// Runtimes keeps passes' runtimes, which are compiled once a run for each target.
type Runtimes struct {
	made sync.Map // from a runtimeKey to a func() (*runtimes.Runtime, error) that compiles once
}

type runtimeKey struct {
	target runtimes.Target
	source string
	stored uint64 // in place of those, the checksum of one that a capture has brought
}

func (r *Runtimes) compiled(unit *work.Unit, step *plan.Step) (*runtimes.Runtime, error) {
	if replay := unit.Hello.Replay; replay != nil {
		return r.restored(replay, step)
	}
	key := runtimeKey{target: runtimes.TargetOf(unit.Hello), source: step.Info.Runtime}
	return r.once(key, func() (*runtimes.Runtime, error) {
		// Other units share the result, so it must not end with this one.
		return runtimes.Compile(context.WithoutCancel(unit.Context), key.target, key.source)
	})
}

// restored runs no compiler, since a capture is played without one, and may name any program as its driver.
func (r *Runtimes) restored(replay *link.Replay, step *plan.Step) (*runtimes.Runtime, error) {
	for _, stored := range replay.Runtimes {
		if int(stored.Step) == step.Index {
			key := runtimeKey{stored: xxhash.Sum64(stored.Assembly) ^ xxhash.Sum64(stored.Object)}
			return r.once(key, func() (*runtimes.Runtime, error) { return runtimes.Restore(stored) })
		}
	}
	return nil, errors.New("the capture does not have it")
}

func (r *Runtimes) once(key runtimeKey, get func() (*runtimes.Runtime, error)) (*runtimes.Runtime, error) {
	once, _ := r.made.LoadOrStore(key, sync.OnceValues(get))
	return once.(func() (*runtimes.Runtime, error))()
}

// Stored returns the unit's runtimes, for a capture.
func (r *Runtimes) Stored(unit *work.Unit, steps []*plan.Step) (stored []*link.Runtime) {
	for step, runtime := range r.usable(unit, steps) {
		stored = append(stored, runtime.Store(step.Index))
	}
	return stored
}

// usable yields the steps' runtimes that compile. One that does not is an error only once a patch needs it.
func (r *Runtimes) usable(unit *work.Unit, steps []*plan.Step) iter.Seq2[*plan.Step, *runtimes.Runtime] {
	return func(yield func(*plan.Step, *runtimes.Runtime) bool) {
		for _, step := range steps {
			if step.Info.Runtime == "" {
				continue
			}
			if runtime, err := r.compiled(unit, step); err == nil && !yield(step, runtime) {
				return
			}
		}
	}
}

// Symbols returns the names that the steps' runtimes would share with a unit's program,
// and those of them that are functions of the standard calling convention, unlike the unit's.
func (r *Runtimes) Symbols(unit *work.Unit, steps []*plan.Step) (symbols, standard []string) {
	for _, runtime := range r.usable(unit, steps) {
		symbols, standard = append(symbols, runtime.Symbols...), append(standard, runtime.StandardFunctions...)
	}
	return symbols, standard
}

// assembly returns the runtime that a reply needs, once that fits the functions as its patch leaves them.
func (r *Runtimes) assembly(unit *work.Unit, step *plan.Step, reply *wire.Reply, patched []*ir.Func) ([]byte, error) {
	if step.Info.Runtime == "" {
		return nil, errors.New("its patch needs a runtime, but it declares none")
	}
	runtime, err := r.compiled(unit, step)
	if err != nil {
		return nil, fmt.Errorf("its runtime does not compile: %w", err)
	}
	return runtime.Assembly, runtime.Check(reply.RuntimeSymbols, patched)
}
