package account

// The files that compilers read. A comment can move a finding and leave the object
// as it was, so a record holds only while these stay the same.

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/link"
)

// An inputCache reads each version of a file once in a build, and lets all units share the result.
type inputCache struct {
	mu       sync.Mutex
	known    map[inputName]version
	replaced []version
}

type inputName struct {
	directory, path string
	untracked       bool
}

type version struct {
	file  *record.File
	input *record.Input
}

// versions returns the inputs of a compile that began at the time given.
func (c *inputCache) versions(directory string, finish *link.Finish, began int64) []*record.Input {
	inputs := make([]*record.Input, 0, len(finish.Inputs)+len(finish.UntrackedInputs))
	for i, paths := range [][][]byte{finish.Inputs, finish.UntrackedInputs} {
		for _, path := range paths {
			name := inputName{directory, string(path), i == 1}
			if filepath.IsAbs(name.path) {
				name.directory = ""
			}
			inputs = append(inputs, c.version(name, began))
		}
	}
	return inputs
}

func (c *inputCache) version(name inputName, began int64) *record.Input {
	c.mu.Lock()
	v, known := c.known[name]
	c.mu.Unlock()
	// Most inputs are untracked, and a checksum that is out of date only makes a record match less.
	if !known || !name.untracked && !object.Present(v.file) {
		v.input = &record.Input{Path: name.path, Untracked: name.untracked}
		var err error
		if v.file, err = object.Read(object.From(name.directory, name.path)); err != nil {
			v.input.Transient = true
			return v.input
		}
		v.input.Sum = v.file.Sum
		c.mu.Lock()
		if c.known == nil {
			c.known = map[inputName]version{}
		}
		if before, known := c.known[name]; known {
			c.replaced = append(c.replaced, before)
		}
		c.known[name] = v
		c.mu.Unlock()
	}
	if began < v.file.Modified && v.file.Modified <= time.Now().UnixNano() {
		return &record.Input{Path: name.path, Untracked: name.untracked} // the compiler may have read another version
	}
	return v.input
}

// checksums are those of files after the build. It is safe for concurrent use.
type checksums struct{ known sync.Map }

type checksum struct {
	sum uint64
	err error
}

func (c *checksums) of(path string) (uint64, error) {
	known, found := c.known.Load(path)
	if !found {
		file, err := object.Read(path)
		known = checksum{file.GetSum(), err}
		c.known.Store(path, known)
	}
	return known.(checksum).sum, known.(checksum).err
}

// A change is the first input of a unit that is no longer as the compiler read it.
type change struct {
	tracked, any string // paths; empty if there is none
	sourceGone   bool
}

func (c *checksums) compare(directory string, inputs []*record.Input) (found change) {
	for i, input := range inputs {
		if input.Transient {
			continue
		}
		path := object.From(directory, input.Path)
		sum, err := c.of(path)
		if err == nil && sum == input.Sum {
			continue
		}
		// Tracked inputs come first.
		found.any, found.sourceGone = filepath.Clean(path), i == 0 && errors.Is(err, fs.ErrNotExist)
		if !input.Untracked {
			found.tracked = found.any
		}
		break
	}
	return found
}

// markTransient marks and returns the inputs that the build has removed, as make does with a source
// that it has generated. So it does with sources in whose place the build has compiled others.
func (c *inputCache) markTransient(sources map[*record.Input]bool) map[*record.Input]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	gone, paths := map[*record.Input]bool{}, map[string]bool{}
	for _, v := range c.known {
		if _, err := object.Stat(v.file.Name.Path); err != nil {
			v.input.Transient, gone[v.input], paths[v.file.Name.Path] = true, true, true
		}
	}
	for _, v := range c.replaced {
		if paths[v.file.Name.Path] || sources[v.input] {
			v.input.Transient, gone[v.input] = true, true
		}
	}
	return gone
}
