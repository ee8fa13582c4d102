package finding

// --fix.

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/outfile"
	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
)

// Fixed is what has come of the fixes of a run.
type Fixed struct {
	Applied int
	Files   []string
	Left    []string // each fix that was not applied: its finding's place, and why
}

// ApplyFixes makes the fixes of the active findings. It reads each file afresh.
func ApplyFixes(root string, findings []*Finding) (done Fixed, err error) {
	fs := &Files{Root: root}
	leave := func(f *Finding, why string) {
		done.Left = append(done.Left, fmt.Sprintf("%v: %s", fs.Span(f, f.At()), why))
	}
	var owners []*Finding
	var fixes [][]source.Change
	sums := map[string]uint64{}
	for _, f := range findings {
		if f.State != Active || f.Details.GetFix() == nil && !f.FixesDiffer {
			continue
		}
		switch changes := fs.Changes(f); {
		case f.FixesDiffer:
			leave(f, "the units or templates that have this finding do not agree on its fix")
		case changes == nil:
			leave(f, "the source has changed since it was compiled")
		case slices.ContainsFunc(changes, func(c source.Change) bool { return isReadOnly(fs.Path(c.File)) }):
			leave(f, "the source is read-only")
		default:
			owners, fixes = append(owners, f), append(fixes, changes)
			for _, c := range changes {
				sums[c.File] = fs.sum(c.File)
			}
		}
	}
	merged, taken := source.Merge(fixes)
	for _, changes := range source.ByFile(merged) {
		if failure := rewrite(root, changes, sums[changes[0].File]); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot fix %w", failure))
		} else {
			done.Files = append(done.Files, changes[0].File)
		}
	}
	for i, f := range owners {
		switch unwritten := func(c source.Change) bool { _, found := slices.BinarySearch(done.Files, c.File); return !found }; {
		case !taken[i]:
			leave(f, "its fix overlaps another")
		case slices.ContainsFunc(fixes[i], unwritten):
			leave(f, "a file of its fix could not be written")
		default:
			done.Applied++
		}
	}
	return done, err
}

// isReadOnly holds for root too, if nobody may write the file.
func isReadOnly(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().Perm()&0o222 == 0 || unix.Access(path, unix.W_OK) != nil
}

// rewrite looks at the file once more, since planning all fixes may have taken a while.
func rewrite(root string, changes []source.Change, sum uint64) error {
	fs, name := &Files{Root: root}, changes[0].File
	if fs.sum(name) != sum {
		return fmt.Errorf("%s: it has changed since it was compiled", name)
	}
	return outfile.Edit(fs.Path(name), fs.Text(name).Apply(changes))
}
