// Package identity has a rewriting pass that changes nothing.
package identity

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Pass is identity.
var Pass = &pass.Pass{
	Name: "identity",
	Doc: `visit every instruction, and change nothing

GCC waits for it as for any rewriting pass, so it shows what that costs.`,
	Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		visited := 0
		for range fn.Instrs() {
			visited++
		}
		e.Count("instructions", visited)
		return nil
	},
}
