package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

const mostLinks = 40 // as in the kernel

// A place is where a path leads. Writing there keeps the links on the way.
type place struct {
	path       string
	info       fs.FileInfo // nil if nothing is there yet
	descriptor int         // -1 unless the path is one such as /dev/stdout or /dev/fd/3
}

// locate fails if something is there that may not be written.
func locate(path string) (place, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return place{}, err
		}
		path = here + "/" + path // cleaning it would misread a ".." that follows a link
	}
	descriptors, _ := filepath.EvalSymlinks("/proc/self/fd")
	for range mostLinks {
		directory, name := filepath.Split(path)
		directory, err := filepath.EvalSymlinks(directory)
		if err != nil {
			return place{}, err
		}
		path = filepath.Join(directory, name)
		if number, err := strconv.Atoi(name); err == nil && directory == descriptors {
			return place{path: path, descriptor: number}, checkDescriptor(number)
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return place{path, info, -1}, checkFile(path, info)
		}
		next, err := os.Readlink(path)
		if err != nil {
			return fileAt(path)
		}
		if path = next; !filepath.IsAbs(next) {
			path = directory + "/" + next
		}
	}
	return place{}, unix.ELOOP
}

func fileAt(path string) (place, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return place{path, nil, -1}, nil
	}
	if err != nil {
		return place{}, err
	}
	return place{path, info, -1}, checkFile(path, info)
}

func checkFile(path string, info fs.FileInfo) error {
	if info.IsDir() {
		return errors.New("it is a directory")
	}
	return unix.Access(path, unix.W_OK)
}

// checkDescriptor refuses gimbal's own descriptors, which unlike inherited ones close on exec.
func checkDescriptor(number int) error {
	flags, err := unix.FcntlInt(uintptr(number), unix.F_GETFD, 0)
	mode, _ := unix.FcntlInt(uintptr(number), unix.F_GETFL, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 || mode&unix.O_ACCMODE == unix.O_RDONLY {
		return fmt.Errorf("gimbal was given no descriptor %d to write to", number)
	}
	return nil
}

func (p place) isStream() bool {
	return p.descriptor >= 0 || p.info != nil && !p.info.Mode().IsRegular()
}

// openStream shares a descriptor's offset with its other writers. Opened by
// name, a file would be written over, and a socket refused.
func (p place) openStream() (*os.File, error) {
	if p.descriptor < 0 {
		return os.OpenFile(p.path, os.O_WRONLY, 0)
	}
	fd, err := unix.FcntlInt(uintptr(p.descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), p.path), nil
}

// Claims finds out before a build what would keep an output from being written after it.
// It holds what each file is for.
type Claims map[string]string

// Add checks a path by starting the output. An empty one is no output. If the
// file is another's already, that one's purpose is returned.
func (c Claims) Add(purpose, path string) (other string, _ error) {
	if path == "" {
		return "", nil
	}
	to, err := locate(path)
	if err != nil || to.isStream() { // to open a pipe and close it would end its reader's input
		return "", about(path, err)
	}
	file, err := Create(path)
	if err != nil {
		return "", err
	}
	other = c[to.path]
	c[to.path] = cmp.Or(other, purpose)
	return other, file.Discard()
}
