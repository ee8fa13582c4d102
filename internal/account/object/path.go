package object

import (
	"path/filepath"
	"strings"
	"sync"
)

// Places gives each file one name, however it is spelled. Its zero value is
// ready, and it is safe for concurrent use.
type Places struct {
	directories sync.Map // resolved, by their spelling
}

// Of returns the absolute path of a file that is named from dir, with the links of its directory resolved.
func (p *Places) Of(dir, path string) string {
	parent, name := filepath.Split(From(dir, path))
	if resolved, known := p.directories.Load(parent); known {
		parent = resolved.(string)
	} else if resolved, err := filepath.EvalSymlinks(parent); err == nil {
		p.directories.Store(parent, resolved)
		parent = resolved
	}
	return filepath.Join(parent, name)
}

// From returns a path that leads to a file that is named from dir. It keeps "..", which may follow a link.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// Under reports whether a path is dir or lies in it. Both are clean and absolute.
func Under(dir, path string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}
