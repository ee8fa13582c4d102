// Package prune bounds a directory of the cache.
package prune

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Oldest removes the oldest files of dir until the rest are within both limits.
// It always keeps the newest. Other processes may be doing the same, so it
// ignores errors.
func Oldest(dir string, maxFiles int, maxBytes int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var bytes int64
	for i, file := range files {
		if bytes += file.Size(); i > 0 && (i >= maxFiles || bytes > maxBytes) {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
