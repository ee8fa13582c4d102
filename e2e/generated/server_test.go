package generated

// The test binary doubles as a server of the four passes, since gimbal's report does
// not say which functions a pass has changed.

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/internal/testenv/generator"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/burstloads"
	"github.com/gimbal-gcc/gimbal/passes/cleanphis"
	"github.com/gimbal-gcc/gimbal/passes/interchangeloops"
	"github.com/gimbal-gcc/gimbal/passes/lowerswitch"
)

const (
	// positionsVariable has a position for each of the targets.
	positionsVariable = "GIMBAL_TEST_POSITIONS"

	// seedCounter starts the name of a counter that ends in the seed of a changed program.
	seedCounter = "seed "
)

// A target is a pass that the programs are written for, with the least share of them that it must change.
type target struct {
	*pass.Pass
	minPercent int
}

// The call that burst-loads puts between two loops would keep them from being interchanged.
func targets() []target {
	return []target{{interchangeloops.Pass, 25}, {burstloads.Pass, 30}, {lowerswitch.Pass, 70}, {cleanphis.Pass, 40}}
}

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" {
		var served []*pass.Pass
		for n, at := range strings.Fields(os.Getenv(positionsVariable)) {
			served = append(served, countingSeeds(*targets()[n].Pass, at))
		}
		pass.Serve(served...)
	}
	testenv.Main(m)
}

func countingSeeds(p pass.Pass, at string) *pass.Pass {
	rewrite := p.Rewrite
	p.At, p.Rewrite = at, func(e *pass.Editor, fn *ir.Func) error {
		before := fn.String()
		if err := rewrite(e, fn); err != nil {
			return err
		}
		if seed, ok := generator.SeedOf(fn.Name()); ok && fn.String() != before {
			e.Count(fmt.Sprint(seedCounter, seed), 1)
		}
		return nil
	}
	return &p
}
