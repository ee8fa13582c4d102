// Package filter decides which functions a pass gets, for its in= and not-in=.
package filter

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The options that every pass takes, unless it has its own of that name.
const (
	In    = "in"
	NotIn = "not-in"
)

// A Filter is one pass's two lists of globs. A nil Filter takes everything.
type Filter struct {
	in, notIn []glob
	given     string // the options, for messages
	arguments [3]string
}

// A glob is split where its wildcards start, so that those in the name of the
// directory that it is relative to mean nothing.
type glob struct {
	base    Path
	pattern string // for what lies under base; empty for base itself, and all under it
}

// New reads the values of in= and not-in=, whose relative globs start at dir. It
// returns nil if both are empty.
func New(in, notIn, dir string) (_ *Filter, err error) {
	if in == "" && notIn == "" {
		return nil, nil
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	f := &Filter{arguments: [3]string{in, notIn, dir}}
	if f.in, err = f.parse(In, in, dir); err != nil {
		return nil, err
	}
	if f.notIn, err = f.parse(NotIn, notIn, dir); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Filter) parse(option, list, dir string) (globs []glob, _ error) {
	if list == "" {
		return nil, nil
	}
	f.given = strings.TrimPrefix(f.given+","+option+"="+list, ",")
	for text := range strings.SplitSeq(list, "+") {
		if text == "" {
			return nil, fmt.Errorf("option %s: %q has an empty item; write a list as a+b, and ? for a + in a name", option, list)
		}
		g, err := parseGlob(text, dir)
		if err != nil {
			return nil, fmt.Errorf("option %s: %w", option, err)
		}
		globs = append(globs, g)
	}
	return globs, nil
}

func parseGlob(text, dir string) (glob, error) {
	if !doublestar.ValidatePattern(text) {
		return glob{}, fmt.Errorf("%q is not a valid glob; a backslash makes [ or { plain text", text)
	}
	// With the slash, all of a glob without wildcards goes to the base.
	base, pattern := doublestar.SplitPattern(text + "/")
	pattern = strings.TrimRight(pattern, "/")
	if pattern != "" && slices.ContainsFunc(strings.Split(pattern, "/"), func(part string) bool { return part == "" || part == "." || part == ".." }) {
		return glob{}, fmt.Errorf("%q can match nothing, since it has //, . or .. after a wildcard", text)
	}
	if pattern != "" && strings.HasSuffix(text, "/") {
		pattern += "/**"
	}
	return glob{Locate(dir, base), pattern}, nil
}

// Globs is a list that grows one glob at a time. Its zero value matches nothing.
type Globs struct{ all []glob }

// Add adds a glob, which starts at dir if it is relative.
func (g *Globs) Add(text, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if text == "" {
		return errors.New("a glob cannot be empty")
	}
	parsed, err := parseGlob(text, dir)
	g.all = append(g.all, parsed)
	return err
}

// Match reports whether one of them matches an absolute path.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g.all, func(each glob) bool { return each.matches(Path{path}) })
}

func (g glob) matches(path Path) bool {
	for _, base := range g.base {
		for _, name := range path {
			rest, under := strings.CutPrefix(name, strings.TrimSuffix(base, "/")+"/")
			if g.pattern == "" && (under || name == base) || under && doublestar.MatchUnvalidated(g.pattern, rest) {
				return true
			}
		}
	}
	return false
}

// Takes reports whether the pass gets what belongs to these files: one of them must
// match in=, and none may match not-in=.
func (f *Filter) Takes(files ...Path) bool {
	matches := func(g glob) bool { return slices.ContainsFunc(files, g.matches) }
	return f == nil || (f.in == nil || slices.ContainsFunc(f.in, matches)) && !slices.ContainsFunc(f.notIn, matches)
}

// Arguments returns what New needs to make the same filter in any directory.
func (f *Filter) Arguments() (in, notIn, dir string) {
	return f.arguments[0], f.arguments[1], f.arguments[2]
}

// HasIn reports whether in= is given.
func (f *Filter) HasIn() bool { return f != nil && f.in != nil }

// Key differs between filters that may take different files.
func (f *Filter) Key() string { return fmt.Sprintf("%q %q", f.in, f.notIn) }

// Warnings names a filter that has kept all functions from its pass, or none, which
// is probably a typo. The numbers are the pass's sums over a whole build.
func (f *Filter) Warnings(pass string, taken, excluded int) []string {
	switch {
	case f == nil:
	case taken == 0 && excluded > 0:
		return []string{fmt.Sprintf("%s ran on no function: %s leaves out all %d", pass, f.given, excluded)}
	case taken > 0 && excluded == 0 && f.notIn != nil:
		return []string{fmt.Sprintf("%s ran on every function: %s leaves out none", pass, f.given)}
	}
	return nil
}
