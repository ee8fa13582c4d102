// Package argalias has a pass that reports which pointer parameters never alias.
package argalias

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// Pass is arg-alias.
var Pass = &pass.Pass{
	Name: "arg-alias",
	Doc: `report which pointer parameters never alias each other or a global

It follows each argument back to where its object was allocated, through all
callers. So it speaks only of functions whose every caller is in the unit.`,
	Options: []pass.Option{loopkit.Explain},
	RunUnit: func(c *pass.Context, m *ir.Module) error {
		a := analyse(m)
		for _, fn := range m.Funcs() {
			if len(pointerParams(fn)) > 0 {
				report(c.In(fn), fn, a.summaries[fn])
			}
		}
		return nil
	},
}

func pointerParams(fn *ir.Func) (indexes []int) {
	declared := fn.Type().Params()
	for n, param := range fn.Params() {
		// C++ passes some objects by value as addresses.
		byValue := len(declared) == len(fn.Params()) && declared[n].Kind() != ir.PointerType
		if t := param.Type(); t.Kind() == ir.PointerType && t.Elem().Kind() != ir.FuncType && !byValue {
			indexes = append(indexes, n)
		}
	}
	return indexes
}

func report(c *pass.Context, fn *ir.Func, s *summary) {
	explainf := func(format string, args ...any) {
		if loopkit.Explain.Get(c) {
			c.Notef(nil, format, args...)
		}
	}
	if s == nil {
		explainf("nothing is known: not all callers are in this unit")
		return
	}
	name := func(n int) string { return cmp.Or(fn.Params()[n].Name(), fmt.Sprint("parameter ", n+1)) }
	var pairs, private []string
	params := pointerParams(fn)
	for k, n := range params {
		switch {
		case s.params[n].unknown:
			explainf("%s may point anywhere", name(n))
		case len(s.params[n].globals) > 0:
			explainf("%s may point into a global", name(n))
		default:
			private = append(private, name(n))
		}
		for _, other := range params[k+1:] {
			if s.aliases[[2]int{n, other}] {
				explainf("%s and %s may alias", name(n), name(other))
			} else {
				pairs = append(pairs, name(n)+" and "+name(other))
			}
		}
	}
	if len(pairs) > 0 {
		c.Notef(nil, "never alias each other: %s", strings.Join(pairs, ", "))
		c.Count("pairs that never alias", len(pairs))
	}
	if len(private) > 0 {
		c.Notef(nil, "never alias a global: %s", strings.Join(private, ", "))
		c.Count("parameters that never alias a global", len(private))
	}
}
