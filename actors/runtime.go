package actors

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
)

// runtimes keeps the assembly of passes' runtimes, which is made once a run for
// each compiler and target.
type runtimes struct {
	mu   sync.Mutex
	made map[runtimeKey]func() ([]byte, error)
}

type runtimeKey struct{ driver, flags, source string }

func (c *Crew) runtime(unit *work.Unit, step *plan.Step) ([]byte, error) {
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
	assembly, err := c.runtimes.get(key, func() ([]byte, error) {
		// Other units share the result, so it must not end with this one.
		return c.CompileRuntime(context.WithoutCancel(unit.Context), key.driver, flags, key.source)
	})
	if err != nil {
		return nil, fmt.Errorf("its runtime does not compile: %w", err)
	}
	return assembly, nil
}

func (r *runtimes) get(key runtimeKey, compile func() ([]byte, error)) ([]byte, error) {
	r.mu.Lock()
	if r.made == nil {
		r.made = map[runtimeKey]func() ([]byte, error){}
	}
	if r.made[key] == nil {
		r.made[key] = sync.OnceValues(compile)
	}
	once := r.made[key]
	r.mu.Unlock()
	return once()
}
