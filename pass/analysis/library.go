package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An Arg names an argument of a call, or its result. A rules file writes it as 2, 3+, *1 or result.
type Arg struct {
	N        int  // from 1; 0 is the result
	Rest     bool // and all after it
	Indirect bool // the pointer that it points to, as for getline
}

// A Condition says by its result whether a call has succeeded.
type Condition string

// The conditions.
const (
	Always  Condition = ""
	Zero    Condition = "zero"
	NonZero Condition = "nonzero"
)

// A Model says what a function does. A rules file writes each field in lower case.
type Model struct {
	Reads, Writes []Arg // buffers
	Scans         []Arg // buffers that are read up to some end, such as a NUL, which may come before Size
	Size          []Arg // their product is the size of the buffers in bytes
	Disjoint      bool  // the buffers must not overlap

	Copies, To []Arg // the data of Copies replaces that of To
	Format     []Arg // a format as for printf; to copy or scan it is to do so with the strings that it prints
	Returns    []Arg // the result is null, or points into this

	Allocates, Frees []Arg
	Locks, Unlocks   []Arg

	Source []Arg // is given input
	Sink   []Arg // must not be input, since it is run as a command
	Cleans []Arg // is safe afterwards, whatever it was made of

	If Condition // on any other result, the call has done nothing

	// Standard says that this is the C library's function. If the build defines
	// one of that name outside the system's headers, its body counts instead.
	Standard bool
}

// A Library has the models of functions by their names in the source, with C++ scopes.
// The name SCOPE::* stands for the rest of a scope. Add to it as to any map.
type Library map[string]Model

// NewLibrary returns the models of the C library, POSIX, C++'s new, delete and
// strings, and Linux's allocators and locks. Later releases may know more.
func NewLibrary() Library {
	l, kernel := Library{}, Library{}
	if err := l.Parse(standardRules); err != nil {
		panic(err)
	}
	for name, m := range l {
		m.Standard = true
		l[name] = m
	}
	if err := kernel.Parse(kernelRules); err != nil {
		panic(err)
	}
	maps.Copy(l, kernel)
	return l
}

// ParseRules returns [NewLibrary] with the models of a rules file added. It suits [pass.Parse].
func ParseRules(text string) (Library, error) {
	l := NewLibrary()
	return l, l.Parse(text)
}

// Parse adds the models of a rules file, in the place of any for the same names. Each line has names,
// a colon and effects; a name's lines add up. docs/analysis.md has the rest.
//
//	pool_put, pool_drop: frees=2  # a comment
func (l Library) Parse(text string) error {
	parsed := Library{}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	for n, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		colon := strings.LastIndexByte(line, ':')
		if colon < 0 || strings.HasSuffix(line[:colon], ":") {
			return fmt.Errorf("line %d: want NAME: EFFECT..., as in \"run: sink=1\"", n+1)
		}
		for name := range strings.SplitSeq(line[:colon], ",") {
			name = strings.TrimSpace(name)
			if name == "" || strings.ContainsAny(strings.TrimSuffix(name, "::*"), " \t=(*?") && !strings.Contains(name, "operator") {
				return fmt.Errorf("line %d: %q is not the name of a function", n+1, name)
			}
			m := parsed[name]
			if err := m.parse(line[colon+1:], 0); err != nil {
				return fmt.Errorf("line %d: %w", n+1, err)
			}
			parsed[name] = m
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parsed)) {
		if m := parsed[name]; len(m.Copies) > 0 && len(m.To) == 0 {
			return fmt.Errorf("%s copies, but does not say where: add to=ARGUMENT", name)
		}
	}
	maps.Copy(l, parsed)
	return nil
}

// Find returns the model for a function's name. It sees through the prefixes of GCC's
// builtins and of glibc's variants, as in __builtin_memcpy and __isoc99_scanf.
func (l Library) Find(name string) (Model, bool) {
	m, found := l[l.entry(name)]
	return m, found
}

// entry returns the name that a function's model is kept under, if it has one.
func (l Library) entry(name string) string {
	for _, each := range []string{name, plainName(name)} {
		if _, found := l[each]; found {
			return each
		}
	}
	if scope := strings.LastIndex(name, "::"); scope >= 0 {
		return plainName(name[:scope]) + "::*"
	}
	return name
}

// unused returns the names that a user has added and that none of the functions has or calls.
func (l Library) unused(funcs []*function) []string {
	left := maps.Clone(l)
	for name := range NewLibrary() {
		delete(left, name)
	}
	for _, f := range funcs {
		if len(left) == 0 {
			break
		}
		delete(left, l.entry(f.Name))
		for _, d := range f.Fact.Globals {
			delete(left, l.entry(d.Name))
		}
	}
	return slices.Sorted(maps.Keys(left))
}

func plainName(name string) string {
	for _, prefix := range []string{"__builtin_", "__isoc99_", "__isoc23_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return strings.Replace(name, "std::__cxx11::", "std::", 1)
}

func (m *Model) lists() map[string]*[]Arg {
	return map[string]*[]Arg{
		"reads": &m.Reads, "writes": &m.Writes, "scans": &m.Scans, "size": &m.Size, "copies": &m.Copies, "to": &m.To,
		"format": &m.Format, "returns": &m.Returns, "allocates": &m.Allocates, "frees": &m.Frees, "locks": &m.Locks,
		"unlocks": &m.Unlocks, "source": &m.Source, "sink": &m.Sink, "cleans": &m.Cleans,
	}
}

// isEffect reports whether an annotation is meant for this package, and not for another pass.
func isEffect(annotation string) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(annotation), " ")
	word, _, _ = strings.Cut(word, "=")
	return new(Model).lists()[word] != nil
}

// parse adds effects. One without arguments is about the parameter param, if that is not 0.
func (m *Model) parse(effects string, param int) error {
	lists := m.lists()
	for _, effect := range strings.Fields(effects) {
		word, args, hasArgs := strings.Cut(effect, "=")
		switch {
		case effect == "disjoint":
			m.Disjoint = true
			continue
		case word == "if":
			if m.If = Condition(args); m.If != Zero && m.If != NonZero {
				return fmt.Errorf("want if=zero or if=nonzero, not %q", effect)
			}
			continue
		case lists[word] == nil:
			return fmt.Errorf("unknown effect %q; there are %s, disjoint and if", word, strings.Join(slices.Sorted(maps.Keys(lists)), ", "))
		case hasArgs:
		case param > 0:
			args = strconv.Itoa(param)
		case word == "source" || word == "cleans" || word == "allocates":
			args = "result"
		case word == "sink":
			args = "1+"
		default:
			return fmt.Errorf("%s needs an argument's number, as in %[1]s=1", word)
		}
		for text := range strings.SplitSeq(args, ",") {
			arg, err := parseArg(text)
			if err != nil {
				return fmt.Errorf("%s: %w", effect, err)
			}
			*lists[word] = append(slices.Clip(*lists[word]), arg)
		}
	}
	return nil
}

func parseArg(text string) (a Arg, err error) {
	number, indirect := strings.CutPrefix(text, "*")
	if a.Indirect = indirect; number == "result" {
		return a, nil
	}
	number, a.Rest = strings.CutSuffix(number, "+")
	if a.N, err = strconv.Atoi(number); err != nil || a.N < 1 {
		return a, fmt.Errorf("%q is not an argument: want a number from 1, as in 2, 2+ or *2, or the word result", text)
	}
	return a, nil
}
