// Package object looks at the files that a build makes: objects, archives,
// assembly and programs.
package object

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// ErrIrregular is the error for a device, a pipe or a directory.
var ErrIrregular = errors.New("not a regular file")

// errChanged is the error for a file that is no longer the one that was seen.
var errChanged = errors.New("the file has changed")

// Stat returns a regular file as it is now, without reading it.
func Stat(path string) (*record.File, error) { return statAt(unix.AT_FDCWD, path, path) }

func statAt(fd int, relative, path string) (*record.File, error) {
	var info unix.Statx_t
	if err := unix.Statx(fd, relative, unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &info); err != nil {
		return nil, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if info.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil, ErrIrregular
	}
	nanoseconds := func(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
	return &record.File{
		Name: &record.Name{Path: path}, Size: int64(info.Size), Inode: info.Ino,
		Born: nanoseconds(info.Btime), Modified: nanoseconds(info.Mtime), Changed: nanoseconds(info.Ctime),
	}, nil
}

// Same reports whether two looks are of one file that was not written between them.
func Same(a, b *record.File) bool {
	return a != nil && b != nil && a.Inode == b.Inode && a.Born == b.Born && a.Modified == b.Modified &&
		(a.Size == b.Size || a.Name.Member+b.Name.Member != "")
}

// Present reports whether a file is still as it was seen.
func Present(file *record.File) bool {
	now, _ := Stat(file.Name.Path)
	return Same(file, now)
}

// A Reader is an open regular file.
type Reader struct {
	File     *record.File // without its Sum and Shape
	file     *os.File
	contents io.ReaderAt
	whole    []byte // of a small file
	buffer   []byte // for hashing
}

// A file of up to this size is read at once, and not piece by piece.
const smallFile = 64 << 10

// Open opens a regular file.
func Open(path string) (*Reader, error) {
	// os.Open would wait at a pipe, and spend five system calls on finding out that this is none.
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	r := &Reader{file: os.NewFile(uintptr(fd), path)}
	r.contents = r.file
	if r.File, err = statAt(fd, "", path); err == nil && r.File.Size <= smallFile {
		r.whole = make([]byte, r.File.Size)
		_, err = r.file.ReadAt(r.whole, 0)
		r.contents = bytes.NewReader(r.whole)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// reopen opens the file or the archive of an earlier look.
func reopen(file *record.File) (*Reader, error) {
	r, err := Open(file.Name.Path)
	if err == nil && !Same(r.File, file) {
		r.Close()
		return nil, errChanged
	}
	return r, err
}

// Close closes the file.
func (r *Reader) Close() { _ = r.file.Close() }

func (r *Reader) section(file *record.File) *io.SectionReader {
	return io.NewSectionReader(r.contents, file.Offset, file.Size)
}

func (r *Reader) head(file *record.File, size int64) []byte {
	head := make([]byte, min(size, file.Size))
	n, _ := r.contents.ReadAt(head, file.Offset)
	return head[:n]
}

// Sum fills in the checksum of the file, or of one of its members.
func (r *Reader) Sum(file *record.File) error {
	if end := file.Offset + file.Size; 0 <= file.Offset && file.Offset <= end && end <= int64(len(r.whole)) {
		file.Sum = xxhash.Sum64(r.whole[file.Offset:end])
		return nil
	}
	digest := xxhash.New()
	err := r.hash(digest, r.section(file))
	file.Sum = digest.Sum64()
	return err
}

func (r *Reader) hash(digest *xxhash.Digest, from io.Reader) error {
	if r.buffer == nil {
		r.buffer = make([]byte, min(max(r.File.Size, 1), 64<<10))
	}
	_, err := io.CopyBuffer(digest, from, r.buffer)
	return err
}

// Read returns a file with its checksum.
func Read(path string) (*record.File, error) { return read(path, false) }

// Look returns a file with its checksum and its shape.
func Look(path string) (*record.File, error) { return read(path, true) }

func read(path string, withShape bool) (*record.File, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if withShape {
		r.Describe(r.File)
	}
	return r.File, r.Sum(r.File)
}

// ShapeOf returns a file's shape, which it reads if need be. It is nil if the file has changed since.
func ShapeOf(file *record.File) *record.Shape {
	if file.Shape == nil {
		if r, err := reopen(file); err == nil {
			r.Describe(file)
			r.Close()
		}
	}
	return file.Shape
}
