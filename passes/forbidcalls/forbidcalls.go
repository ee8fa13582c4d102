// Package forbidcalls has a pass that warns of calls to named functions.
package forbidcalls

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var names = pass.List("names", nil, "the functions, as in gets+system").Required()

// Pass is forbid-calls.
var Pass = &pass.Pass{
	Name: "forbid-calls",
	Doc: `warn at each call to the named functions

A name is the one in the source, with its C++ scopes (std::abort is just abort),
or the linker's symbol. -Werror makes the warnings errors. Calls through a
pointer are not seen, nor those that GCC folds away before any pass runs, such
as printf("x\n") to puts; -fno-builtin stops that.`,
	Options: []pass.Option{names},
	Wants:   []ir.Op{ir.Call},
	Run: func(c *pass.Context, fn *ir.Func) error {
		for call := range fn.CallsTo(names.Get(c)...) {
			c.Warnf(call, "call to forbidden function '%s'", call.Callee().Name())
		}
		return nil
	},
}
