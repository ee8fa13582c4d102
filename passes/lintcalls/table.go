package lintcalls

import "github.com/gimbal-gcc/gimbal/ir"

// A table holds the facts about one function's values. A flow has one for nearly every
// value, and a map of that size is slow. A trace may see only a few of a large function.
type table struct {
	sparse map[*ir.Value]fact // if nil, dense is used
	dense  []entry            // by ID
}

type entry struct {
	fact
	known bool
	self  *symbol // see [flow.own]
}

func (t *table) entry(v *ir.Value) *entry {
	if missing := v.ID() + 1 - len(t.dense); missing > 0 {
		t.dense = append(t.dense, make([]entry, max(missing, len(t.dense)))...)
	}
	return &t.dense[v.ID()]
}

func (t *table) get(v *ir.Value) (fact, bool) {
	if t.sparse != nil {
		f, known := t.sparse[v]
		return f, known
	}
	e := t.entry(v)
	return e.fact, e.known
}

func (t *table) set(v *ir.Value, f fact) {
	if t.sparse != nil {
		t.sparse[v] = f
		return
	}
	e := t.entry(v)
	e.fact, e.known = f, true
}
