// Package gopass builds a pass that is given as a directory of Go source.
package gopass

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/sdk/prune"
)

// So many of the most recently used servers stay in the cache.
const (
	keptFiles = 32
	keptBytes = 1 << 30
)

// Build returns the executable of the main package in dir. The go command knows
// whether the one in the cache is current, and leaves it be if so.
func Build(ctx context.Context, dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return "", fmt.Errorf("%s is a directory, and building it needs go in PATH; --pass also takes a built server", dir)
	}
	// Runs that start together then link once. Not every file system has locks.
	lock := flock.New(absolute, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock()
	defer func() { _ = lock.Close() }()

	sum := sha256.Sum256([]byte(absolute))
	name := fmt.Sprintf("%.40s-%x", filepath.Base(absolute), sum[:8])
	// A server in the spare has replaced one that is stale, and would be linked in vain.
	if servers, err := cache.Passes.Writable(); err == nil && isProgram(filepath.Join(servers, name)) {
		return buildAs(ctx, dir, filepath.Join(servers, name))
	}
	return cache.OrSpare(func(root string) (string, error) {
		return buildAs(ctx, dir, filepath.Join(root, string(cache.Passes), name))
	})
}

func buildAs(ctx context.Context, dir, out string) (string, error) {
	servers := filepath.Dir(out)
	readOnly := cache.CanWrite(servers)
	var err error
	whole := isProgram(out)
	if whole {
		// The go command reads only the start of a file, and would keep a damaged one.
		// It takes longer than the check, which so adds no time.
		var checking sync.WaitGroup
		checking.Go(func() { whole = cache.Check(out) == nil })
		err = goBuild(ctx, dir, out)
		checking.Wait()
	}
	if readOnly != nil && (!whole || err != nil) {
		return "", readOnly
	}
	if !whole {
		if err = errors.Join(os.MkdirAll(servers, 0o755), os.RemoveAll(out)); err == nil {
			err = goBuild(ctx, dir, out)
		}
	}
	if err != nil {
		return "", err
	}
	if !isProgram(out) { // an archive
		return "", errors.Join(fmt.Errorf("%s must be package main, with a main that calls pass.Serve", dir), os.Remove(out))
	}
	prune.Oldest(servers, keptFiles, keptBytes)
	return out, cache.Seal(out)
}

func goBuild(ctx context.Context, dir, out string) error {
	// Without -buildvcs=false, each commit would make a new server and so spoil compiler caches.
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", out, ".")
	build.Dir, _ = filepath.Abs(dir) // it has not failed in Build
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("the pass %s does not build (%w):\n%s", dir, err, explain(dir, string(output)))
	}
	return nil
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o100 != 0
}

var relativeFile = regexp.MustCompile(`(?m)^[^/\s:][^\s:]*\.go:\d`)

// explain makes go's messages fit the directory that the user is in.
func explain(dir, output string) string {
	output = relativeFile.ReplaceAllStringFunc(strings.TrimSpace(output), func(file string) string { return filepath.Join(dir, file) })
	if strings.Contains(output, "go.mod file not found") || strings.Contains(output, "no Go files") {
		output += "\n'gimbal new DIR' makes a pass to start from"
	}
	return output
}
