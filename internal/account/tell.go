package account

// What the user is told of units that are missing.

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

func (s *settlement) show(path string) string {
	if object.Under(s.Root, path) && s.Root != "/" && path != s.Root {
		return path[len(s.Root)+1:]
	}
	return path
}

func (s *settlement) showName(n *record.Name) string {
	if n.Member != "" {
		return s.show(n.Path) + "(" + n.Member + ")"
	}
	return s.show(n.Path)
}

// explain gives the key of a cause in the report, what likely happened, and the remedy.
func (s *settlement) explain(cause record.Unseen_Cause) (key, likely, remedy string) {
	const prebuilt = "; if no pass is meant to see them, name them with --prebuilt"
	switch cause {
	case record.Unseen_UNHOOKED:
		return "unhooked", "a compiler got past gimbal's hooks, as with env -i, -B or a GCC that was moved; or a tool has changed their code",
			"let the compiler keep gimbal's environment, and build them again; --strict says which compiler it was"
	case record.Unseen_CLANG:
		return "clang", "Clang compiled them, which gimbal cannot hook", "build them with GCC" + prebuilt
	case record.Unseen_CCACHE:
		return "ccache", "ccache returned them, and gimbal's cache has no record of their compile", "remove them, and build once with CCACHE_RECACHE=1"
	case record.Unseen_STALE:
		return "stale", "they were compiled from other sources than there are now, or hold an earlier version of an object", "remove them, and build again"
	case record.Unseen_LINKED:
		return "linked", "they were linked without gimbal or with other passes, from objects that it cannot account for", "remove them, and build again" + prebuilt
	case record.Unseen_AMBIGUOUS:
		return "ambiguous", "compiles with different results have made those same bytes", "remove them, and build again, with CCACHE_RECACHE=1 if ccache is in use"
	}
	likely = cmp.Or(s.NoRecords, "they were built without gimbal or with other passes, or their records have left gimbal's cache")
	return "earlier", likely, "remove them, and build again" + prebuilt
}

// tellUnhooked takes the place of a guess at the cause, for the outputs that it names.
func (s *settlement) tellUnhooked(a *Account) {
	var lines []string
	for _, u := range s.Unhooked {
		listed := report.Listed{State: report.Unseen, Cause: map[bool]string{false: "unhooked", true: "clang"}[u.Clang]}
		if u.Source != "" && u.Source != "-" {
			listed.Source = s.show(s.sourcePath(u.Dir, u.Source))
		}
		if u.Output != "" {
			output := s.places.Of(u.Dir, u.Output)
			if delete(s.unseen, name{output, ""}); s.Prebuilt.Match(output) {
				continue
			}
			listed.Output = s.show(output)
		}
		what := cmp.Or(listed.Source, listed.Output, "a compile in "+u.Dir)
		if listed.Source != "" && listed.Output != "" {
			what = listed.Output + " (from " + listed.Source + ")"
		}
		a.UnitList, lines = append(a.UnitList, listed), append(lines, what+": "+u.Cause)
	}
	if len(lines) > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("the passes have not seen %s:%s\n  remedy: build them with a GCC that keeps gimbal's environment; "+
			"if no pass is meant to see them, name their outputs with --prebuilt", report.Plural(len(lines), "compile"), report.List(lines)))
	}
}

func (s *settlement) tellUnseen(a *Account) {
	byCause := map[record.Unseen_Cause][]string{}
	delegated := 0
	for _, key := range slices.SortedFunc(maps.Keys(s.unseen), func(a, b name) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.member, b.member)) }) {
		unseen := s.unseen[key]
		if s.Prebuilt.Match(key.path) {
			continue
		}
		if s.Delegated && unseen.Cause != record.Unseen_CLANG && unseen.Cause != record.Unseen_STALE {
			delegated++
			continue
		}
		listed := report.Listed{Source: s.show(unseen.Source), Output: s.showName(unseen.Name), State: report.Unseen}
		listed.Cause, _, _ = s.explain(unseen.Cause)
		line := listed.Output
		if unseen.Changed != "" {
			line += " (" + s.show(unseen.Changed) + " has changed or is gone)"
		} else if listed.Source != "" {
			line += " (from " + listed.Source + ")"
		}
		a.UnitList, byCause[unseen.Cause] = append(a.UnitList, listed), append(byCause[unseen.Cause], line)
	}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		_, likely, remedy := s.explain(cause)
		a.Warnings = append(a.Warnings, fmt.Sprintf("the passes have not seen %s:%s\n  likely cause: %s\n  remedy: %s",
			report.Plural(len(byCause[cause]), "file"), report.List(byCause[cause]), likely, remedy))
	}
	if delegated > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("%s of the links cannot be accounted for: distcc's workers keep no records here, "+
			"so gimbal cannot tell what they compiled from what no pass has seen", report.Plural(delegated, "object")))
	}
}

func (s *settlement) tellOwed(a *Account, owed []*entry) {
	type place struct{ passes, label string }
	objects := map[place][]string{}
	for _, e := range owed {
		for _, stored := range deferred(e) {
			gap := decodeGap(stored, s.plan)
			for _, step := range gap.Steps {
				a.owed[step.Index] = true
			}
			at := place{gap.Passes(), gap.Label}
			objects[at] = append(objects[at], fmt.Sprintf("%s (from %s)", s.showName(e.name()), s.show(s.source(e))))
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(objects), func(a, b place) int { return cmp.Or(cmp.Compare(a.passes, b.passes), cmp.Compare(a.label, b.label)) }) {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%s did not run on %s: with -flto, %s comes at link time, and no link under gimbal has taken:%s\n"+
			"  remedy: link them under gimbal, compile them without -flto, or name them with --prebuilt", at.passes, report.Plural(len(objects[at]), "unit"), at.label, report.List(objects[at])))
	}
}

// tellFailed is for a build that has gone on without them. Where a pass has failed, the tally says so.
func (s *settlement) tellFailed(a *Account, failed []*Compile) {
	var sources []string
	for _, c := range failed {
		if !s.Failed && c.stage != record.Kind_OTHER && (!c.finished.Load() || !c.failed) {
			sources = append(sources, s.list(c, report.Failed).Source)
		}
	}
	if slices.Sort(sources); len(sources) > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%s did not compile, and the build went on:%s\n  remedy: if one is a probe that is meant to fail, "+
			"send its errors or its output to /dev/null", report.Plural(len(sources), "unit"), report.List(sources)))
	}
}

func (s *settlement) tellOthers(a *Account, probes []*Compile) {
	for _, err := range s.errs[:min(len(s.errs), report.Shown)] {
		a.Warnings = append(a.Warnings, err.Error())
	}
	var leftOut, ignored []string
	for _, path := range s.leftOut {
		if s.unseen[name{path, ""}] == nil {
			leftOut = append(leftOut, s.show(path))
		}
	}
	if len(leftOut) > 0 {
		a.Notes = append(a.Notes, "the results leave out objects whose sources are gone:"+report.List(leftOut))
	}
	for _, c := range probes {
		source := s.sourcePath(c.directory, c.source)
		notable := !c.finished.Load() && c.hasOutputFile() || c.finished.Load() && len(c.results.Findings) > 0
		if notable && !isProbePlace(c.output) && filepath.IsAbs(source) && c.sourceRemains(&s.now) {
			ignored = append(ignored, s.show(source))
		}
	}
	listed := map[string]bool{}
	var outside []string
	for _, unit := range a.UnitList {
		listed[unit.Source] = true
	}
	for _, e := range a.units {
		if len(s.trees) > 0 && e.made && e.file != nil && !s.isInTree(e.file.Name.Path) {
			outside = append(outside, s.showName(e.file.Name))
		}
	}
	ignored = slices.DeleteFunc(ignored, func(source string) bool { return listed[source] })
	if slices.Sort(ignored); len(ignored) > 0 {
		a.Notes = append(a.Notes, "these left no output and count as probes, so the results leave out their errors and findings:"+report.List(slices.Compact(ignored)))
	}
	if len(outside) > 0 {
		a.Notes = append(a.Notes, "these lie outside --tree, so a later run covers them only if it compiles or links them:"+report.List(outside))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unstored != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("a record cannot be kept, so a later run will find its object unseen: %v", s.unstored))
	}
}
