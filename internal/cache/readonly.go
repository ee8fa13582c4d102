package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// A cache may be read-only: part of an image, mounted so, or another user's.
// What is quickly made then goes to the spare, a cache in the temporary
// directory. Shims do not, since each new container would build them again.

// IsReadOnly reports whether err is from writing where this user cannot.
func IsReadOnly(err error) bool {
	return errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission)
}

// CanWrite returns nil if this user could write path, or make it.
func CanWrite(path string) error {
	err := unix.Access(path, unix.W_OK)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return CanWrite(parent)
	}
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

// Writable is like [Entry.Path], but leads to the spare if the entry is read-only.
func (e Entry) Writable() (string, error) {
	path, err := e.Path()
	if err != nil || !IsReadOnly(CanWrite(path)) {
		return path, err
	}
	root, err := spare()
	return filepath.Join(root, string(e)), err
}

// OrSpare calls put, which puts programs under a root unless they are there,
// with the cache. If that fails for being read-only, it calls put with the spare.
func OrSpare[T any](put func(root string) (T, error)) (T, error) {
	root, err := Root.Path()
	if err != nil {
		return *new(T), err
	}
	result, refused := put(root)
	if !IsReadOnly(refused) {
		return result, refused
	}
	shims := filepath.Join(root, string(Shims))
	if built, _ := os.ReadDir(shims); len(built) == 0 {
		if err := CanWrite(shims); err != nil {
			return result, Cold("it has no plugin for any compiler", "gimbal doctor", err)
		}
	}
	other, err := spare()
	if err == nil {
		err = allowsPrograms(other)
	}
	if err != nil {
		return result, fmt.Errorf("%w\nand the temporary directory cannot stand in for the cache (TMPDIR names another): %w", refused, err)
	}
	return put(other)
}

// Cold returns the error for a read-only cache that lacks what a command would add to it.
func Cold(lack, command string, cause error) error {
	root, _ := Root.Path()
	return fmt.Errorf("the cache %s is read-only, and %s (%v)\nrun '%s' where it can be written, or set GIMBAL_CACHE to another directory",
		root, lack, cause, command)
}

// spare has the same path in each run, since ccache hashes the path of the hooks.
func spare() (string, error) {
	root, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprint("gimbal-cache-", os.Geteuid())))
	if err != nil {
		return "", err
	}
	if err := os.Mkdir(root, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	// Anyone could have made it, and its scripts will be run.
	var info unix.Stat_t
	if err := unix.Lstat(root, &info); err != nil || int(info.Uid) != os.Geteuid() || info.Mode&(unix.S_IFMT|0o077) != unix.S_IFDIR {
		return "", fmt.Errorf("%s must be a directory of yours with mode 0700", root)
	}
	return root, nil
}

// GCC passes over a script that it cannot run, and so would run no pass.
func allowsPrograms(dir string) error {
	var mount unix.Statfs_t
	if unix.Statfs(dir, &mount) == nil && mount.Flags&unix.ST_NOEXEC != 0 {
		return fmt.Errorf("%s is mounted with noexec", dir)
	}
	return nil
}
