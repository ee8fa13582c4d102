package pin_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const oneLoop = "int f(int *p, int n) { int s = 0; while (n--) s += p[n] > 0 ? p[n] : 0; return s; }\n"

func hookScripts() map[string]script {
	return map[string]script{
		"places": {hooks: strings.Split(os.Getenv("HOOKS"), ","), run: sayWhere},
		"arguments": {hooks: []string{"4"}, run: func(c *caller) {
			dir, _ := os.Getwd()
			_, notTerminal := unix.IoctlGetTermios(1, unix.TCGETS)
			fmt.Printf("%q in %s with %v, %s and %v\n", os.Args[1:], dir, c.args, os.Getenv("FROM_BUILD"), notTerminal)
		}},
		"two arguments": {hooks: []string{"4"}, run: func(*caller) { fmt.Println("started with", len(os.Args)) }, before: func() {
			if len(os.Args) != 2 {
				fmt.Printf("param num:%d, should be:2\n", len(os.Args))
				os.Exit(255)
			}
		}},
		"shutdown": {hooks: []string{"4"}, run: func(c *caller) { c.call("ShutdownCompile") }},
	}
}

func sayWhere(c *caller) {
	if c.function == "0" {
		fmt.Printf("[%d unit]", c.hook)
		return
	}
	form, body := "graph", c.body()
	if len(body.blocks()) == 0 {
		form = "list"
	} else if len(body.ops("phi")) > 0 {
		form = "ssa"
	}
	fmt.Printf("[%d %s]", c.hook, form)
}

func placed(t *testing.T, hooks string) *project {
	t.Helper()
	r := newProject(t, "places", map[string]string{"a.c": oneLoop})
	r.Env = append(r.Env, "HOOKS="+hooks)
	return r
}

func TestReferencePasses(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, compiler testenv.Compiler) {
		r := placed(t, "0 1 0,0 1 1,2 1 0,2 1 1,1 1 0,1 2 1,3 1 0,3 1 1,4 1 0,5 1 0")
		r.cc = compiler.CC
		testenv.Equal(t, "the order", r.compile("-c", "a.c").OK().Stderr,
			"[1 list][0 graph][3 graph][2 ssa][4 ssa][9 unit][5 ssa][8 ssa][7 ssa][6 ssa]")
		r.leavesAlone("a.c")
		r.counts(1, 0, 0)
	})
}

func TestReplaceEveryInstance(t *testing.T) {
	t.Parallel()
	r := placed(t, "1 0 2")
	const counted = `ls *.phiopt* 2>/dev/null | wc -l`
	args := []string{"-c", "-fdump-tree-phiopt", "a.c"}
	testenv.Equal(t, "the firings", r.compile(args...).OK().Stderr, strings.Repeat("[0 ssa]", 4))
	testenv.Equal(t, "the runs of phiopt", r.Run("sh", "-c", counted).Stdout, "0\n")
	r.Run(r.cc, append(args, "-O2")...).OK()
	testenv.Equal(t, "the runs of phiopt in plain GCC", r.Run("sh", "-c", counted).Stdout, "4\n")
}

func TestBadRegistrations(t *testing.T) {
	for hooks, cause := range map[string]string{
		"13": `no inject point "13"`, "6 1 0": "no reference pass 6", "2 1 2": "nothing can replace it", "1 9 0": "has only 4 of that pass",
	} {
		t.Run(hooks, func(t *testing.T) {
			t.Parallel()
			placed(t, hooks).compile("-c", "a.c").Fails().Says(cause)
		})
	}
}

func TestUnreachedHooksAreReported(t *testing.T) {
	t.Parallel()
	r := placed(t, "4 1 0")
	r.compile("-O0", "-c", "a.c").OK().Says("did not run on 1 function, such as 'f'", "the pass after laddress#1")
	r.counts(0, 0, 1)
	r.compile("-flto", "-c", "a.c").OK().Says("did not run on 1 unit: with -flto")
}

func TestLaunch(t *testing.T) {
	t.Parallel()
	r := newProject(t, "arguments", map[string]string{"sub/a.c": oneLoop})
	r.options = ",log_level=2,colour=dark red"
	sub := r.Join("sub")
	r.build("sh", "-c", "cd sub && FROM_BUILD=yes "+r.cc+" -Iinc -DX=1 -std=gnu90 -O1 -S -o a.s a.c").OK().Says(
		`["2" "a.c" "`+sub+`" "-Iinc -DX=1  -std=gnu90 " "`, " -O1 ", `"a.s"] in `+sub+" with map[colour:dark red], yes and <nil>")
}

func TestLaunchWithTwoArguments(t *testing.T) {
	t.Parallel()
	r := newProject(t, "two arguments", map[string]string{"a.c": oneLoop, "b.c": oneLoop})
	testenv.Equal(t, "what was printed", r.compile("-c", "a.c", "b.c").OK().Stderr, strings.Repeat("started with 2\n", 2))
	testenv.Equal(t, "the restarts", r.Report().Restarts, 0)
}

func TestShutdownCompile(t *testing.T) {
	t.Parallel()
	r := newProject(t, "shutdown", map[string]string{"a.c": oneLoop})
	r.compile("-S", "a.c").OK().Says("has shut the compiler down", "stopped in ShutdownCompile")
	testenv.Equal(t, "whether f was compiled", strings.Contains(r.Read("a.s"), "f:"), false)
}
