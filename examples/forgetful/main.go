// Command forgetful is a pass with a bug on purpose, for 'gimbal bench chaos' to find.
// docs/campaigns.md shows that.
//
// It warns of each call to strcpy, and remembers in its process which functions it has
// done. That works until a reply is lost. The engine then sends the function again, and
// the pass, which takes it for done, says nothing. A pass must keep no state.
package main

import (
	"sync"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func main() {
	var done sync.Map // the bug
	pass.Serve(&pass.Pass{
		Name: "forgetful",
		Doc:  "report calls to strcpy, but only the first time that a function comes",
		Run: func(c *pass.Context, fn *ir.Func) error {
			if _, again := done.LoadOrStore(fn.Name(), true); again {
				return nil
			}
			for call := range fn.CallsTo("strcpy") {
				c.Warnf(call, "strcpy does not know the size of its target")
			}
			return nil
		},
	})
}
