package gather

// The test binary doubles as the server of a pass that lists its facts.

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" {
		pass.Serve(listing())
	}
	testenv.Main(m)
}

type function struct {
	Name string
	Pos  ir.Pos
}

// listing lists the build's functions. Their names, and its option `then`, have it misbehave.
func listing() *pass.Pass {
	out, then := pass.Output("out", "listing.txt", "the list"), pass.String("then", "", "what to do last")
	return &pass.Pass{
		Name: "listing", Options: []pass.Option{out, then},
		Run: func(c *pass.Context, fn *ir.Func) error {
			c.Emit(&function{fn.Name(), fn.Pos()})
			c.Emit(1)
			switch fn.Name() {
			case "refuses":
				return errors.New("unwilling")
			case "floods":
				c.Emit(strings.Repeat("x", 65<<20))
			}
			return nil
		},
		Gather: func(b *pass.Build) error {
			var list []byte
			for origin, fn := range pass.Facts[function](b) {
				list = fmt.Appendf(list, "%s %s\n", origin.Source(), fn.Name)
				switch at := origin.Locate(fn.Pos); fn.Name {
				case "dubious":
					b.Warnf(at, "100%% dubious")
				case "wrong":
					b.Errorf(at, "wrong")
					b.Notef(ir.Pos{}, "nowhere")
				}
			}
			for _, n := range pass.Facts[int](b) {
				b.Count("ones", n)
			}
			if b.Incomplete() {
				list = append(list, "and more\n"...)
			}
			b.WriteFile(out, list)
			switch then.Get(b) {
			case "refuse":
				return errors.New("unwilling")
			case "panic":
				panic("oh no")
			case "exit":
				fmt.Fprintln(os.Stderr, "my last words")
				os.Exit(3)
			case "hang":
				<-make(chan struct{})
			case "repeat":
				b.WriteFile(out, nil)
			case "stray":
				b.WriteFile(pass.Output("then", "", ""), nil)
			}
			return nil
		},
	}
}

// source defines functions, one a line.
func source(functions ...string) (text string) {
	for _, name := range functions {
		text += fmt.Sprintf("int %s(int a) { return a + 1; }\n", name)
	}
	return text
}

// project makes a directory of sources, with a Makefile.
func project(t *testing.T, sources map[string]string) *testenv.Dir {
	t.Parallel()
	dir := testenv.NewDir(t, sources)
	dir.Write("Makefile", "CC = "+testenv.GCC(t).CC+"\nCFLAGS = -fchecking\nall: $(patsubst %.c,%.o,$(wildcard *.c))\n%.o: %.c\n\t@$(CC) $(CFLAGS) -S -o $@ $<\n")
	return dir
}

// run runs listing, with options such as ",out=x", on a build that starts at "--" in args.
func run(t *testing.T, dir *testenv.Dir, options, args string) testenv.Result {
	t.Helper()
	return dir.Gimbal(slices.Concat([]string{"run", "--report", "report.json", "--log", "log", "--pass", testenv.Self(t) + options}, strings.Fields(args))...)
}
