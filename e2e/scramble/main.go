// Command scramble is a pass server that makes seeded random edits, to test the
// editor, the verifier and the shim against GCC.
//
// With mode=faithful the edits keep the program's meaning. With mode=wild the
// patch is then mutated blindly, and each mutation that the verifier lets
// through is kept: GCC must survive the result, whatever it means.
package main

import (
	"context"
	"hash/fnv"
	"log"
	"math/rand/v2"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func main() {
	seed := pass.Int("seed", 1, "chooses the edits")
	edits := pass.Int("edits", 16, "faithful edits a function")
	tries := pass.Int("tries", 200, "mutations tried a function")
	mode := pass.Choice("mode", []string{"faithful", "wild"}, "whether the program keeps its meaning")
	only := pass.String("only", "", "the one function to edit")
	random := func(text string) *rand.Rand {
		hash := fnv.New64a()
		hash.Write([]byte(text))
		return rand.New(rand.NewPCG(hash.Sum64(), 0))
	}
	faithful := (&pass.Pass{
		Name: "scramble", Doc: "make random edits", Options: []pass.Option{seed, edits, tries, mode, only},
		Rewrite: func(e *pass.Editor, fn *ir.Func) error {
			if fn.Is(ir.Naked|ir.IfuncResolver) || only.Get(e) != "" && !fn.Named(only.Get(e)) {
				return nil
			}
			s := scrambler{e, fn, random(fn.Name() + string(rune(seed.Get(e)))), mode.Get(e) == "wild"}
			return s.run(edits.Get(e))
		},
	}).Host()
	run := func(ctx context.Context, fn *ir.Func, call host.Call, reply *wire.Reply) error {
		err := faithful.Run(ctx, fn, call, reply)
		if name := call.Options["only"]; err != nil || call.Options["mode"] != "wild" || name != "" && !fn.Named(name) {
			return err
		}
		return mutate(fn.Unit(), call, reply, random(fn.Name()+fn.Symbol()+call.Options["seed"]))
	}
	if err := host.Serve(host.Pass{Info: faithful.Info, Run: run}); err != nil {
		log.Fatal(err)
	}
}

func pick[T any](r *rand.Rand, list []T) (chosen T) {
	if len(list) > 0 {
		chosen = list[r.IntN(len(list))]
	}
	return chosen
}
