package analysis

// This file finds the marks that a function clears on some paths, and leaves on others.

import (
	"slices"
	"strings"
)

// A leftover is a finding, unless a caller turns out to clear the mark.
type leftover struct {
	leftoverKey
	finding finding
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
	w.excuse(st, at, label)
	m := st.findMark(at)
	for n := len(st.marks) - 1; m == nil && n >= 0; n-- {
		if other := &st.marks[n]; other.status == isMarked && (mayEqual(at, other.at) || sameName(at, label, other)) {
			m = other
		}
	}
	if m == nil {
		w.doubtedFields[fieldOf(label)] = true
		if w.doubt(w.nameable(at)); at.sym.entry {
			w.setMark(st, mark{at: at, status: isCleared, name: label})
		} else {
			w.setMark(st, mark{at: w.nameable(at), status: isUnsure})
		}
	} else if m.status == isMarked {
		w.excuse(st, m.at, label)
		w.released[releaseKey{site: m.origins[0].site}], w.released[releaseKey{at: m.at}] = true, true
		st.deleteMark(m.at)
	}
}

func fieldOf(name string) string { return name[strings.LastIndexAny(name, ">.")+1:] }

// sameName reports whether the source names an address as it does a marked one, or the same field of an unknown object.
func sameName(at value, name string, m *mark) bool {
	other := m.origins[0].label
	return name == other || fieldOf(name) == fieldOf(other) && (!at.sym.entry || !m.at.sym.entry)
}

// excuse notes that the callees which have left a mark on an address were meant to.
func (w *walker) excuse(st *state, at value, label string) {
	for _, m := range st.marks {
		if m.origins == nil || m.origins[0].left == nil || !mayEqual(m.at, at) {
			continue
		}
		o := m.origins[0]
		same := m.at == at && at.sym.kind != anything || fieldOf(label) == fieldOf(o.label)
		if (same || o.left.intended) && !slices.Contains(w.summary.excused, o.left.leftoverKey) {
			w.summary.excused = append(w.summary.excused, o.left.leftoverKey)
		}
	}
}

const maxTests = 8

// A test is a branch that some path has taken.
type test struct {
	of    int32 // see block.Test
	holds bool
}

func (st *state) remember(t test) {
	if !slices.Contains(st.tests, t) {
		st.tests = append(slices.Clip(st.tests[max(0, len(st.tests)+1-maxTests):]), t)
	}
}

// tested notes a branch. If it goes against one that has decided whether a mark was made, the path is probably
// impossible, though the walk has forgotten why, as in "if (p->shared) lock(); f(p); if (p->shared) unlock();".
// met are the marks of all the states that have reached the branch.
func (st *state) tested(t test, met [][]mark) {
	for n, m := range st.marks {
		if m.status != isMarked {
			continue
		}
		guards := m.origins[0].guards
		if slices.Contains(guards, test{t.of, !t.holds}) && !slices.Contains(guards, t) &&
			slices.ContainsFunc(met, func(marks []mark) bool { return !(&state{marks: marks}).hasLike(m) }) {
			st.marks[n].status = isUnsure
		}
	}
	st.remember(t)
}

// hasLike reports whether a state has the same mark, or one from the same call.
func (st *state) hasLike(m mark) bool {
	return slices.ContainsFunc(st.marks, func(k mark) bool {
		return k.status == m.status && (k.at == m.at || m.status == isMarked && k.origins[0].site == m.origins[0].site)
	})
}

func (w *walker) findLeftovers() {
	for _, st := range w.summary.outcomes {
		for n, m := range st.marks {
			if w.Left == nil || m.status != isMarked {
				continue
			}
			o := m.origins[0]
			if !w.released[releaseKey{site: o.site}] && (o.left != nil || !w.released[releaseKey{at: m.at}]) {
				continue
			}
			// A path that clears it without having marked it shows that both follow from a condition which the walk has lost.
			if w.doubtedFields[fieldOf(o.label)] || slices.ContainsFunc(w.doubted, func(at value) bool { return mayEqual(at, m.at) }) {
				st.marks[n].status = isUnsure
			} else if o.left = w.judge(st, m); o.left != nil {
				st.marks[n].origins = []origin{o}
				w.summary.leftovers = append(w.summary.leftovers, o.left)
			}
		}
	}
}

// judge compares an outcome that leaves a mark with those that do not. It returns nil if the
// result tells the caller of success, since the mark is then the caller's to clear.
func (w *walker) judge(st *state, m mark) *leftover {
	o, result := m.origins[0], st.numbers(st.result)
	negative, positive := numbers{{least, -1}}, numbers{{1, most}}
	others, mayAllFail := numbers{}, true
	for _, other := range w.summary.outcomes {
		if theirs := other.findMark(m.at); (theirs == nil || theirs.status == isUnsure && theirs.origins == nil) && !other.hasLike(m) && !other.isNull(m.at) {
			others = other.numbers(other.result).union(others)
			mayAllFail = mayAllFail && other.numbers(other.result).overlaps(numbers{{-maxErrno, 0}})
		}
	}
	switch {
	case others.empty():
	case w.body.Pointer && result.overlaps(positive) && mayAllFail && (!result.overlaps(only(0)) || !others.overlaps(positive)),
		!w.body.Pointer && result.is(0) && !others.overlaps(result) && others.overlaps(negative):
		return nil
	}
	left := &leftover{leftoverKey: leftoverKey{w.fn, o.site, st.last}, finding: w.finding(o, *w.Left, w.note(&instr{At: st.last}, w.Left.Note))}
	words := strings.Split(w.fn.Name, "_")
	saysSo := slices.Contains(words, "lock") || slices.Contains(words, "trylock")
	alonePositive := result.overlaps(positive) && !others.overlaps(positive)
	if others.empty() || alonePositive && (saysSo || !result.overlaps(negative)) || saysSo && w.body.Pointer {
		left.intended, left.exit = true, position{}
	}
	return left
}

// forgetTested blurs the memory that the path has tested. Other threads may have changed it while
// a lock was waited for, which is why code tests it again.
func (w *walker) forgetTested(st *state) {
	for _, f := range st.facts {
		s := f.sym
		for s != nil && s.kind == computed {
			s = s.a.sym
		}
		if s != nil && s.kind == loaded && s.a.sym.object.kind != local && (s.number || s == f.sym && f.may.is(0)) {
			w.blur(st, s.a.value().within(0, part{0, max(s.n, 1)}), true)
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
	vague := func(s *symbol) bool { return s.kind == anything || !s.entry && !s.isObject() }
	if a.off != b.off || a.sym == b.sym {
		return a.off == b.off
	}
	if a.sym.kind == anything && b.sym.isObject() || b.sym.kind == anything && a.sym.isObject() {
		return false
	}
	return (a.off != 0 || vague(a.sym) || vague(b.sym)) && !differ(a.sym, b.sym) && !differ(b.sym, a.sym)
}

// nameable returns an address if a caller can work it out, and else its offset in any object.
func (w *walker) nameable(at value) value {
	if !at.sym.entry {
		at.sym = w.intern(shape{kind: anything}).sym
	}
	return at
}
