package doctor

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

const chooseAnother = "choose another place with\n\texport GIMBAL_CACHE=DIRECTORY"

// checkCache removes the cache's damaged programs. It reports whether there is a cache to try compilers with.
func (c *checklist) checkCache() bool {
	root, err := cache.Root.Path()
	if err == nil {
		err = os.MkdirAll(root, 0o755)
	}
	if err != nil {
		c.check("the cache "+root, fmt.Errorf("%w\n%s", err, chooseAnother))
		return false
	}
	var removed []string
	var stuck error
	for _, kind := range []struct {
		entry           cache.Entry
		pattern, remedy string
	}{
		{cache.Shims, "*/gimbal.so", "it is built again when a run or 'gimbal flags' needs it"},
		{cache.PIN, "*/libpin_gcc_client.so", "'gimbal flags --pin' makes it again"},
		{cache.Passes, "*", "it is built again when a run needs it"},
	} {
		names, _ := fs.Glob(os.DirFS(root), path.Join(string(kind.entry), kind.pattern))
		for _, name := range names {
			file := filepath.Join(root, name)
			if !isDamaged(file) {
				continue
			}
			if err := os.RemoveAll(file); err != nil {
				stuck = errors.Join(stuck, fmt.Errorf("%s is damaged, and cannot be removed: %w", file, errors.Unwrap(err)))
			} else {
				removed = append(removed, fmt.Sprintf("removed %s, which was damaged\n%s", file, kind.remedy))
			}
		}
	}
	if stuck != nil {
		stuck = fmt.Errorf("%w\nrun 'gimbal doctor' where the cache can be written, or %s", stuck, chooseAnother)
	}
	what := "the cache " + root
	if cache.CanWrite(root) != nil {
		what += ", which is read-only"
	}
	c.check(what, stuck)
	for _, note := range removed {
		c.write("note", note)
	}
	return true
}

func isDamaged(path string) bool {
	err := cache.Check(path)
	if errors.Is(err, cache.ErrNoSeal) {
		// Another release of gimbal may share the cache, and seal nothing. A file
		// that has lost its end has also lost the names of its sections.
		if whole, err := elf.Open(path); err == nil {
			defer func() { _ = whole.Close() }()
			return whole.Section(".text") == nil
		}
	}
	return errors.Is(err, cache.ErrDamaged)
}
