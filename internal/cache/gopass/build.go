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
	servers, err := cache.Passes.Path()
	if err == nil {
		err = os.MkdirAll(servers, 0o755)
	}
	if err != nil {
		return "", err
	}
	// Runs that start together then link once. Not every file system has locks.
	lock := flock.New(absolute, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock()
	defer func() { _ = lock.Close() }()

	sum := sha256.Sum256([]byte(absolute))
	out := filepath.Join(servers, fmt.Sprintf("%.40s-%x", filepath.Base(absolute), sum[:8]))
	// Without -buildvcs=false, each commit would make a new server and so spoil compiler caches.
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", out, ".")
	build.Dir = absolute
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("the pass %s does not build (%w):\n%s", dir, err, explain(dir, string(output)))
	}
	if info, err := os.Stat(out); err != nil || info.Mode()&0o100 == 0 { // an archive
		return "", errors.Join(fmt.Errorf("%s must be package main, with a main that calls pass.Serve", dir), os.Remove(out))
	}
	prune.Oldest(servers, keptFiles, keptBytes)
	return out, nil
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
