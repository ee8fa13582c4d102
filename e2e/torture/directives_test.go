package torture

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// Only the directives that give flags matter. Where one would skip a test, plain GCC decides.
var (
	optionsDirective = regexp.MustCompile(`\{ dg-(?:additional-)?options +(?:\{ )?"([^"]*)"(?: +\{ target (.*) \})?(?: \})? +\}`)
	optionsName      = regexp.MustCompile(`\{\s*dg-(?:additional-)?options`)
)

// directedFlags returns the flags that a source asks for on x86 Linux.
func directedFlags(source string, ia32 bool) ([]string, error) {
	directives := optionsDirective.FindAllStringSubmatch(source, -1)
	if len(directives) != len(optionsName.FindAllString(source, -1)) {
		return nil, errors.New("a directive for options has an unknown form")
	}
	var flags []string
	for _, m := range directives {
		s := selector{words: strings.Fields(m[2]), ia32: ia32}
		if m[2] == "" || s.list() {
			flags = append(flags, strings.Fields(m[1])...)
		}
		if s.err != nil {
			return nil, s.err
		}
	}
	return flags, nil
}

// A selector evaluates DejaGnu's conditions on the target.
type selector struct {
	words []string // yet to be read
	ia32  bool
	err   error
}

func (s *selector) accept(word string) bool {
	found := len(s.words) > 0 && s.words[0] == word
	if found {
		s.words = s.words[1:]
	}
	return found
}

// list reads up to a closing brace. Operands without an operator are alternatives.
func (s *selector) list() bool {
	holds := false
	for len(s.words) > 0 && !s.accept("}") {
		if s.accept("&&") {
			holds = s.operand() && holds
		} else {
			s.accept("||")
			holds = s.operand() || holds
		}
	}
	return holds
}

func (s *selector) operand() bool {
	switch {
	case s.accept("!"):
		return !s.operand()
	case s.accept("{"):
		return s.list()
	case s.accept("ia32"):
		return s.ia32
	case s.accept("fpic"), s.accept("signal"):
		return true
	case s.accept("newlib_nano_io"):
		return false
	case len(s.words) > 0 && strings.Contains(s.words[0], "-"):
		matches, _ := path.Match(s.words[0], "x86_64-pc-linux-gnu")
		s.words = s.words[1:]
		return matches
	}
	s.err, s.words = fmt.Errorf("unknown target %q", s.words), nil
	return false
}

func TestDirectedFlags(t *testing.T) {
	const source = `/* { dg-options { "-a" } } */
/* { dg-additional-options "-b -c"  { target { i?86-*-* x86_64-*-* } } } */
/* { dg-options "-d" { target { { i?86-*-* x86_64-*-* } && ia32 } } } */
/* { dg-options "-e" { target hppa*-*-hpux* } } */
/* { dg-options "-f" { target { ! signal } } } */
// { dg-options "-g" { target fpic } }`
	for ia32, want := range map[bool]string{false: "-a -b -c -g", true: "-a -b -c -d -g"} {
		flags, err := directedFlags(source, ia32)
		testenv.Equal(t, "error", err, nil)
		testenv.Equal(t, "flags", strings.Join(flags, " "), want)
	}
	for _, bad := range []string{`{ dg-options "-a" { target vect_int } }`, `{ dg-options -a }`} {
		if _, err := directedFlags(bad, false); err == nil {
			t.Errorf("no error for %s", bad)
		}
	}
}
