// Package checksum notices when an executable changes. It guards against
// accidents, such as a rebuild in mid-run, and not against attackers.
package checksum

import (
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// A File is a file's contents at one time.
type File struct {
	Path   string
	Sum    uint64
	Script bool
	info   os.FileInfo
}

// Read sums the file at path.
func Read(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	text, err := cache.Remember("checksum of "+path, info, func() (string, error) {
		hash := xxhash.New()
		_, err := io.Copy(hash, file)
		return strconv.FormatUint(hash.Sum64(), 16), err
	})
	if err != nil {
		return nil, err
	}
	sum, err := strconv.ParseUint(text, 16, 64)
	return &File{Path: path, Sum: sum, Script: IsScript(path), info: info}, err
}

// IsScript reports whether a file starts with #!.
func IsScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var start [2]byte
	_, _ = file.ReadAt(start[:], 0)
	return string(start[:]) == "#!"
}

// Verify returns an error if the contents have changed. It reads the file only
// if that has been touched.
func (f *File) Verify() error {
	info, err := os.Stat(f.Path)
	if err != nil {
		return err
	}
	if os.SameFile(info, f.info) && info.Size() == f.info.Size() && info.ModTime().Equal(f.info.ModTime()) {
		return nil
	}
	now, err := Read(f.Path)
	if err == nil && now.Sum != f.Sum {
		err = fmt.Errorf("%s has changed since the build began", f.Path)
	}
	return err
}
