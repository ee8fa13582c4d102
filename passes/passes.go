// Package passes lists the passes that are built into gimbal. Each is in a
// package of its own, and uses only the public SDK.
package passes

import (
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/argalias"
	"github.com/gimbal-gcc/gimbal/passes/argusage"
	"github.com/gimbal-gcc/gimbal/passes/burstloads"
	"github.com/gimbal-gcc/gimbal/passes/callgraph"
	"github.com/gimbal-gcc/gimbal/passes/cleanphis"
	"github.com/gimbal-gcc/gimbal/passes/coverage"
	"github.com/gimbal-gcc/gimbal/passes/dropreturns"
	"github.com/gimbal-gcc/gimbal/passes/failcalls"
	"github.com/gimbal-gcc/gimbal/passes/forbidcalls"
	"github.com/gimbal-gcc/gimbal/passes/hoistextends"
	"github.com/gimbal-gcc/gimbal/passes/identity"
	"github.com/gimbal-gcc/gimbal/passes/interchangeloops"
	"github.com/gimbal-gcc/gimbal/passes/licm"
	"github.com/gimbal-gcc/gimbal/passes/lintcalls"
	"github.com/gimbal-gcc/gimbal/passes/loopchecks"
	"github.com/gimbal-gcc/gimbal/passes/lowerswitch"
	"github.com/gimbal-gcc/gimbal/passes/promoteargs"
	"github.com/gimbal-gcc/gimbal/passes/resources"
	"github.com/gimbal-gcc/gimbal/passes/returnoutargs"
	"github.com/gimbal-gcc/gimbal/passes/specialize"
	"github.com/gimbal-gcc/gimbal/passes/splitcriticaledges"
	"github.com/gimbal-gcc/gimbal/passes/splitloops"
	"github.com/gimbal-gcc/gimbal/passes/stats"
	"github.com/gimbal-gcc/gimbal/passes/taint"
	"github.com/gimbal-gcc/gimbal/passes/tracepointers"
)

// All returns the built-in passes, ordered by name.
func All() []*pass.Pass {
	return []*pass.Pass{
		argalias.Pass,
		argusage.Pass,
		burstloads.Pass,
		callgraph.Pass,
		cleanphis.Pass,
		coverage.Pass,
		dropreturns.Pass,
		failcalls.Pass,
		forbidcalls.Pass,
		hoistextends.Pass,
		identity.Pass,
		identity.Unit,
		interchangeloops.Pass,
		licm.Pass,
		lintcalls.Pass,
		loopchecks.Pass,
		lowerswitch.Pass,
		promoteargs.Pass,
		resources.Pass,
		returnoutargs.Pass,
		specialize.Pass,
		splitcriticaledges.Pass,
		splitloops.Pass,
		stats.Pass,
		taint.Pass,
		tracepointers.Pass,
	}
}
