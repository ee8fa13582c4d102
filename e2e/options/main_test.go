package options

// The test binary doubles as the server of the pass that $PASS names.

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" || slices.Contains(os.Args, "listen") || slices.Contains(os.Args, "replay") {
		pass.Serve(map[string][]*pass.Pass{
			"rules":    {rules()},
			"gathered": {gathered()},
			"census":   {census()},
			"careless": {careless()},
			"own":      {ownIn(), rules()},
		}[os.Getenv("PASS")]...)
	}
	testenv.Main(m)
}

// rules warns of the functions that a file names. A warning tells how many files the
// process had parsed when it came to that one.
func rules() *pass.Pass {
	type list struct {
		names []string
		parse int32
	}
	var parses atomic.Int32
	file := pass.Parse(pass.Input("rules", "", "the functions to warn of"), func(text string) (list, error) {
		if strings.Contains(text, "!") {
			return list{}, errors.New("no shouting")
		}
		return list{strings.Fields(text), parses.Add(1)}, nil
	})
	return &pass.Pass{Name: "rules", Options: []pass.Option{file}, Digest: "\xff" + os.Getenv("DIGEST"), Run: func(c *pass.Context, fn *ir.Func) error {
		banned, err := file.Get(c)
		if slices.Contains(banned.names, fn.Name()) {
			c.Warnf(nil, "<%s/%d>", fn.Name(), banned.parse)
		}
		return err
	}}
}

// gathered prints its options after the build.
func gathered() *pass.Pass {
	both, last := pass.Input("both", "", ""), pass.Parse(pass.Input("last", "", "").GatherOnly(), func(text string) ([]string, error) {
		return strings.Fields(text), nil
	})
	word := pass.String("word", "", "").GatherOnly()
	return &pass.Pass{
		Name: "gathered", Options: []pass.Option{both, last, word},
		Run: func(c *pass.Context, _ *ir.Func) error {
			if both.Get(c) == "peek" {
				word.Get(c)
			}
			return nil
		},
		Gather: func(b *pass.Build) error {
			words, err := last.Get(b)
			b.Notef(ir.Pos{}, "<%s %v %s>", both.Get(b), words, word.Get(b))
			return err
		},
	}
}

// census has a finding, a count and a fact for each function of a unit, excluded or not.
func census() *pass.Pass {
	return &pass.Pass{
		Name: "census",
		RunUnit: func(c *pass.Context, m *ir.Module) error {
			for _, fn := range m.Funcs() {
				c.In(fn).Warnf(nil, "<%s>", fn.Name())
				c.In(fn).Count("seen", 1)
				c.In(fn).Emit(fn.Name())
			}
			return nil
		},
		Gather: func(b *pass.Build) error {
			for range pass.Facts[string](b) {
				b.Count("facts", 1)
			}
			return nil
		},
	}
}

// careless warns of each function of a unit, excluded or not, and may change it too.
func careless() *pass.Pass {
	change := pass.Bool("change", false, "")
	return &pass.Pass{Name: "careless", Options: []pass.Option{change}, RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		for _, fn := range m.Funcs() {
			in := e.In(fn)
			in.Warnf(nil, "<%s>", fn.Name())
			if change.Get(e) {
				in.AtStart(fn.Entry()).Call(in.Extern("hook", in.FuncType(in.VoidType())))
			}
		}
		return nil
	}}
}

func ownIn() *pass.Pass {
	in := pass.String("in", "", "a unit of length")
	return &pass.Pass{Name: "own", Options: []pass.Option{in}, Run: func(c *pass.Context, fn *ir.Func) error {
		c.Warnf(nil, "<%s:%s>", fn.Name(), in.Get(c))
		return nil
	}}
}

// A project is a directory in which ./server offers one of those passes.
type project struct {
	*testenv.Dir
	t *testing.T
}

func newProject(t *testing.T, name string, files map[string]string) project {
	t.Parallel()
	p := project{testenv.NewDir(t, files), t}
	p.Env = []string{"PASS=" + name, "CCACHE_DIR=" + p.Join("ccache"), "CCACHE_LOGFILE=" + p.Join("ccache.log")}
	err := os.Symlink(testenv.Self(t), p.Join("server"))
	for file := range files { // ccache distrusts a source as new as the compile
		err = errors.Join(err, os.Chtimes(p.Join(file), time.Time{}, time.Now().Add(-time.Hour)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run runs gimbal on a shell command, in which $CC stands for GCC.
func (p project) run(flags, command string) testenv.Result {
	p.t.Helper()
	command = strings.ReplaceAll(command, "$CC", testenv.GCC(p.t).CC+" -fchecking")
	return p.Gimbal(slices.Concat([]string{"run"}, strings.Fields(flags), []string{"--", "sh", "-ec", command})...)
}

// finds runs a build that must succeed, and checks the texts in <> of its findings.
func (p project) finds(want, flags, command string) {
	p.t.Helper()
	var got []string
	result := p.run(flags, command).OK()
	for _, match := range regexp.MustCompile(`(?:warning|note): <(.*)> \[`).FindAllStringSubmatch(result.Stderr, -1) {
		got = append(got, match[1])
	}
	testenv.Equal(p.t, "the findings under "+flags, strings.Join(got, " "), want)
}

const hit, miss = true, false

// cached is finds for a compile of a.c through ccache.
func (p project) cached(wantHit bool, want, flags string) {
	p.t.Helper()
	testenv.Need(p.t, "ccache")
	p.Write("ccache.log", "")
	p.finds(want, flags, "ccache $CC -c a.c")
	testenv.Equal(p.t, "a hit under "+flags, strings.Contains(p.Read("ccache.log"), "Succeeded getting cached result"), wantHit)
}

// source defines functions, one a line.
func source(functions ...string) (text string) {
	for _, name := range functions {
		text += fmt.Sprintf("int %s(int a) { return a + 1; }\n", name)
	}
	return text
}
