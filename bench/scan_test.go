package bench

import (
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/identity"
)

func TestScanReadsEveryNumber(t *testing.T) {
	function := &wire.Function{
		Values: []*wire.Value{{Kind: 1, Type: 2, Args: []uint32{4, 8}, Name: "x", Index: 16}},
		Blocks: []*wire.Block{{
			Stmts: []*wire.Stmt{{Op: 32, Results: []uint32{64}, Args: []uint32{128, 256}, Line: 512, Name: []byte("y"), EndColumn: 1024}},
			Edges: []*wire.Edge{{To: 2048}},
		}},
	}
	alone, _ := function.MarshalVT()
	twice, _ := (&wire.Module{Functions: []*wire.Function{function, function}}).MarshalVT()
	if one, two := scan(string(alone)), scan(string(twice)); one != 4095 || two != 2*4095 {
		t.Errorf("the sums are %d and %d", one, two)
	}
}

// BenchmarkDecoding compares a run of `identity` on 1,000 statements with its floor.
func BenchmarkDecoding(b *testing.B) {
	p, err := newPayload(1000)
	unit := ir.NewUnit()
	if err != nil || unit.AddTables(p.tables) != nil {
		b.Fatal(err)
	}
	host.KeepHeadroom()
	b.Run("scan", func(b *testing.B) {
		for function := string(p.body); b.Loop(); {
			scan(function)
		}
	})
	for name, memory := range map[string]*sync.Pool{"fresh memory": nil, "reused memory": {}} {
		b.Run(name, func(b *testing.B) {
			pass := identity.Pass.Host()
			for pass.Memory = memory; b.Loop(); {
				if reply := host.Run(b.Context(), pass, unit, host.Call{Function: p.body}); reply.Error != "" {
					b.Fatal(reply.Error)
				}
			}
		})
	}
}
