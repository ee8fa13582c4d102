package gcc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// CacheDir returns the root of gimbal's cache, which holds:
//
//	shims/KEY/gimbal.so   one for each compiler build and shim source
//	hooks/KEY/            what COMPILER_PATH names, one for each list of passes
//	drivers/KEY/          wrappers for relocated drivers; build trees record these
func CacheDir() (string, error) {
	if dir := os.Getenv("GIMBAL_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for the cache (set GIMBAL_CACHE): %w", err)
	}
	return filepath.Join(dir, "gimbal"), nil
}

// keyOf returns a short digest that is fit for a file or symbol name.
func keyOf(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:10])
}

// publish writes a file that others may be reading, running or publishing.
// A zero mtime stands for now.
func publish(path, text string, mtime time.Time) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return os.Chtimes(path, time.Time{}, mtime)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := writeScript(filepath.Dir(path), text)
	if err == nil {
		err = os.Chtimes(temp, time.Time{}, mtime)
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

func writeScript(dir, text string) (string, error) {
	// A child forked now would hold the file open, and running it would fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	f, err := os.CreateTemp(dir, ".new")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(text)
	return f.Name(), errors.Join(err, f.Chmod(0o755), f.Close())
}

// lock waits for a directory's lock, which lasts until the file is closed or
// the process ends.
func lock(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", f.Name(), err), f.Close())
	}
	return f, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
