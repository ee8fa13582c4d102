package finding

// The names and the contents of the files that findings are in.

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
)

// Files forgets its texts when they take this much.
const mostCached = 32 << 20

// Files names and reads source files, for one goroutine.
type Files struct {
	Root  string    // gimbal's directory, with links resolved
	Since time.Time // a file that has changed since may not be what was compiled

	names  map[[2]string]string
	links  []link // in Root; nil until they are needed
	texts  map[string]*file
	cached int
}

type link struct{ name, target string }

type file struct {
	text     *source.Text // nil if it cannot be read
	changed  time.Time
	sum      uint64    // 0 until it is needed
	comments *comments // nil until they are needed
}

// Name returns the one name of a file, however a compiler spells it. It is relative to Root
// if the file lies there or is reached from there through a link, and else absolute.
func (fs *Files) Name(dir, name string) string {
	if name == "" || strings.HasPrefix(name, "<") { // <stdin>, <built-in>
		return name
	}
	known, found := fs.names[[2]string{dir, name}]
	if !found {
		if fs.names == nil {
			fs.names = map[[2]string]string{}
		}
		known = fs.find(dir, name)
		fs.names[[2]string{dir, name}] = known
	}
	return known
}

func (fs *Files) find(dir, name string) string {
	if !filepath.IsAbs(name) {
		name = dir + "/" + name // not cleaned, since ".." may follow a link
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		target = filepath.Join(facts.Resolve(filepath.Dir(name)), filepath.Base(name))
	}
	if relative, under := within(fs.Root, target); under {
		return relative
	}
	for _, link := range fs.rootLinks() {
		if relative, under := within(link.target, target); under {
			return filepath.Join(link.name, relative)
		}
	}
	// A deeper link shows only in the path as it is spelled.
	name = filepath.Clean(name)
	for above := filepath.Dir(name); above != filepath.Dir(above); above = filepath.Dir(above) {
		if relative, _ := within(above, name); facts.Resolve(above) == fs.Root && facts.Resolve(name) == target {
			return relative
		}
	}
	return target
}

func within(dir, path string) (relative string, under bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// rootLinks leaves out a link to a directory above Root, through which any file could be reached.
func (fs *Files) rootLinks() []link {
	if fs.links == nil {
		fs.links = []link{}
		entries, _ := os.ReadDir(fs.Root)
		for _, entry := range entries {
			if entry.Type() != os.ModeSymlink {
				continue
			}
			target := facts.Resolve(fs.Path(entry.Name()))
			if _, above := within(target, fs.Root); !above {
				fs.links = append(fs.links, link{entry.Name(), target})
			}
		}
	}
	return fs.links
}

// Path returns the absolute path for a result of Name.
func (fs *Files) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(fs.Root, name)
}

// Text returns the contents for a result of Name, or nil.
func (fs *Files) Text(name string) *source.Text { return fs.open(name).text }

func (fs *Files) open(name string) *file {
	if f := fs.texts[name]; f != nil {
		return f
	}
	if fs.texts == nil || fs.cached > mostCached {
		fs.texts, fs.cached = map[string]*file{}, 0
	}
	f := &file{}
	if f.text, _ = source.Read(fs.Path(name)); f.text != nil {
		fs.cached += len(f.text.Data)
		// This time is set by a rename too. It is taken last, so that it covers a change during the read.
		var status unix.Stat_t
		if f.changed = time.Now(); unix.Stat(fs.Path(name), &status) == nil {
			f.changed = time.Unix(status.Ctim.Unix())
		}
	}
	fs.texts[name] = f
	return f
}
