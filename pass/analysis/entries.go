package analysis

import "slices"

// checkEntries takes the data that one entry point leaves in global variables to the others,
// since nothing in the build says in which order they run.
func (r *run) checkEntries(entries []*function, known map[*function]*summary) (found []*summary) {
	writers := map[*declared][]*function{}
	for _, f := range entries {
		w := r.newWalker(f, known)
		for _, st := range known[f].outcomes {
			for _, s := range w.markedGlobals(st) {
				if list := writers[s.decl]; len(list) < maxTargets && !slices.Contains(list, f) {
					writers[s.decl] = append(list, f)
				}
			}
		}
	}
	for _, f := range entries {
		w := r.newWalker(f, known)
		for _, d := range known[f].demands {
			for _, writer := range writers[d.on.sym.root().decl] {
				if writer.Key == f.Key || !f.unit.scope.meets(writer.unit.scope) {
					continue
				}
				for _, st := range w.apply(&Step{w: w, st: &state{}, instr: &instr{}}, writer, &summary{outcomes: known[writer].outcomes}) {
					step := &Step{w: w, st: st, instr: &instr{}}
					(&instance{w: w, step: step, before: st, values: map[*symbol]value{}}).check([]*demand{d})
				}
			}
		}
		found = append(found, w.summary)
	}
	return found
}

func (w *walker) markedGlobals(st *state) (globals []*symbol) {
	for _, m := range st.marks {
		if w.marked(st, m.at) != nil {
			globals = append(globals, m.at.sym.root())
		}
	}
	for _, c := range st.cells {
		if w.marked(st, c.holds) != nil {
			globals = append(globals, c.at.sym.root())
		}
	}
	return slices.DeleteFunc(globals, func(s *symbol) bool { return s.kind != global })
}
