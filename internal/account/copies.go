package account

// Members of archives, and other copies of objects.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// mayBeCopy reports whether a file can stand for an object elsewhere. An older
// one that no run has noted could as well be from a compile of its own.
func (s *settlement) mayBeCopy(file *record.File) bool {
	_, hit := s.hits[file.Name.Path]
	return file.Name.Member != "" || file.Changed >= s.began && !hit
}

// findTwins groups the members of an archive that have the same bytes.
func findTwins(all []*sighting) {
	type key struct {
		link    *linkRun
		archive string
		sum     uint64
	}
	groups := map[key][]*sighting{}
	for _, seen := range all {
		if at := (key{seen.link, seen.file.Name.Path, seen.file.Sum}); seen.file.Name.Member != "" {
			groups[at] = append(groups[at], seen)
		}
	}
	for _, twins := range groups {
		for _, seen := range twins {
			seen.twins = twins
		}
	}
}

// identifyCopy knows a copy by its bytes.
func (s *settlement) identifyCopy(seen *sighting) {
	if !s.mayBeCopy(seen.file) {
		return
	}
	s.chooseOriginal(seen, slices.Concat(s.outputs.bySum[seen.file.Sum], s.candidates(seen.file, func(record.Entry) bool { return true })))
	if seen.entry == nil && seen.file.Name.Member != "" {
		seen.entry = s.asOrphan(seen)
	}
}

// chooseOriginal goes by the records whose outputs are nearest to the copy.
func (s *settlement) chooseOriginal(seen *sighting, candidates []*entry) {
	file := seen.file
	// Another checkout has the same objects.
	isHere := s.isCovered(file.Name.Path)
	candidates = slices.DeleteFunc(candidates, func(e *entry) bool {
		return !e.isAtHand() && isHere && !s.isCovered(e.record.Output) || file.Name.Member == "" && e.record.Output == file.Name.Path && !e.made
	})
	// An archive may hold equal objects from several directories, and then each stands for another.
	taken := map[string]bool{}
	for _, twin := range seen.twins {
		if twin.entry != nil {
			taken[twin.entry.record.Output] = true
		}
	}
	candidates = best(candidates, func(e *entry) int {
		return rank(!taken[e.record.Output] && (len(taken) == 0 || s.changeOf(e).any == ""))
	})
	candidates = best(candidates, func(e *entry) int { return nearness(e.record.Output, seen) })
	candidates = best(candidates, func(e *entry) int {
		return rank(s.changeOf(e).any == "", filepath.Base(e.record.Output) == file.Name.Member, e.isAtHand())
	})
	slices.SortStableFunc(candidates, func(a, b *entry) int { return cmp.Compare(a.record.Output, b.record.Output) })
	outputs := slices.CompactFunc(slices.Clone(candidates), func(a, b *entry) bool { return a.record.Output == b.record.Output })
	if len(outputs) > 1 && len(outputs) <= len(seen.twins)-len(taken) {
		candidates = slices.DeleteFunc(candidates, func(e *entry) bool { return e.record.Output != outputs[0].record.Output })
	}

	// Where the original is in the results anyway, its copy adds nothing that could be wrong.
	if len(candidates) > 0 && candidates[0].isAtHand() {
		e := candidates[0]
		// A build may archive an object, and then write another source under the same name.
		current := s.changeOf(e).any == "" || e.made && file.Name.Member != "" && file.Sum == e.record.Sum
		if current && !s.hasRival(s.source(e), file) {
			seen.entry = e
			return
		}
	}
	s.choose(seen, slices.DeleteFunc(candidates, func(e *entry) bool { return s.hasRival(s.source(e), file) || s.wasMadeAgain(e, file) }))
}

// isAtHand reports whether this run has made a record's output, or has found it.
func (e *entry) isAtHand() bool { return e.made || e.file != nil }

func best(all []*entry, score func(*entry) int) (found []*entry) {
	highest := -1
	for _, e := range all {
		if n := score(e); n > highest {
			highest, found = n, []*entry{e}
		} else if n == highest {
			found = append(found, e)
		}
	}
	return found
}

// rank orders by the first of the merits, then by the second, and so on.
func rank(merits ...bool) (n int) {
	for _, has := range merits {
		if n *= 2; has {
			n++
		}
	}
	return n
}

// wasMadeAgain reports whether a compile without a record has put a copy's bytes in the place of the record's output.
func (s *settlement) wasMadeAgain(e *entry, duplicate *record.File) bool {
	there, err := object.Stat(e.record.Output)
	if err != nil || there.Size != duplicate.Size || slices.ContainsFunc(s.stored(duplicate), func(stored record.Entry) bool { return stored.Became(there) }) {
		return false
	}
	sum, _ := s.now.of(e.record.Output)
	return sum == duplicate.Sum && !e.isAtHand()
}

// hasRival reports whether a source of the same name lies nearer to a file than
// the one given. The file may then have been compiled from that.
func (s *settlement) hasRival(source string, file *record.File) bool {
	if !filepath.IsAbs(source) {
		return false
	}
	isRival := func(path string) bool {
		other, err := os.Stat(path)
		if err != nil {
			return false
		}
		own, _ := os.Stat(source)
		return !os.SameFile(own, other)
	}
	common := commonDirectory(source, file.Name.Path)
	for dir := filepath.Dir(file.Name.Path); len(dir) > max(len(common), 1); dir = filepath.Dir(dir) {
		for tail := source[len(common)+1:]; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
			if isRival(filepath.Join(dir, tail)) {
				return true
			}
		}
	}
	// A build directory repeats the directories of the sources.
	for tail := filepath.Dir(file.Name.Path)[len(common):]; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		if isRival(filepath.Join(common+"/", tail, filepath.Base(source))) {
			return true
		}
	}
	return false
}
