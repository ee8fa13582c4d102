// Package cache owns gimbal's cache directory: where things go in it, and how
// processes that share it keep out of each other's way.
package cache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// An Entry is a name at the top of the cache.
type Entry string

// All that the cache holds.
const (
	Root      Entry = ""
	Shims     Entry = "shims"      // KEY/gimbal.so, for each compiler build and shim source
	Hooks     Entry = "hooks"      // KEY/, which COMPILER_PATH names, for each list of passes
	Drivers   Entry = "drivers"    // KEY/, wrappers for relocated drivers; build trees record these paths
	PIN       Entry = "pin"        // KEY/libpin_gcc_client.so
	Passes    Entry = "passes"     // servers built from Go source
	Records   Entry = "records"    // what the passes found in each object
	Snapshots Entry = "snapshots"  // functions that passes failed on
	Answers   Entry = "answers"    // what is slow to find out about a file, until that changes
	Log       Entry = "gimbal.log" // the engine's log, unless --log names another
)

// Path returns the entry's absolute path, with any further elements joined to it.
func (e Entry) Path(elements ...string) (string, error) {
	root := os.Getenv("GIMBAL_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no place for the cache (set GIMBAL_CACHE): %w", err)
		}
		root = filepath.Join(user, "gimbal")
	}
	return filepath.Abs(filepath.Join(root, string(e), filepath.Join(elements...)))
}

// Key returns a short digest that is fit for a file or symbol name.
func Key(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:10])
}

// Publish writes an executable file that others may be reading, running or
// publishing. A zero mtime stands for any. If the file is right already, Publish
// writes nothing, and so works in a read-only cache.
func Publish(path, text string, mtime time.Time) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o100 != 0 && info.Size() == int64(len(text)) {
		if old, err := os.ReadFile(path); err == nil && string(old) == text {
			if mtime.IsZero() || mtime.Equal(info.ModTime()) {
				return nil
			}
			return os.Chtimes(path, time.Time{}, mtime)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// A child forked now would hold the file open, and running it would fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o755))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	if err := os.Chtimes(file.Name(), time.Time{}, mtime); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Lock makes a directory and waits for its lock, which lasts until it is closed
// or the process ends.
func Lock(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// NFS gives an exclusive lock only on a file that is open for writing.
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return lock, nil
}
