package runtimes

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// Store returns the runtime of a step as a capture keeps it.
func (r *Runtime) Store(step int) *link.Runtime {
	return &link.Runtime{Step: uint32(step), Assembly: r.Assembly, Symbols: r.Symbols, StandardFunctions: r.StandardFunctions, Object: r.object}
}

// Restore undoes Store, and needs no compiler.
func Restore(stored *link.Runtime) (*Runtime, error) {
	o, err := readObject(stored.Object)
	if err != nil {
		return nil, fmt.Errorf("the capture's object of it cannot be read: %w", err)
	}
	return &Runtime{stored.Assembly, stored.Symbols, stored.StandardFunctions, stored.Object, o.definitions()}, nil
}
