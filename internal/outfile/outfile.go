// Package outfile writes the files that a user asks for. Each replaces its
// predecessor only once it is whole, unless it is a device or a pipe.
package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// A File is an output that is being written.
type File struct {
	io.Writer
	// Commit puts the file in place, and Discard drops it. After a Commit, Discard does nothing.
	Commit, Discard func() error
}

// Create starts an output.
func Create(path string) (*File, error) {
	if IsStream(path) {
		stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return &File{stream, stream.Close, stream.Close}, err
	}
	file := Target(path)
	pending, err := renameio.NewPendingFile(file, renameio.WithTempDir(filepath.Dir(file)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, err
	}
	return &File{pending, pending.CloseAtomicallyReplace, pending.Cleanup}, nil
}

// Write writes a whole output.
func Write(path string, contents []byte) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	if _, err := file.Write(contents); err != nil {
		return errors.Join(err, file.Discard())
	}
	defer func() { _ = file.Discard() }()
	return file.Commit()
}

// Target is the file that a path leads to, so that replacing it keeps any link.
func Target(path string) string {
	path, _ = filepath.Abs(path)
	return facts.Resolve(filepath.Join(facts.Resolve(filepath.Dir(path)), filepath.Base(path)))
}

// IsStream reports whether a path is a device or a pipe, which must not be replaced.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return path == "/dev/stdout" || path == "/dev/stderr" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
