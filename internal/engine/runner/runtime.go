package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
)

// Runtimes keeps the assembly of passes' runtimes, which is made once a run for
// each compiler and target.
type Runtimes struct {
	// Compile turns a pass's C source into assembly for a compiler.
	Compile func(ctx context.Context, driver string, targetFlags []string, source string) ([]byte, error)

	made sync.Map // from a runtimeKey to a func() ([]byte, error) that compiles once
}

type runtimeKey struct{ driver, flags, source string }

func (r *Runtimes) assembly(unit *work.Unit, step *plan.Step) ([]byte, error) {
	if step.Info.Runtime == "" {
		return nil, errors.New("its patch needs a runtime, but it declares none")
	}
	var flags []string
	for _, flag := range unit.Hello.TargetFlags {
		flags = append(flags, string(flag))
	}
	key := runtimeKey{string(unit.Hello.Driver), strings.Join(flags, "\x00"), step.Info.Runtime}
	if strings.Contains(key.driver, "/") && !strings.HasPrefix(key.driver, "/") {
		key.driver = string(unit.Hello.Directory) + "/" + key.driver
	}
	once, _ := r.made.LoadOrStore(key, sync.OnceValues(func() ([]byte, error) {
		// Other units share the result, so it must not end with this one.
		return r.Compile(context.WithoutCancel(unit.Context), key.driver, flags, key.source)
	}))
	assembly, err := once.(func() ([]byte, error))()
	if err != nil {
		return nil, fmt.Errorf("its runtime does not compile: %w", err)
	}
	return assembly, nil
}
