// Package argalias has a pass that reports which pointer parameters never alias.
package argalias

import (
	"cmp"
	"fmt"
	"math/bits"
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
	declared, params := fn.Type().Params(), fn.Params()
	for n, param := range params {
		// C++ passes some objects by value as addresses.
		byValue := len(declared) == len(params) && declared[n].Kind() != ir.PointerType
		if t := param.Type(); t.Kind() == ir.PointerType && t.Elem().Kind() != ir.FuncType && !byValue {
			indexes = append(indexes, n)
		}
	}
	return indexes
}

// maxListed is the most pointer parameters whose pairs are listed: their number grows as the square.
const maxListed = 16

// reportMany names the parameters that alias no other, and only counts the pairs.
func reportMany(c *pass.Context, s *summary, params []int, names []string) {
	var alone []string
	apart := 0
	for _, n := range params {
		others := -int(s.aliases[n].Bit(n))
		for _, word := range s.aliases[n].Bits() {
			others += bits.OnesCount(uint(word))
		}
		if apart += len(params) - 1 - others; others == 0 {
			alone = append(alone, names[n])
		} else if loopkit.Explain.Get(c) {
			c.Notef(nil, "%s may alias %d of the others", names[n], others)
		}
	}
	if len(alone) > 0 {
		c.Notef(nil, "never alias another parameter: %s", strings.Join(alone, ", "))
	}
	if apart > 0 {
		c.Count("pairs that never alias", apart/2)
	}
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
	var names, private []string
	for n, param := range fn.Params() {
		names = append(names, cmp.Or(param.Name(), fmt.Sprint("parameter ", n+1)))
	}
	var pairs []string
	params := pointerParams(fn)
	for k, n := range params {
		switch {
		case s.params[n].unknown:
			explainf("%s may point anywhere", names[n])
		case len(s.params[n].globals) > 0:
			explainf("%s may point into a global", names[n])
		default:
			private = append(private, names[n])
		}
		if len(params) > maxListed {
			continue
		}
		for _, other := range params[k+1:] {
			if s.aliases[n].Bit(other) == 1 {
				explainf("%s and %s may alias", names[n], names[other])
			} else {
				pairs = append(pairs, names[n]+" and "+names[other])
			}
		}
	}
	if len(pairs) > 0 {
		c.Notef(nil, "never alias each other: %s", strings.Join(pairs, ", "))
		c.Count("pairs that never alias", len(pairs))
	}
	if len(params) > maxListed {
		reportMany(c, s, params, names)
	}
	if len(private) > 0 {
		c.Notef(nil, "never alias a global: %s", strings.Join(private, ", "))
		c.Count("parameters that never alias a global", len(private))
	}
}
