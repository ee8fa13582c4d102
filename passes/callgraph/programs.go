package callgraph

// This file works out which units can meet in one process.

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/pass"
)

// An image is a program with all the shared libraries that it loads. It has the
// program's number. A library that another program loads has none of its own.
type image = int

// unlinked is the image of the units that are in no program.
const unlinked image = -1

// A scope is what the units have in common that are in just the same programs.
type scope struct {
	programs []int
	images   []image       // ascending
	distance map[image]int // 0 in the image's program, 1 in a library on its link, and so on
}

type layout struct {
	programs   []*pass.Program
	programsOf map[*pass.Origin][]int
	distances  []map[image]int // by program
	scopes     map[string]*scope
	overlaps   map[[2]*scope]overlap
}

func newLayout(programs []*pass.Program) *layout {
	l := &layout{programs: programs, programsOf: map[*pass.Origin][]int{}, scopes: map[string]*scope{}, overlaps: map[[2]*scope]overlap{}}
	numbers, loaded := map[*pass.Program]int{}, map[*pass.Program]bool{}
	for n, p := range programs {
		numbers[p] = n
		l.distances = append(l.distances, map[image]int{})
		for _, origin := range p.Origins() {
			l.programsOf[origin] = append(l.programsOf[origin], n)
		}
		for _, library := range p.Libraries() {
			loaded[library] = true
		}
	}
	for n, p := range programs {
		if !loaded[p] || !p.IsShared() {
			l.load(n, numbers)
		}
	}
	for n := range programs {
		if len(l.distances[n]) == 0 { // libraries that only load each other
			l.load(n, numbers)
		}
	}
	return l
}

func (l *layout) load(top image, numbers map[*pass.Program]int) {
	l.distances[top][top] = 0
	for queue := []int{top}; len(queue) > 0; queue = queue[1:] {
		for _, library := range l.programs[queue[0]].Libraries() {
			n := numbers[library]
			if _, known := l.distances[n][top]; !known {
				l.distances[n][top], queue = l.distances[queue[0]][top]+1, append(queue, n)
			}
		}
	}
}

func (l *layout) scopeOf(origin *pass.Origin) *scope {
	programs := l.programsOf[origin]
	key := keyOf(programs)
	if l.scopes[key] != nil {
		return l.scopes[key]
	}
	s := &scope{programs: programs, distance: map[image]int{}}
	for _, n := range programs {
		for in, distance := range l.distances[n] {
			if nearest, known := s.distance[in]; !known || distance < nearest {
				s.distance[in] = distance
			}
		}
	}
	if len(programs) == 0 {
		s.distance[unlinked] = 0
	}
	s.images, l.scopes[key] = slices.Sorted(maps.Keys(s.distance)), s
	return s
}

// isOpen reports whether an image is only part of a process, as a plugin is.
func (l *layout) isOpen(in image) bool { return in == unlinked || l.programs[in].IsShared() }

type overlap struct {
	linked bool // some program has both
	always bool // each image that has the first has the second
}

func (l *layout) overlap(a, b *scope) overlap {
	o, known := l.overlaps[[2]*scope{a, b}]
	if !known {
		o.linked = slices.ContainsFunc(a.programs, func(n int) bool { return has(b.programs, n) })
		o.always = !slices.ContainsFunc(a.images, func(in image) bool { return !has(b.images, in) })
		l.overlaps[[2]*scope{a, b}] = o
	}
	return o
}

// paths names programs or images.
func (l *layout) paths(numbers []int) (paths []string) {
	for _, n := range numbers {
		if n != unlinked {
			paths = append(paths, l.programs[n].Path())
		}
	}
	return paths
}

func has(ascending []int, n int) bool {
	_, found := slices.BinarySearch(ascending, n)
	return found
}

// asSet sorts numbers in place, and drops the repeats.
func asSet(numbers []int) []int {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
