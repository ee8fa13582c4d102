package pass_test

import (
	"context"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// runOnExample stands in for `gimbal run`, without GCC. It runs a pass on the saved form of
// ../ir/testdata/example.c, and prints the findings and each function that has changed.
func runOnExample(p *pass.Pass, options map[string]string) {
	snapshot, unit, hosted := must(replay.Load("../ir/testdata/example.json")), ir.NewUnit(), p.Host()
	for _, tables := range snapshot.Tables {
		if err := unit.AddTables(tables); err != nil {
			panic(err)
		}
	}
	inputs := [][]byte{snapshot.Function}
	if !hosted.Info.WholeUnit {
		inputs = functionsOf(snapshot.Function)
	}
	for _, input := range inputs {
		call := host.Call{Options: must(host.Options(hosted.Info, options)), Function: input}
		reply := must(host.RunUnguarded(context.Background(), hosted, unit, call))
		for n, pos := range must(host.LocateAll(unit, input, reply.Findings)) {
			fmt.Printf("%v: %s\n", pos.Start, reply.Findings[n].Message)
		}
		if patch := must(reply.EncodedPatch(hosted.Info.WholeUnit)); patch != nil {
			for _, fn := range must(host.Funcs(unit, input, patch)) {
				fmt.Println(fn)
			}
		}
	}
}

// functionsOf takes an encoded module apart.
func functionsOf(module []byte) (functions [][]byte) {
	var m wire.Module
	if err := m.UnmarshalVT(module); err != nil {
		panic(err)
	}
	for _, fn := range m.Functions {
		fn.TypeCount, fn.GlobalCount = m.TypeCount, m.GlobalCount
		functions = append(functions, must(fn.MarshalVT()))
	}
	return functions
}
