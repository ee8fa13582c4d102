package account

// Files that have no record, but were made from objects that have.

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// known lists the entries that have been found in a file, in an order that does not depend on the run.
func (s *settlement) known() []*entry {
	all := slices.DeleteFunc(slices.Collect(maps.Values(s.entries)), func(e *entry) bool { return e == nil || e.file == nil })
	slices.SortFunc(all, byOutput)
	return all
}

// identifyByCode returns the step that knows a stripped or annotated copy, as objcopy makes.
func (s *settlement) identifyByCode() func(*sighting) {
	byCode := sync.OnceValue(func() map[uint64][]*output {
		originals := map[uint64][]*output{}
		for _, made := range s.outputs.all {
			originals[made.file.Shape.GetCodeSum()] = append(originals[made.file.Shape.GetCodeSum()], made)
		}
		for _, e := range s.known() {
			if shape := object.ShapeOf(e.file); shape != nil {
				originals[shape.CodeSum] = append(originals[shape.CodeSum], &output{file: e.file, entry: e})
			}
		}
		return originals
	})
	return func(seen *sighting) {
		shape := object.ShapeOf(seen.file)
		kind := shape.GetKind()
		isProgram := kind == record.Kind_PROGRAM || kind == record.Kind_SHARED
		// An archive is new whenever one member is, so a member's own age is not known.
		isFresh := seen.file.Changed >= s.began && s.mayBeCopy(seen.file)
		if kind == record.Kind_OTHER || kind == record.Kind_ASSEMBLY || shape.Clang || !isProgram && !isFresh {
			return
		}
		var candidates []*entry
		for _, original := range byCode()[shape.CodeSum] {
			if shape.Source != "" && shape.Source != original.file.Shape.Source || seen.file.Modified < original.file.Modified-tick && !isProgram {
				continue
			}
			if sources := object.SymbolsOf(seen.file).Sources; isProgram && len(sources) > 0 && object.Present(original.file) &&
				!slices.Equal(sources, object.SymbolsOf(original.file).Sources) {
				continue
			}
			candidates = append(candidates, original.entry)
		}
		s.chooseOriginal(seen, candidates)
	}
}

// identifyBySymbols returns the step that knows the output of a link outside gimbal,
// if each source that it names is that of exactly one known object, and those have all its functions and imports.
func (s *settlement) identifyBySymbols() func(*sighting) {
	byName := sync.OnceValue(func() map[string][]*entry {
		units := map[string][]*entry{}
		for _, e := range s.known() {
			if unit := e.record.GetUnit(); unit != nil {
				units[filepath.Base(unit.Source)] = append(units[filepath.Base(unit.Source)], e)
			}
		}
		return units
	})
	return func(seen *sighting) {
		kind := object.ShapeOf(seen.file).GetKind()
		if kind != record.Kind_COMBINED && kind != record.Kind_PROGRAM && kind != record.Kind_SHARED {
			return
		}
		whole, link := object.SymbolsOf(seen.file), &record.Link{Kind: kind}
		times := map[string]int{}
		for _, source := range whole.Sources {
			times[source]++
		}
		unexplained := object.Symbols{Functions: maps.Clone(whole.Functions), Imports: maps.Clone(whole.Imports)}
		for _, source := range slices.Sorted(maps.Keys(times)) {
			for _, part := range byName()[source] {
				if symbols := object.SymbolsOf(part.file); part.file.Modified <= seen.file.Modified && mayBePart(symbols, whole) {
					times[source]--
					link.Parts = append(link.Parts, &record.Part{Id: part.id, Name: part.file.Name})
					maps.DeleteFunc(unexplained.Imports, func(name string, _ bool) bool { return symbols.Imports[name] })
					for function := range symbols.Functions {
						delete(unexplained.Functions, function)
					}
				}
			}
			if times[source] != 0 {
				return
			}
		}
		if len(link.Parts) == 0 || !isToolchains(unexplained) {
			return
		}
		r := &record.Record{Output: seen.file.Name.Path, Sum: seen.file.Sum, Of: &record.Record_Link{Link: link}}
		id := xxhash.Sum64String(fmt.Sprint(seen.file.Entry(0), seen.file.Offset))
		s.put(id, r, nil)
		seen.entry = &entry{id: id, record: r}
		s.entries[id] = seen.entry
	}
}

// mayBePart allows for functions that the linker has dropped.
func mayBePart(part, whole object.Symbols) bool {
	for function := range part.Functions {
		if whole.Functions[function] {
			return true
		}
	}
	return len(part.Functions) == 0
}

// isToolchains reports whether all the names are reserved, as those of start-up code are. C++ mangles to _Z.
func isToolchains(symbols object.Symbols) bool {
	names := slices.Collect(maps.Keys(symbols.Imports))
	for function := range symbols.Functions {
		names = append(names, function.Name)
	}
	return !slices.ContainsFunc(names, func(name string) bool { return name != "" && (name[0] != '_' || strings.HasPrefix(name, "_Z")) })
}
