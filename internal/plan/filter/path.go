package filter

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Path is a file's absolute names: as it was written, and with symbolic links
// followed if that differs. A user may think of it by either.
type Path []string

// Locate returns the path of a name that starts at the absolute directory dir.
func Locate(dir, name string) Path {
	if !filepath.IsAbs(name) {
		name = resolve(dir) + "/" + name // uncleaned, as .. after a link leads from its target
	}
	return slices.Compact(Path{filepath.Clean(name), resolve(name)})
}

// resolve follows links as far as the path exists, since the build may yet make the rest.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent, last := filepath.Split(strings.TrimRight(path, "/"))
	if parent == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(resolve(parent), last)
}
