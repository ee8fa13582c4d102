package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gimbal-gcc/gimbal/gcc/runtimes"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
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
}

func (r *Runtimes) compiled(unit *work.Unit, step *plan.Step) (*runtimes.Runtime, error) {
	key := runtimeKey{runtimes.TargetOf(unit.Hello), step.Info.Runtime}
	once, _ := r.made.LoadOrStore(key, sync.OnceValues(func() (*runtimes.Runtime, error) {
		// Other units share the result, so it must not end with this one.
		return runtimes.Compile(context.WithoutCancel(unit.Context), key.target, key.source)
	}))
	return once.(func() (*runtimes.Runtime, error))()
}

// Symbols returns the names that the steps' runtimes would share with a unit's program,
// and those of them that are functions of the standard calling convention, unlike the unit's.
// One that does not compile is an error only once a patch needs it.
func (r *Runtimes) Symbols(unit *work.Unit, steps []*plan.Step) (symbols, standard []string) {
	for _, step := range steps {
		if step.Info.Runtime == "" {
			continue
		}
		if runtime, err := r.compiled(unit, step); err == nil {
			symbols, standard = append(symbols, runtime.Symbols...), append(standard, runtime.StandardFunctions...)
		}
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
