package testenv

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// Equal fails the test unless got and want print alike. So an empty slice or map
// equals a nil one, and errors are compared by their messages.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("%s:\n got %.4000s\nwant %.4000s", what, g, w)
	}
}

// Contains fails the test unless text holds each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.4000s", part, text)
		}
	}
}

// Matches fails the test unless text matches each of the regular expressions,
// in which ^ and $ stand for the ends of a line.
func Matches(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%.4000s", pattern, text)
		}
	}
}
