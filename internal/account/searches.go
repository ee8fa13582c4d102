package account

// Where compilers have looked for headers. A new file there may shadow one that
// they have read, or change what __has_include says, though no input has changed.

import (
	"os"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// searches looks at each place once in a run. It is safe for concurrent use.
type searches struct {
	listings sync.Map // of directories
	changed  sync.Map // the time when each file was last written or renamed; 0 if there is none
}

// found returns a checksum of the places that now hold a file, and when the last of those has changed.
func (s *searches) found(unit *record.Unit) (sum uint64, newest int64) {
	digest := xxhash.New()
	try := func(path string) {
		if changed := s.lastChange(object.From(unit.Directory, path)); changed != 0 {
			_, _ = digest.WriteString(path + "\x00")
			newest = max(newest, changed)
		}
	}
	for _, dir := range unit.Check.Directories {
		listing := s.list(object.From(unit.Directory, dir))
		for _, name := range unit.Check.Names {
			if first, _, _ := strings.Cut(name, "/"); listing == nil || listing[first] {
				try(dir + "/" + name)
			}
		}
	}
	for _, path := range unit.Check.Beside {
		try(path)
	}
	return digest.Sum64(), newest
}

// list returns nil for a directory that can only be searched.
func (s *searches) list(dir string) map[string]bool {
	if known, is := s.listings.Load(dir); is {
		return known.(map[string]bool)
	}
	var names map[string]bool
	if entries, err := os.ReadDir(dir); err == nil || os.IsNotExist(err) {
		names = map[string]bool{".": true, "..": true}
		for _, entry := range entries {
			names[entry.Name()] = true
		}
	}
	s.listings.Store(dir, names)
	return names
}

func (s *searches) lastChange(path string) int64 {
	changed, known := s.changed.Load(path)
	if !known {
		file, _ := object.Stat(path)
		changed, _ = s.changed.LoadOrStore(path, file.GetChanged())
	}
	return changed.(int64)
}
