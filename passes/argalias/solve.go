package argalias

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A summary is what all calls of a function may pass to it. It starts empty and only grows.
type summary struct {
	params  []reach
	aliases []set // of each parameter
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
	params    map[*ir.Value]int // each one's place in its function, from 1
	known     map[*ir.Value][]origin
	bases     map[*ir.Value]*ir.Value
}

type call struct {
	callee *ir.Func
	args   [][]origin // none but for the pointer parameters
}

func analyse(m *ir.Module) *analysis {
	a := &analysis{
		module: m, summaries: map[*ir.Func]*summary{}, results: map[*ir.Func][]origin{},
		params: map[*ir.Value]int{}, known: map[*ir.Value][]origin{}, bases: map[*ir.Value]*ir.Value{},
	}
	for _, fn := range m.Funcs() {
		params := fn.Params()
		for n, param := range params {
			a.params[param] = n + 1
		}
		if fn.AllCallsKnown() {
			a.summaries[fn] = &summary{make([]reach, len(params)), make([]set, len(params))}
		}
	}
	calls := map[*ir.Func][]call{} // by caller
	for _, caller := range m.Funcs() {
		// In order, so that the search for an argument soon meets an earlier one.
		for i := range caller.InstrsOf(ir.Call) {
			if fn := m.Body(i.Callee()); a.summaries[fn] != nil {
				c := call{fn, make([][]origin, len(a.summaries[fn].params))}
				for _, n := range pointerParams(fn) {
					c.args[n] = a.origins(i.Arg(n))
				}
				calls[caller] = append(calls[caller], c)
			}
		}
	}
	work, queued := m.Funcs(), map[*ir.Func]bool{}
	for _, fn := range work {
		queued[fn] = true
	}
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
	rows := caller.overlaps(c.args)
	for n, origins := range c.args {
		for _, o := range origins {
			grown = s.params[n].add(caller.reachOf(o)) || grown
		}
		if row := rows[n].Or(&rows[n], &s.aliases[n]); row.Cmp(&s.aliases[n]) != 0 {
			s.aliases[n].Set(row)
			grown = true
		}
	}
	return grown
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
