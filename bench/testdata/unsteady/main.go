// Command unsteady is a pass whose counter comes from its environment, or else from its process id.
package main

import (
	"cmp"
	"os"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func main() {
	pass.Serve(&pass.Pass{Name: "unsteady", Run: func(c *pass.Context, _ *ir.Func) error {
		c.Count("luck", cmp.Or(len(os.Getenv("LUCK")), os.Getpid()))
		return nil
	}})
}
