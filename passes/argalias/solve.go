package argalias

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A summary is what all calls of a function may pass to it. It starts empty and only grows.
type summary struct {
	params  []reach
	aliases map[[2]int]bool // the lower index first
}

// A reach is what a parameter may point into, beyond the objects that some caller has made.
type reach struct {
	globals []origin
	unknown bool
}

// maxGlobals is the most globals that a parameter may point into before it counts as unknown.
const maxGlobals = 64

type analysis struct {
	module    *ir.Module
	summaries map[*ir.Func]*summary // only where every caller is known
	results   map[*ir.Func][]origin
}

type call struct {
	callee *ir.Func
	args   map[int][]origin // for the pointer parameters
}

func analyse(m *ir.Module) *analysis {
	a := &analysis{m, map[*ir.Func]*summary{}, map[*ir.Func][]origin{}}
	calls := map[*ir.Func][]call{} // by caller
	for _, fn := range m.Funcs() {
		if !fn.AllCallsKnown() {
			continue
		}
		a.summaries[fn] = &summary{make([]reach, len(fn.Params())), map[[2]int]bool{}}
		for _, i := range m.Calls(fn.Global) {
			caller, c := i.Block().Func(), call{fn, map[int][]origin{}}
			for _, n := range pointerParams(fn) {
				c.args[n] = a.origins(caller, i.Arg(n))
			}
			calls[caller] = append(calls[caller], c)
		}
	}
	work, queued := m.Funcs(), map[*ir.Func]bool{}
	for ; len(work) > 0; work = work[1:] {
		caller := work[0]
		queued[caller] = false
		for _, c := range calls[caller] {
			if a.pass(a.summaries[caller], c) && !queued[c.callee] {
				work, queued[c.callee] = append(work, c.callee), true
			}
		}
	}
	return a
}

// pass adds one call to its callee's summary, and reports whether that has grown.
func (a *analysis) pass(caller *summary, c call) (grown bool) {
	s := a.summaries[c.callee]
	for n, origins := range c.args {
		for _, o := range origins {
			grown = s.params[n].add(caller.reachOf(o)) || grown
		}
		for other, others := range c.args {
			pair := [2]int{n, other}
			if n < other && !s.aliases[pair] && anyPair(origins, others, caller.mayAlias) {
				s.aliases[pair], grown = true, true
			}
		}
	}
	return grown
}

func anyPair(xs, ys []origin, holds func(x, y origin) bool) bool {
	return slices.ContainsFunc(xs, func(x origin) bool {
		return slices.ContainsFunc(ys, func(y origin) bool { return holds(x, y) })
	})
}

func (r *reach) add(more reach) (grown bool) {
	if r.unknown {
		return false
	}
	for _, g := range more.globals {
		if !slices.Contains(r.globals, g) {
			r.globals, grown = append(r.globals, g), true
		}
	}
	r.unknown = more.unknown || len(r.globals) > maxGlobals
	return grown || r.unknown
}

// reachOf returns what an origin may point into, in the function that s summarises.
// A nil s stands for a function with unknown callers.
func (s *summary) reachOf(o origin) reach {
	switch {
	case o.fresh != nil:
		return reach{}
	case o.global != nil || o.text:
		return reach{globals: []origin{o}}
	case o.param != 0 && s != nil:
		return s.params[o.param-1]
	}
	return reach{unknown: true}
}

func (s *summary) mayAlias(x, y origin) bool {
	switch {
	case x == y || x == origin{} || y == origin{}:
		return true
	case x.fresh != nil || y.fresh != nil:
		return false
	case x.param != 0 && y.param != 0:
		return s == nil || s.aliases[[2]int{min(x.param, y.param) - 1, max(x.param, y.param) - 1}]
	}
	rx, ry := s.reachOf(x), s.reachOf(y)
	return rx.unknown || ry.unknown || anyPair(rx.globals, ry.globals, mayBeOneObject)
}

// mayBeOneObject allows for two names that another unit, or the linker, gives to one variable.
func mayBeOneObject(x, y origin) bool {
	if x.text || y.text {
		return x == y
	}
	g, h := x.global, y.global
	settled := func(g *ir.Global) bool { return g.Is(ir.Defined) && !g.Is(ir.Weak) }
	return g == h || g.Symbol() != "" && g.Symbol() == h.Symbol() || !settled(g) && !settled(h)
}
