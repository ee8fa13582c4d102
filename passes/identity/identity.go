// Package identity has rewriting passes that change nothing.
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

// Unit is identity-unit.
var Unit = &pass.Pass{
	Name: "identity-unit",
	Doc:  "like identity, but take a whole unit at a time",
	RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		for _, fn := range m.Funcs() {
			if err := Pass.Rewrite(e.In(fn), fn); err != nil {
				return err
			}
		}
		return nil
	},
}
