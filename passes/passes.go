// Package passes lists the passes that are built into gimbal. Each is in a
// package of its own, and uses only the public SDK.
package passes

import (
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/forbidcalls"
	"github.com/gimbal-gcc/gimbal/passes/identity"
	"github.com/gimbal-gcc/gimbal/passes/lowerswitch"
	"github.com/gimbal-gcc/gimbal/passes/stats"
)

// All returns the built-in passes, ordered by name.
func All() []*pass.Pass {
	return []*pass.Pass{
		forbidcalls.Pass,
		identity.Pass,
		lowerswitch.Pass,
		stats.Pass,
	}
}
