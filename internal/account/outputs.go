package account

// What this run has made, and how a file is recognized as one of those.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

type outputs struct {
	all     []*output
	byInode map[inode][]*output
	bySum   map[uint64][]*entry
	// orphans are the compiles whose objects have not been seen, by the base names of their sources.
	// They are those of a program or of assembly, and those that the build moved too quickly.
	// The last kind are under the empty name too.
	orphans map[string][]*Compile
}

// An output is a file as it was when its compile or link had just ended.
type output struct {
	file    *record.File
	entry   *entry
	compile *Compile // nil for a link
}

type inode struct {
	number uint64
	born   int64
}

func (o *outputs) add(file *record.File, e *entry, c *Compile) {
	made, key := &output{file, e, c}, inode{file.Inode, file.Born}
	o.all, o.byInode[key], o.bySum[file.Sum] = append(o.all, made), append(o.byInode[key], made), append(o.bySum[file.Sum], e)
	if c != nil && c.stage == record.Kind_ASSEMBLY && file == c.made {
		o.addOrphan(c)
	}
}

func (o *outputs) addOrphan(c *Compile) {
	if name := filepath.Base(c.source); !c.failed && !c.partition && c.stage != record.Kind_OTHER {
		o.orphans[name] = append(o.orphans[name], c)
		if c.stage == record.Kind_OBJECT {
			o.orphans[""] = append(o.orphans[""], c)
		}
	}
}

// asOutput recognizes a file that this run has made. It may have been
// moved since, or rewritten in place as the kernel's objtool does.
func (s *settlement) asOutput(file *record.File) *output {
	if file.Name.Member != "" {
		return nil
	}
	// ccache writes into the file that is there, where an assembler or a linker makes a new one.
	_, hit := s.hits[file.Name.Path]
	for _, made := range slices.Backward(s.outputs.byInode[inode{file.Inode, file.Born}]) {
		if object.Same(made.file, file) && made.file.Sum == file.Sum {
			return made
		}
		if !hit && file.Born != 0 && made.rewrittenAs(file) {
			if made.file.Sum != file.Sum {
				s.outputs.bySum[file.Sum] = append(s.outputs.bySum[file.Sum], made.entry)
			}
			return made
		}
	}
	return nil
}

func (made *output) rewrittenAs(file *record.File) bool {
	was, is := made.file.Shape, object.ShapeOf(file)
	switch {
	case is == nil:
		return made.file.Sum == file.Sum
	case made.compile == nil:
		return is.CodeSize == was.CodeSize && (is.CodeSum == was.CodeSum || is.Kind == was.Kind && is.ImportsSum == was.ImportsSum)
	case made.compile.stage == record.Kind_ASSEMBLY: // any compiler writes that in place
		return false
	}
	name := filepath.Base(made.compile.source)
	// objcopy can strip the name, or put a prefix before it. If the first look did not
	// find it, that came after the rewrite, or in its middle.
	named := is.Source == "" || strings.HasSuffix(is.Source, name)
	patched := is.CodeSize == was.CodeSize && is.ImportsSum == was.ImportsSum
	return named && (was.Source != name || is.BytesSum == was.BytesSum || patched)
}

// A file's time may lag behind the clock by a tick of the kernel's.
const tick = int64(10 * time.Millisecond)

// asOrphan finds the compile of an object by the name in it, and by when it was written.
func (s *settlement) asOrphan(seen *sighting) *entry {
	file := seen.file
	if len(s.outputs.orphans) == 0 || file.Changed < s.began || object.ShapeOf(file).GetKind() != record.Kind_OBJECT || file.Shape.Clang {
		return nil
	}
	var found *Compile
	candidates := s.outputs.orphans[file.Shape.Source]
	if file.Shape.Source == "" { // it has been stripped, so it must at least lie beside the output
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *Compile) bool {
			return filepath.Dir(c.output) != filepath.Dir(file.Name.Path) || file.Name.Member != "" || !c.sourceRemains(&s.now)
		})
	}
	for _, c := range candidates {
		if s.mayHaveMade(c, seen) && (found == nil || nearness(c.output, seen) >= nearness(found.output, seen)) {
			found = c
		}
	}
	if found == nil {
		return nil
	}
	if found.id == 0 {
		found.store(file.Sum, nil)
	}
	e := s.entryOf(found)
	s.outputs.add(file, e, nil)
	return e
}

func (s *settlement) mayHaveMade(c *Compile, seen *sighting) bool {
	file := seen.file
	written := file.Modified
	if file.Born != 0 && file.Name.Member == "" {
		written = file.Born // a rewrite may have followed
	}
	switch {
	case file.Modified < c.began-tick || c.output == os.DevNull && c.stage != record.Kind_PROGRAM:
		return false
	case c.stage == record.Kind_PROGRAM: // its object is temporary, unless -save-temps is given
		return c.id == 0 && seen.link != nil && seen.link.trace.Output.Name.Path == c.output && seen.link.trace.Time <= c.ended
	case s.hasRival(s.sourcePath(c.directory, c.source), file) && filepath.Dir(c.output) != filepath.Dir(file.Name.Path):
		return false
	case c.labels != nil: // its assembly was assembled at some later time
		for function := range object.SymbolsOf(file).Functions {
			if !c.labels[function.Name] {
				return false
			}
		}
		return true
	}
	// An archive does not say when its members were written.
	return c.id == 0 && (written <= c.ended || file.Name.Member != "" && c.sourceRemains(&s.now))
}

// nearness is the length of the directory that a path has in common with a file.
func nearness(path string, seen *sighting) int {
	return len(commonDirectory(path, seen.file.Name.Path))
}

// commonDirectory is empty for the root.
func commonDirectory(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:max(strings.LastIndexByte(a[:n], '/'), 0)]
}
