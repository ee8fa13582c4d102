// Package outfile writes the files that a user asks for. Each replaces its
// predecessor only once it is whole, unless it is a device, a pipe or a descriptor.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// A File is an output that is being written.
type File struct {
	io.Writer
	// Commit puts the file in place, and Discard drops it. After a Commit, Discard does nothing.
	Commit, Discard func() error
}

// Create starts an output. Its errors, and the File's, start with the path.
func Create(path string) (*File, error) {
	file, err := create(path)
	return guard(path, file, err)
}

func guard(path string, file *File, err error) (*File, error) {
	if err != nil {
		return nil, about(path, err)
	}
	out := &output{path: path, to: file}
	return &File{out, out.commit, out.discard}, nil
}

// Write writes a whole output.
func Write(path string, contents []byte) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	_, _ = file.Write(contents) // Commit has the error
	return file.Commit()
}

// Edit is Write for a file that is there already. One of another owner is written in place, so that it keeps that.
func Edit(path string, contents []byte) error {
	var status unix.Stat_t
	if unix.Stat(path, &status) != nil || int(status.Uid) == os.Geteuid() && int(status.Gid) == os.Getegid() {
		return Write(path, contents)
	}
	file, err := createElsewhere(path)
	if file, err = guard(path, file, err); err != nil {
		return err
	}
	_, _ = file.Write(contents) // Commit has the error
	return file.Commit()
}

// An output keeps its first error, so that a file with a part missing is never put in place.
type output struct {
	path string
	to   *File
	err  error
	over bool
}

func (o *output) Write(data []byte) (n int, _ error) {
	if o.err == nil {
		n, o.err = o.to.Write(data)
	}
	return n, about(o.path, o.err)
}

func (o *output) commit() error {
	if o.err == nil {
		o.err = o.to.Commit()
	}
	_ = o.discard()
	return about(o.path, o.err)
}

func (o *output) discard() error {
	if o.over {
		return nil
	}
	o.over = true
	return about(o.path, o.to.Discard())
}

func about(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, is := errors.AsType[unix.Errno](err); is {
		err = cause
	}
	return fmt.Errorf("%s: %w", path, err)
}

func create(path string) (*File, error) {
	to, err := locate(path)
	if err != nil {
		return nil, err
	}
	if to.isStream() {
		stream, err := to.openStream()
		return &File{stream, stream.Close, stream.Close}, err
	}
	pending, err := renameio.NewPendingFile(to.path, renameio.WithTempDir(filepath.Dir(to.path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if to.info != nil && cannotReplace(err) {
		return createElsewhere(to.path)
	}
	if err != nil {
		return nil, err
	}
	return &File{pending, func() error { return replace(to.path, pending) }, pending.Cleanup}, nil
}

// cannotReplace recognizes a directory that is read-only or sticky, and a file that is mounted by itself, as in a container.
func cannotReplace(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) || errors.Is(err, unix.EBUSY)
}

func replace(path string, pending *renameio.PendingFile) error {
	err := pending.CloseAtomicallyReplace()
	if !cannotReplace(err) {
		return err
	}
	whole, err := os.Open(pending.Name())
	if err != nil {
		return err
	}
	defer func() { _ = whole.Close() }()
	return overwrite(path, whole)
}

// createElsewhere is for a file beside which no other can be made.
func createElsewhere(path string) (*File, error) {
	whole, err := nameless("")
	return &File{whole, func() error { return overwrite(path, whole) }, whole.Close}, err
}

// nameless makes a file on a directory's disk that is gone once it is closed.
func nameless(directory string) (*os.File, error) {
	file, err := os.CreateTemp(directory, ".gimbal-output")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// overwrite takes the room on the disk first, so that a full one leaves the file as it was.
func overwrite(path string, whole *os.File) error {
	info, err := whole.Stat()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, max(info.Size(), 1))
	if err == nil || errors.Is(err, errors.ErrUnsupported) {
		if _, err = io.Copy(file, io.NewSectionReader(whole, 0, info.Size())); err == nil {
			err = file.Truncate(info.Size())
		}
	}
	return errors.Join(err, file.Close())
}
