package source

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Change is an edit, by its offsets in a file.
type Change struct {
	File       string
	Start, End int
	New        string
}

func compare(a, b Change) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}

// Resolve returns a fix's changes in order, or nil if they overlap or do not fit the files.
// open takes a name from the fix, and returns the file's own.
func Resolve(fix *wire.Fix, open func(name string) (string, *Text)) []Change {
	var changes []Change
	for _, edit := range fix.GetEdits() {
		at := edit.At
		file, text := open(string(at.GetFile()))
		start, startFits := text.Offset(int(at.GetLine()), int(at.GetColumn()))
		end, endFits := text.Offset(int(at.GetEndLine()), int(at.GetEndColumn()))
		if !startFits || !endFits || end < start {
			return nil
		}
		asSaved := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), text.lineEnd()) }
		if len(edit.Old) > 0 && (!bytes.Equal(text.Data[start:end], asSaved(edit.Old)) || text.splitsWord(start) || text.splitsWord(end)) {
			return nil
		}
		changes = append(changes, Change{file, start, end, string(asSaved(edit.New))})
	}
	slices.SortStableFunc(changes, compare)
	var joined []Change
	for _, c := range changes {
		switch last := len(joined) - 1; {
		case last < 0 || !overlap(joined[last], c):
			joined = append(joined, c)
		case c.Start == c.End && compare(joined[last], c) == 0:
			joined[last].New += c.New
		default:
			return nil
		}
	}
	return joined
}

// IsWordByte reports whether a byte can be part of a name or a number.
func IsWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (t *Text) splitsWord(offset int) bool {
	return t.starts[0] < offset && offset < len(t.Data) && IsWordByte(t.Data[offset-1]) && IsWordByte(t.Data[offset])
}

// overlap takes two changes in order. Insertions at one place overlap, since either could come first.
func overlap(a, b Change) bool { return a.File == b.File && (b.Start < a.End || compare(a, b) == 0) }

// Merge returns in order the changes of the fixes that overlap no other, and says of each fix
// whether it is among those. A change that several fixes share is made once.
func Merge(fixes [][]Change) (merged []Change, taken []bool) {
	all := distinct(slices.Concat(fixes...))
	conflicts := map[Change]bool{}
	furthest := 0 // of the changes so far, the one that ends last
	for i := 1; i < len(all); i++ {
		for _, earlier := range []Change{all[furthest], all[i-1]} {
			if overlap(earlier, all[i]) {
				conflicts[earlier], conflicts[all[i]] = true, true
			}
		}
		if all[i].File != all[furthest].File || all[i].End > all[furthest].End {
			furthest = i
		}
	}
	for _, fix := range fixes {
		fits := !slices.ContainsFunc(fix, func(c Change) bool { return conflicts[c] })
		if taken = append(taken, fits); fits {
			merged = append(merged, fix...)
		}
	}
	return distinct(merged), taken
}

func distinct(changes []Change) []Change {
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(compare(a, b), cmp.Compare(a.New, b.New)) })
	return slices.Compact(changes)
}

// ByFile splits changes that are in order.
func ByFile(changes []Change) (files [][]Change) {
	for start, i := 0, 1; i <= len(changes); i++ {
		if i == len(changes) || changes[i].File != changes[start].File {
			files, start = append(files, changes[start:i]), i
		}
	}
	return files
}

// Apply returns the text after its changes, which are in order and do not overlap.
func (t *Text) Apply(changes []Change) (data []byte) {
	done := 0
	for _, c := range changes {
		data, done = append(append(data, t.Data[done:c.Start]...), c.New...), c.End
	}
	return append(data, t.Data[done:]...)
}
