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

// LocateAll returns the place of each finding on a snapshot. That of a statement starts where GCC
// would point, and has no End if its text is unknown.
func LocateAll(unit *ir.Unit, snapshot []byte, findings []*wire.Finding) ([]ir.Range, error) {
	funcs, err := Funcs(unit, snapshot, nil)
	if err != nil {
		return nil, err
	}
	type site struct{ function, stmt int }
	known := map[site]ir.Range{{}: {Start: ir.Pos{File: unit.Source()}}}
	for _, fn := range funcs {
		known[site{fn.Number(), 0}] = ir.Range{Start: fn.Pos()}
		for _, i := range slices.AppendSeq(fn.FoldedCalls(), fn.Instrs()) {
			at := site{fn.Number(), i.ID()}
			if known[at] = (ir.Range{Start: i.Pos(), End: i.Range().End}); i.Pos().Line == 0 {
				known[at] = ir.Range{Start: fn.Pos()}
			}
		}
	}
	places := make([]ir.Range, len(findings))
	for n, finding := range findings {
		if _, ok := known[site{int(finding.Function), 0}]; !ok {
			return nil, fmt.Errorf("there is no function number %d", finding.Function)
		}
		var ok bool
		if places[n], ok = known[site{int(finding.Function), int(finding.Stmt)}]; !ok {
			return nil, fmt.Errorf("there is no statement number %d", finding.Stmt)
		}
		if at := finding.Details.GetAt(); at != nil {
			places[n] = RangeOf(at)
		}
	}
	return places, nil
}
