package bench

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
)

// objects holds the digest of each object file under a directory.
type objects map[string][sha256.Size]byte

func readObjects(dir string) (objects, error) {
	found := objects{}
	return found, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".o" {
			return err
		}
		data, err := os.ReadFile(path)
		found[path] = sha256.Sum256(data)
		return err
	})
}

// differences counts the objects that are changed, missing or surplus.
func (o objects) differences(other objects) int {
	all := maps.Clone(o)
	maps.Copy(all, other)
	maps.DeleteFunc(all, func(path string, _ [sha256.Size]byte) bool { return o[path] == other[path] })
	return len(all)
}
