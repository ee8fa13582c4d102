// Package argusage has a pass that shows how each function gets its arguments, and which it ignores.
package argusage

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var (
	show   = pass.Choice("show", []string{"all", "unread", "none"}, "which functions get a note: all, those with a parameter that is never read, or none")
	system = pass.Bool("system", false, "include the functions of system headers")
)

// Pass is arg-usage.
var Pass = &pass.Pass{
	Name: "arg-usage",
	Doc: `show the register or stack slot of each parameter and result, and which parameters are never read

The places come from GCC's own hooks for the target. A note reads
    f(n: rdi, pair: xmm0:rsi, big: stack+0 (never read), object: [rdx]) -> rax
where a:b is a value in two registers, stack+N counts from the first stack
argument, and [r] is an address in r.`,
	Options: []pass.Option{show, system},
	Asks:    true,
	Totals:  true,
	Run:     run,
}

func run(c *pass.Context, fn *ir.Func) error {
	if fn.Is(ir.System) && !system.Get(c) {
		return nil
	}
	passing, err := c.Passing()
	if err != nil {
		return err
	}
	var params []string
	read, anyUnread := readParams(fn), false
	for n, param := range fn.Params() {
		where, class := "unknown", "unknown"
		if passing != nil {
			where, class = passing.Params[n].String(), classOf(passing.Params[n])
		}
		c.Count("parameters", 1)
		c.Count("parameters: "+class, 1)
		if !read[param] && !fn.Is(ir.Naked) { // whose assembly names the registers itself
			c.Count("parameters never read", 1)
			where, anyUnread = where+" (never read)", true
		}
		params = append(params, cmp.Or(param.Name(), fmt.Sprint("#", n+1))+": "+where)
	}
	if fn.Type().IsVariadic() {
		params = append(params, "...")
	}
	if wanted := show.Get(c); wanted == "all" || wanted == "unread" && anyUnread {
		c.Notef(nil, "%s(%s) -> %s", fn.Name(), strings.Join(params, ", "), result(fn, passing))
	}
	return nil
}

func result(fn *ir.Func, passing *pass.Passing) string {
	switch {
	case fn.Type().Elem().Kind() == ir.VoidType:
		return "void"
	case passing == nil:
		return "unknown"
	}
	return passing.Result.String()
}

func classOf(l pass.Location) string {
	switch {
	case l.Indirect:
		return "by address"
	case len(l.Parts) == 0:
		return "nowhere"
	case l.Parts[len(l.Parts)-1].Register == "":
		return "on the stack"
	}
	return "in registers"
}

// readParams finds the parameters whose incoming value may be read. One that
// lives in memory counts as read wherever it is loaded or has its address taken.
func readParams(fn *ir.Func) map[*ir.Value]bool {
	read := map[*ir.Value]bool{}
	var visit func(*ir.Value)
	visit = func(v *ir.Value) {
		if v == nil {
			return
		}
		if v.IsParam() {
			read[v] = true
		}
		for _, part := range v.Args() {
			visit(part)
		}
	}
	for i := range fn.Instrs() {
		visit(i.CalleeValue())
		for _, arg := range i.Args() {
			visit(arg)
		}
		// Writing to a place reads only the registers that locate it.
		for reg := range i.Regs() {
			visit(reg)
		}
	}
	return read
}
