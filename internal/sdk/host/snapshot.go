package host

// This file treats the two kinds of snapshot alike: one function, and a module.

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// Funcs returns the functions in a snapshot, after the encoded patch if there is one.
func Funcs(unit *ir.Unit, snapshot, patch []byte) (funcs []*ir.Func, err error) {
	// The patch comes from another process; a fault here must not take the engine down.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the verifier failed: %v", cause)
		}
	}()
	if !wire.IsModule(snapshot) {
		fn, err := unit.Decode(snapshot)
		if err == nil && patch != nil {
			err = fn.Apply(patch)
		}
		return []*ir.Func{fn}, err
	}
	m, err := unit.DecodeModule(snapshot)
	if err == nil && patch != nil {
		err = m.Apply(patch)
	}
	if err != nil {
		return nil, err
	}
	return m.Funcs(), nil
}

// Verify checks an encoded patch against the snapshot that it was made for.
func Verify(unit *ir.Unit, snapshot, patch []byte) error {
	_, err := Funcs(unit, snapshot, patch)
	return err
}

// LocateAll returns the source position of each finding on a snapshot.
func LocateAll(unit *ir.Unit, snapshot []byte, findings []*wire.Finding) ([]ir.Pos, error) {
	funcs, err := Funcs(unit, snapshot, nil)
	if err != nil {
		return nil, err
	}
	type site struct{ function, stmt int }
	known := map[site]ir.Pos{{}: {File: unit.Source()}}
	for _, fn := range funcs {
		known[site{fn.Number(), 0}] = fn.Pos()
		for _, i := range slices.AppendSeq(fn.FoldedCalls(), fn.Instrs()) {
			at := site{fn.Number(), i.ID()}
			if known[at] = i.Pos(); i.Pos().Line == 0 {
				known[at] = fn.Pos()
			}
		}
	}
	positions := make([]ir.Pos, len(findings))
	for n, finding := range findings {
		var ok bool
		if positions[n], ok = known[site{int(finding.Function), int(finding.Stmt)}]; ok {
			continue
		}
		if _, ok := known[site{int(finding.Function), 0}]; !ok {
			return nil, fmt.Errorf("there is no function number %d", finding.Function)
		}
		return nil, fmt.Errorf("there is no statement number %d", finding.Stmt)
	}
	return positions, nil
}
