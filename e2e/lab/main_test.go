package lab

// The test binary doubles as the server of a pass that is erratic on request.

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/trace"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" || slices.Contains(os.Args, "listen") {
		pass.Serve(erratic())
	}
	testenv.Main(m)
}

// erratic does what each function's name tells it.
func erratic() *pass.Pass {
	var serial atomic.Int32
	out, stamp := pass.Output("out", "", "the list"), pass.Bool("stamp", false, "number it")
	return &pass.Pass{
		Name: "erratic", Options: []pass.Option{out, stamp},
		Rewrite: func(e *pass.Editor, fn *ir.Func) error {
			adds := slices.Collect(fn.InstrsOf(ir.Add))
			switch fn.Name() {
			case "edits":
				e.SetArg(adds[0], 1, e.Int(adds[0].Result().Type(), int64(os.Getpid())))
			case "counts":
				e.Count("process", os.Getpid())
			case "emits":
				e.Emit(os.Getpid())
			case "numbers":
				e.Warnf(adds[0], "probe %d", serial.Add(1))
			case "greets":
				e.Notef(nil, "hello")
			case "tallies":
				e.Count("serial", int(serial.Add(1)))
			case "drifts": // when it is tried again
				e.SetArg(adds[0], 1, e.Int(adds[0].Result().Type(), int64(serial.Add(1))))
			case "shuffles":
				for _, i := range rand.Perm(len(adds)) {
					e.Warnf(adds[i], "sum")
					e.Count(fmt.Sprint("sum ", i), 1)
				}
			case "solves":
				ctx := e.TraceContext()
				_, span := trace.SpanFromContext(ctx).TracerProvider().Tracer("erratic").Start(ctx, "solve")
				span.End()
			}
			return nil
		},
		Gather: func(b *pass.Build) error {
			if stamp.Get(b) {
				b.WriteFile(out, fmt.Appendf(nil, "run\n%d\n", serial.Add(1)))
			}
			return nil
		},
	}
}

// source defines functions that add their arguments, one a line.
func source(functions ...string) (text string) {
	for _, name := range functions {
		text += fmt.Sprintf("int %s(int a, int b) { return a + b; }\n", name)
	}
	return text
}

// project makes a directory of sources, with a Makefile that compiles each from its own directory.
func project(t *testing.T, sources map[string]string) *testenv.Dir {
	t.Parallel()
	return testenv.NewDir(t, withMakefile(t, sources))
}

func withMakefile(t *testing.T, sources map[string]string) map[string]string {
	sources["Makefile"] = "all: $(patsubst %.c,%.o,$(wildcard *.c */*.c */*/*.c))\n" +
		"%.o: %.c\n\t@cd $(@D) && " + testenv.GCC(t).CC + " -fchecking -c $(<F)\n"
	return sources
}

// run makes all again, under the flags.
func run(dir *testenv.Dir, flags string, more ...string) testenv.Result {
	_ = os.Remove(dir.Join("log"))
	return dir.Gimbal(slices.Concat(strings.Fields("run --report report.json --log log "+flags), more, []string{"--", "make", "-kBj4"})...)
}
