package tools_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

var (
	link        = regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([^)\s]*))?\)`) // without a colon, so within the repository
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestTheManualsLinksResolve(t *testing.T) {
	t.Parallel()
	root := os.DirFS(testenv.Root())
	docs, err := fs.Glob(root, "docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatal("no pages:", err)
	}
	for _, name := range docs {
		testenv.Contains(t, page(t, "README.md"), "]("+name+")")
	}
	for _, name := range append(docs, "README.md", "CONTRIBUTING.md") {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, name), ""), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", name, target, anchor)
			}
		}
	}
}

// prose returns a page without its fenced blocks.
func prose(t *testing.T, name string) string {
	t.Helper()
	return fence.ReplaceAllString(page(t, name), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, name string) (names []string) {
	t.Helper()
	for _, match := range heading.FindAllStringSubmatch(prose(t, name), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
