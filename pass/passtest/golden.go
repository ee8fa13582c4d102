package passtest

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const updateVariable = "GIMBAL_UPDATE"

// Positions would make a golden file change with each edit to the lines above.
var positionComment = regexp.MustCompile(`(?m) +// (\d+:\d+|[^"\n]*:\d+:\d+)$`)

// Golden fails the test unless the file holds the IR of the changed and added functions,
// as they are after the pass. With GIMBAL_UPDATE=1 it writes the file instead.
func (r *Result) Golden(path string) {
	r.t.Helper()
	var texts []string
	for _, f := range r.Funcs {
		if (f.Changed || f.Before == nil) && f.After != nil {
			texts = append(texts, positionComment.ReplaceAllString(f.After.String(), ""))
		}
	}
	r.compareWithGolden(path, "the IR", strings.Join(texts, "\n"))
}

func (r *Result) compareWithGolden(path, what, got string) {
	r.t.Helper()
	if os.Getenv(updateVariable) == "1" {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			r.t.Fatal(err)
		}
		return
	}
	want, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		r.t.Fatalf("%s is missing; run the test with %s=1 to write it", path, updateVariable)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	if got != want {
		r.t.Errorf("%s has changed; if it is right, run the test with %s=1\n%s", what, updateVariable, udiff.Unified(path, "now", want, got))
	}
}

// readText reads a file the same whatever editor saved it.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"), err
}
