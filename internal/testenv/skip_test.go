package testenv

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestOnlyThisPackageSkips(t *testing.T) {
	err := fs.WalkDir(os.DirFS(Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "build" || name == ".git":
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(name) != ".go" || name == "internal/testenv/skip.go":
			return nil
		}
		for _, line := range bareSkips(t, ReadFile(t, filepath.Join(Root(), name))) {
			t.Errorf("%s:%d: 'make test' would not show this skip; use testenv.Need or testenv.Skip", name, line)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// bareSkips returns the lines at which a Go file calls one of testing's methods that skip.
func bareSkips(t *testing.T, source string) (lines []int) {
	t.Helper()
	if !strings.Contains(source, `"testing"`) {
		return nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		callee, ok := call.Fun.(*ast.SelectorExpr)
		if ok && slices.Contains([]string{"Skip", "Skipf", "SkipNow"}, callee.Sel.Name) && types.ExprString(callee.X) != "testenv" {
			lines = append(lines, positions.Position(call.Pos()).Line)
		}
	}
	return lines
}

func TestBareSkipsAreFound(t *testing.T) {
	Equal(t, "lines", bareSkips(t, `package p
		import "testing"
		func f(t *testing.T) {
			t.Skip("x")
			p.t.Skipf("%d", 1)
			t.SkipNow()
			testenv.Skip(t, testenv.NotX86) // and not t.Skip()
		}`), []int{4, 5, 6})
}

// An ending notes how a test was ended.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Fatal(...any) { e.how = "failed"; runtime.Goexit() }
func (e *ending) Skip(...any)  { e.how = "skipped"; runtime.Goexit() }

func TestStrictModeFailsOrLogs(t *testing.T) {
	need := func(t testing.TB) { Need(t, "sh", "/no/such/file") }
	namespaces := func(t testing.TB) { NoNamespaces(t, "refused") }
	for name, test := range map[string]struct {
		end                  func(testing.TB)
		strict, noNamespaces string
		how                  string
		logged               Reason
	}{
		"tool":              {end: need, how: "skipped"},
		"strict-tool":       {end: need, strict: "1", noNamespaces: "1", how: "failed"},
		"namespaces":        {end: namespaces, how: "skipped"},
		"strict-namespaces": {end: namespaces, strict: "1", how: "failed"},
		"waived-namespaces": {end: namespaces, strict: "1", noNamespaces: "1", how: "skipped", logged: noNamespaces},
		"long":              {end: Long, strict: "1", how: "skipped", logged: tooLong},
	} {
		t.Run(name, func(t *testing.T) {
			d := NewDir(t, map[string]string{"log": "earlier\n"})
			t.Setenv(strictVariable, test.strict)
			t.Setenv(noNamespacesVariable, test.noNamespaces)
			t.Setenv(skipLogVariable, d.Join("log"))
			t.Setenv("GIMBAL_TEST_LONG", "")
			ended := &ending{TB: t}
			var running sync.WaitGroup
			running.Go(func() { test.end(ended) })
			running.Wait()

			want := "earlier\n"
			if test.logged != (Reason{}) {
				want += test.logged.text + "\tinternal/testenv " + t.Name() + "\n"
			}
			Equal(t, "the ending", ended.how, test.how)
			Equal(t, "the log", d.Read("log"), want)
		})
	}
}
