package analysis

// This file finds the marks that a function clears on some paths, and leaves on others.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/pass"
)

// A leftover is a finding, unless a caller turns out to clear the mark.
type leftover struct {
	leftoverKey
	finding pass.Finding
	// intended says that the result tells the caller of it, as a trylock's does. It is then
	// a finding only if the function has callers, of which none clears the mark.
	intended bool
}

type leftoverKey struct {
	fn   *function
	site *instr
	exit position
}

// A releaseKey is a call that has made a mark, or the subject of one.
type releaseKey struct {
	site *instr
	at   value
}

func (w *walker) clearAddress(st *state, at value, label string) {
	w.excuse(st, at)
	m := st.findMark(at)
	for n := len(st.marks) - 1; m == nil && n >= 0; n-- {
		if other := &st.marks[n]; other.status == isMarked && (mayEqual(at, other.at) || label == other.origins[0].label) {
			m = other
		}
	}
	if m == nil {
		w.doubt(at)
		w.setMark(st, mark{at: at, status: isCleared})
	} else if m.status == isMarked {
		w.excuse(st, m.at)
		w.released[releaseKey{site: m.origins[0].site}], w.released[releaseKey{at: m.at}] = true, true
		st.deleteMark(m.at)
	}
}

// excuse notes that the callees which have left a mark on an address were meant to.
func (w *walker) excuse(st *state, at value) {
	for _, m := range st.marks {
		if m.origins == nil || m.origins[0].left == nil || !mayEqual(m.at, at) {
			continue
		}
		if key := m.origins[0].left.leftoverKey; !slices.Contains(w.summary.excused, key) {
			w.summary.excused = append(w.summary.excused, key)
		}
	}
}

const maxTests = 8

func (st *state) remember(test fact) {
	st.tests = append(slices.Clip(st.tests[max(0, len(st.tests)+1-maxTests):]), test)
}

// tested notes a branch. If it goes against one that has led to a mark, the path is probably
// impossible, though the walk has forgotten why, as in "if (p->shared) lock(); f(p); if (p->shared) unlock();".
func (w *walker) tested(st *state, on value, when numbers) {
	for on.sym != nil && on.sym.isTruth() && on.sym.op.IsComparison() && on.sym.b.sym == nil {
		op := on.sym.op
		if when.is(0) {
			op = op.Negated()
		}
		on, when = on.sym.a.value(), satisfying(op, on.sym.b.off, on.sym.unsigned)
	}
	if on.sym == nil {
		return
	}
	test := fact{on.sym, when.shifted(-on.off)}
	for n, m := range st.marks {
		against, with := false, false
		for k := 0; m.status == isMarked && k < len(m.origins[0].guards); k++ {
			if guard := m.origins[0].guards[k]; sameButForTime(guard.sym, test.sym) {
				against, with = true, with || guard.may.overlaps(test.may)
			}
		}
		if against && !with {
			st.marks[n].status = isUnsure
		}
	}
	st.remember(test)
}

// sameButForTime reports whether two symbols are one expression, though memory may have changed between them.
func sameButForTime(a, b *symbol) bool {
	if a == b || a == nil || b == nil || a.kind != b.kind || a.kind < loaded {
		return a == b
	}
	return a.op == b.op && a.n == b.n && a.decl == b.decl && a.a.off == b.a.off && sameButForTime(a.a.sym, b.a.sym) &&
		(a.kind == loaded || a.b.off == b.b.off && sameButForTime(a.b.sym, b.b.sym))
}

// hasLike reports whether a state has the same mark, or one from the same call.
func (st *state) hasLike(m mark) bool {
	return slices.ContainsFunc(st.marks, func(k mark) bool {
		return k.status == m.status && (k.at == m.at || m.status == isMarked && k.origins[0].site == m.origins[0].site)
	})
}

func (w *walker) findLeftovers() {
	if w.Left == nil {
		return
	}
	outcomes := w.summary.outcomes
	for _, st := range outcomes {
		for n, m := range st.marks {
			if m.status != isMarked {
				continue
			}
			o := m.origins[0]
			if !w.released[releaseKey{site: o.site}] && (o.left != nil || !w.released[releaseKey{at: m.at}]) {
				continue
			}
			// A path that clears it without having marked it shows that both follow from a condition which the walk has lost.
			if slices.ContainsFunc(w.doubted, func(at value) bool { return mayEqual(at, m.at) }) {
				st.marks[n].status = isUnsure
				continue
			}
			others := numbers{}
			for _, other := range outcomes {
				if !slices.ContainsFunc(other.marks, func(k mark) bool { return k.at == m.at || k.status == isMarked && k.origins[0].site == o.site }) {
					others = other.numbers(other.result).union(others)
				}
			}
			if others.empty() {
				continue
			}
			result := st.numbers(st.result)
			succeeds := !result.overlaps(numbers{{least, -1}}) && (!result.is(0) || others.overlaps(numbers{{least, -1}}))
			if w.body.Pointer {
				succeeds = !st.isNull(st.result)
			}
			o.left = &leftover{
				leftoverKey: leftoverKey{w.fn, o.site, st.last},
				finding:     w.finding(o, *w.Left, w.note(&instr{At: st.last}, w.Left.Note)),
				intended:    succeeds && (!result.overlaps(others) || w.body.Pointer && !others.overlaps(numbers{{1, most}})),
			}
			st.marks[n].origins = []origin{o}
			w.summary.leftovers = append(w.summary.leftovers, o.left)
		}
	}
}

// doubt notes that some path has cleared an address without having marked it, or has lost track of it.
func (w *walker) doubt(at value) {
	if w.Marks == Addresses && !slices.Contains(w.doubted, at) && len(w.doubted) < maxMarks {
		w.doubted = append(w.doubted, at)
	}
}

// mayEqual reports whether two addresses may be one, reached by pointers that the walk cannot tell to be equal.
func mayEqual(a, b value) bool {
	vague := func(s *symbol) bool { return !s.entry && !s.isObject() }
	return a.same(b) || a.off == b.off && (a.off != 0 || vague(a.sym) || vague(b.sym)) && !differ(a.sym, b.sym) && !differ(b.sym, a.sym)
}
