package pass

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A Program is the output of one link: an executable or a shared library.
type Program struct {
	path      string
	shared    bool
	origins   []*Origin
	libraries []*Program
}

// Path returns the program's file, named as [Origin.Locate] would.
func (p *Program) Path() string { return p.path }

// IsShared reports whether the program is a shared library.
func (p *Program) IsShared() bool { return p.shared }

// Origins returns those of the program's units that emitted facts, in the order of
// [Facts]. A member of an archive is among them only if the linker took it.
func (p *Program) Origins() []*Origin { return slices.Clone(p.origins) }

// Libraries returns the build's own shared libraries that were on the program's
// link. Those have theirs in turn, and may lead back to the program.
func (p *Program) Libraries() []*Program { return slices.Clone(p.libraries) }

// Programs returns the programs whose links gimbal has seen, ordered by path. An
// [Origin] may be in several of them, or in none.
func (b *Build) Programs() []*Program { return slices.Clone(b.programs) }

func (b *Build) readPrograms() {
	here := Origin{dir: string(b.request.Directory), root: string(b.request.Directory)}
	for _, p := range b.request.Programs {
		b.programs = append(b.programs, &Program{path: here.Locate(ir.Pos{File: string(p.GetPath())}).File, shared: p.GetShared()})
	}
	for i, p := range b.programs {
		p.origins = pick(b.origins, b.request.Programs[i].GetUnits())
		p.libraries = pick(b.programs, b.request.Programs[i].GetLibraries())
	}
}

// pick returns the items with the given indexes, in order and once each. It ignores those out of range.
func pick[T any](items []T, indexes []uint32) (picked []T) {
	for _, i := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
		if uint64(i) < uint64(len(items)) {
			picked = append(picked, items[i])
		}
	}
	return picked
}
