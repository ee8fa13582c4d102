// Package narrow decides which functions may be rewritten, for --only and --bisect.
package narrow

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/wildcard"
)

// A Rule selects functions. Its zero value includes all of them.
type Rule struct {
	Only   []string // NAME or NAME@FILE, as globs; a function must match one
	Bisect *int     // the highest number to include
}

// A Function holds the properties that a rule tests.
type Function struct {
	Name, Symbol string
	Source       string // its unit's
	// Number counts from 1 within the unit, in an order that GCC fixes before any
	// pass runs. So it depends neither on timing nor on the other units.
	Number int
}

// AddOnly parses one value of --only.
func (r *Rule) AddOnly(glob string) error {
	name, file, hasFile := strings.Cut(glob, "@")
	if name == "" || hasFile && file == "" {
		return errors.New("it must be NAME or NAME@FILE, where * stands for any text")
	}
	for _, part := range []string{name, file} {
		if err := wildcard.Check(part); err != nil {
			return err
		}
	}
	r.Only = append(r.Only, glob)
	return nil
}

// SetBisect parses the value of --bisect.
func (r *Rule) SetBisect(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return errors.New("it must be a whole number, from 0")
	}
	r.Bisect = &n
	return nil
}

// Active reports whether the rule can leave anything out.
func (r Rule) Active() bool { return r.Only != nil || r.Bisect != nil }

// Includes reports whether passes may rewrite the function.
func (r Rule) Includes(f Function) bool {
	if r.Bisect != nil && f.Number > *r.Bisect {
		return false
	}
	return r.Only == nil || slices.ContainsFunc(r.Only, f.Matches)
}

// Key differs between rules that may include different functions.
func (r Rule) Key() string {
	if r.Bisect == nil {
		return fmt.Sprintf("%q", r.Only)
	}
	return fmt.Sprintf("%q %d", r.Only, *r.Bisect)
}

// Matches reports whether one --only names the function.
func (f Function) Matches(glob string) bool {
	name, file, hasFile := strings.Cut(glob, "@")
	if hasFile && !wildcard.Match(file, f.Source) && !wildcard.Match("*/"+file, f.Source) {
		return false
	}
	return wildcard.Match(name, f.Name) || wildcard.Match(name, f.Symbol)
}
