package app_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
)

// Half of these hang up, with a turn or in the wait for one. Enough to take every turn fall silent.
func TestLargeUnitsAllGetTheirTurn(t *testing.T) {
	bothWays(t, func(t *testing.T, pass func(string) config.Pass) {
		r, units := start(t, settingsFor(pass("look"))), 3*work.Workers()
		functions := numbered(200, "fine_"+strings.Repeat("n", 1000))
		var compilers sync.WaitGroup
		for n := range units {
			lost := r.hello(&link.Hello{Source: []byte("lost.c")})
			compilers.Go(func() {
				for _, name := range functions[:90] {
					lost.functions = append(lost.functions, name)
					lost.offer(len(lost.sent)+1, 0)
				}
				if n >= work.Workers()/2 {
					_ = lost.conn.Close()
				}
			})
			compilers.Go(func() { r.compile("large.c", functions...) })
		}
		compilers.Wait()
		if report := r.stop().Report; report.Units != units || report.Passes[0].Functions != units*len(functions) {
			t.Errorf("want %d whole units: %+v", units, report)
		}
	})
}
