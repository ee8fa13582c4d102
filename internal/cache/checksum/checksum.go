// Package checksum notices when an executable changes. It guards against
// accidents, such as a rebuild in mid-run, and not against attackers.
package checksum

import (
	"fmt"
	"io"
	"os"

	"github.com/cespare/xxhash/v2"
)

// A File is a file's contents at one time.
type File struct {
	Path   string
	Sum    uint64
	Script bool // it starts with #!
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
	hash := xxhash.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil, err
	}
	var start [2]byte
	_, _ = file.ReadAt(start[:], 0)
	return &File{Path: path, Sum: hash.Sum64(), Script: string(start[:]) == "#!", info: info}, nil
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
