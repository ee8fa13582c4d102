package analysis

// This file has marks, and where marked data comes from.

import "slices"

const maxOrigins = 8

type status uint8

const (
	isMarked  status = iota
	isCleared        // it may have been marked on entry, and is not now
	isUnsure         // nothing more is to be said of it
)

// A mark is what a path has done to an object, an address or some data.
type mark struct {
	at      value
	status  status
	origins []origin // of Data, all that it may be made of; otherwise one, if it is marked
	name    string   // of one that is cleared
	weak    bool     // in a summary: a caller cannot tell this outcome from one without the mark
}

// An origin is where a mark has come from: from a checker's Mark, or from whatever the caller gives.
type origin struct {
	from   value // on entry; no symbol if a checker has made it
	label  string
	site   *instr // of the function that is walked: the call that has brought the mark
	source *trace // the step that has made it
	trace  *trace
	guards []test    // the tests before it
	maybe  int       // how many of the calls on its way have other outcomes, without it
	left   *leftover // the return at which a callee has left it
}

// subject returns what a mark on v is kept under.
func (w *walker) subject(v value) value {
	switch w.Marks {
	case Objects:
		return value{sym: v.sym.object}
	case Addresses:
		return value{sym: v.sym, off: v.off}
	}
	return value{sym: v.sym.object, off: v.part[0], part: v.part}
}

func (st *state) findMark(subject value) *mark {
	for n := range st.marks {
		if st.marks[n].at == subject {
			return &st.marks[n]
		}
	}
	return nil
}

func (st *state) deleteMark(subject value) {
	st.marks = slices.DeleteFunc(st.marks, func(m mark) bool { return m.at == subject })
}

func (w *walker) setMark(st *state, m mark) {
	st.marks = append(slices.DeleteFunc(st.marks, func(old mark) bool {
		return old.at == m.at || w.Marks == Data && old.at.sym == m.at.sym && m.at.part.covers(old.at.part)
	}), m)
	if len(st.marks) > maxMarks {
		w.prune(st)
		w.forgetMarks(st, maxMarks*3/4)
	}
}

// forgetMarks drops those that say the least, about what lies deepest in memory, and of those the newest.
func (w *walker) forgetMarks(st *state, keep int) {
	for len(st.marks) > keep {
		worst, most := 0, int32(-1)
		for n, m := range st.marks {
			cost := m.at.sym.depth
			if !slices.ContainsFunc(m.origins, origin.isMade) || m.status == isUnsure {
				cost += maxDepth
			}
			if m.at.sym.kind == anything {
				cost += maxDepth / 2
			}
			if cost >= most {
				worst, most = n, cost
			}
		}
		st.marks = slices.Delete(st.marks, worst, worst+1)
		w.giveUp(forgotValues)
	}
}

func (o origin) isMade() bool { return o.from.sym == nil }

// marked returns the origin of v's mark, if it is known to have one.
func (w *walker) marked(st *state, v value) *origin {
	if v.sym == nil || !st.made {
		return nil
	}
	if origins := w.origins(st, v); len(origins) > 0 && origins[0].isMade() {
		return &origins[0]
	}
	return nil
}

// origins returns what v's mark may come from: one that a checker has made, or else some values on entry.
func (w *walker) origins(st *state, v value) []origin {
	if st.isNull(v) && (w.Marks != Data || v.sym == nil) {
		return nil
	}
	if w.Marks == Data {
		origins := w.dataOrigins(st, v, true, maxDepth)
		if len(origins) > maxOrigins {
			w.giveUp(forgotValues)
		}
		return origins
	}
	if m := st.findMark(w.subject(v)); m != nil && m.status == isMarked {
		return m.origins
	} else if m != nil {
		return nil
	} else if subject := w.subject(v); subject.sym.entry && subject.sym.kind != literal {
		return []origin{{from: subject}}
	}
	return nil
}

func (w *walker) dataOrigins(st *state, v value, withEntry bool, depth int) (origins []origin) {
	if v.sym == nil || depth == 0 {
		return nil
	}
	s := v.sym.object
	// Newer marks come later, and hide what they cover.
	for _, m := range slices.Backward(st.marks) {
		if m.at.sym == s && m.at.part.overlaps(v.part) {
			if origins = addOrigins(origins, m.origins); m.at.part.covers(v.part) {
				return origins
			}
		}
	}
	origins = addOrigins(origins, s.origins)
	for _, other := range s.alternatives {
		if depth <= 2 { // they are listed whole at the top
			break
		}
		origins = addOrigins(origins, w.dataOrigins(st, other.within(v.off, v.part), withEntry, min(depth-1, 2)))
	}
	switch s.kind {
	case computed:
		if !s.op.IsComparison() {
			origins = addOrigins(origins, w.dataOrigins(st, s.a.value(), withEntry, depth-1))
			origins = addOrigins(origins, w.dataOrigins(st, s.b.value(), withEntry, depth-1))
		}
		return origins
	case loaded: // what is read from marked memory is marked, as argv[1] is
		origins = addOrigins(origins, w.dataOrigins(st, s.a.value().within(0, part{0, max(s.n, 1)}), false, depth-1))
	}
	if withEntry && s.entry && s.kind != literal && s.kind != anything {
		origins = addOrigins(origins, []origin{{from: w.subject(v)}})
	}
	return origins
}

// addOrigins returns the union. An origin that a checker has made is all that matters.
func addOrigins(origins, more []origin) []origin {
	if len(origins) == 0 || len(more) > 0 && more[0].isMade() && !origins[0].isMade() {
		return more
	}
	for _, o := range more {
		if !origins[0].isMade() && len(origins) <= maxOrigins && !hasOrigin(origins, o) {
			origins = append(slices.Clip(origins), o)
		}
	}
	return origins
}

func hasOrigin(origins []origin, o origin) bool {
	return slices.ContainsFunc(origins, func(other origin) bool { return other.from == o.from })
}

// fill gives Data new origins. The old ones stay too, unless the write replaces all that v points into.
func (w *walker) fill(st *state, v value, origins []origin, replaces bool) {
	if v.sym == nil || v.sym.kind == literal {
		return
	}
	old := w.origins(st, v)
	if !replaces || !v.atStart() {
		if len(origins) == 0 {
			return
		}
		origins = addOrigins(old, origins)
	}
	if len(old) > 0 || len(origins) > 0 {
		w.setMark(st, mark{at: w.subject(v), origins: origins})
	}
}

// extended returns the origins with a step added to their traces.
func extended(origins []origin, step *trace) []origin {
	origins = slices.Clone(origins)
	for n := range origins {
		origins[n].trace = origins[n].trace.then(step)
	}
	return origins
}

func (w *walker) mark(st *state, v value, o origin) {
	if st.isNull(v) {
		return
	}
	subject := w.subject(v)
	if st.made = true; w.Marks == Addresses {
		st.assume(value{sym: v.sym}, numbers{{least, -maxErrno - 1}, {1, most}})
		w.forgetTested(st)
	}
	if old := st.findMark(subject); w.Marks == Addresses && old != nil && old.status == isCleared {
		st.deleteMark(subject) // it is as the caller gave it
		return
	}
	o.guards = st.tests
	w.setMark(st, mark{at: subject, origins: []origin{o}})
}

func (w *walker) clear(st *state, v value, label string) {
	if st.isNull(v) {
		return
	}
	subject := w.subject(v)
	if w.Marks == Data {
		w.setMark(st, mark{at: subject})
		return
	}
	if w.Marks == Addresses {
		w.clearAddress(st, subject, label)
		return
	}
	w.setMark(st, mark{at: subject, status: isCleared})
}

// spend makes a value one of which nothing more is reported.
func (w *walker) spend(st *state, v value) {
	if w.Marks == Data || st.isNull(v) {
		return
	}
	unsure := mark{at: w.subject(v), status: isUnsure}
	if w.Marks == Addresses {
		for n, m := range st.marks {
			if mayEqual(m.at, v) {
				st.marks[n].status = isUnsure
			}
		}
		if st.findMark(unsure.at) != nil || st.findMark(w.nameable(unsure.at)) != nil {
			return
		}
		unsure.at = w.nameable(unsure.at)
	}
	w.setMark(st, unsure)
}
