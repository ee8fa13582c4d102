package signature_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/dropreturns"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
	"github.com/gimbal-gcc/gimbal/passes/promoteargs"
	"github.com/gimbal-gcc/gimbal/passes/returnoutargs"
	"github.com/gimbal-gcc/gimbal/passes/specialize"
)

func all() []*pass.Pass {
	return []*pass.Pass{dropreturns.Pass, promoteargs.Pass, returnoutargs.Pass, specialize.Pass}
}

func TestEachDeclinesWhatItDoesNotOwn(t *testing.T) {
	for _, p := range all() {
		t.Run(p.Name, func(t *testing.T) {
			if got := looptest.Explained(t, testenv.GCC(t), p, "testdata/declines.c", "-w").Changed(); len(got) > 0 {
				t.Errorf("changed %v", got)
			}
		})
	}
}

// eagerly returns the arguments of gimbal that run a compiler with some passes, and no cost models.
func eagerly(passes []*pass.Pass, cc string, args ...string) []string {
	command := []string{"run"}
	for _, p := range passes {
		command = append(command, "--pass", p.Name+",all=true")
	}
	return slices.Concat(command, []string{"--", cc, "-fchecking"}, args)
}

// build runs GCC with all four passes.
func build(t *testing.T, d *testenv.Dir, args ...string) {
	d.Gimbal(eagerly(all(), testenv.GCC(t).CC, args...)...).OK()
}

// withFile returns a directory that has one of the files of testdata.
func withFile(t *testing.T, name string) *testenv.Dir {
	return testenv.NewDir(t, map[string]string{name: testenv.ReadFile(t, "testdata/"+name)})
}

func TestDebuggerShowsTheSource(t *testing.T) {
	testenv.Need(t, "gdb")
	d := testenv.NewDir(t, map[string]string{"stacked.c": testenv.ReadFile(t, "testdata/stacked.c")})
	build(t, d, "-O0", "-g", "stacked.c", "-o", "stacked")
	shown := d.Run("gdb", "-nx", "-batch", "-ex", "break stacked.c:5", "-ex", "run", "-ex", "info symbol $pc",
		"-ex", "print mode", "-ex", "print read", "-ex", "continue", "./stacked").OK().Stdout
	for _, want := range []string{`Breakpoint 1(\.\d+)?, convert \(.*kept=2.*\) at stacked.c:5`, `convert.*noresult.*promoted.*returning.*specialized`, `\$1 = 1\n`, `\$2 = 40\n`, `(?m)^42$`} {
		if !regexp.MustCompile(want).MatchString(shown) {
			t.Errorf("gdb does not show %s:\n%s", want, shown)
		}
	}
}

func TestDebugInfoChangesNoCode(t *testing.T) {
	d := testenv.NewDir(t, nil)
	for _, source := range []string{"promoteargs/testdata/promotes.c", "returnoutargs/testdata/returns.c"} {
		d.Write("input.c", testenv.ReadFile(t, "../../"+source))
		var code []string
		for _, debug := range []string{"-g0", "-g"} {
			build(t, d, "-O2", "-fno-inline", debug, "-c", "input.c")
			code = append(code, d.Run("objdump", "-d", "input.o").OK().Stdout)
		}
		if code[0] != code[1] || !strings.Contains(code[0], ".specialized") {
			t.Errorf("%s: without -g:\n%s\nwith it:\n%s", source, code[0], code[1])
		}
	}
}

func TestAccessesStayUnderTheirAttributes(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"input.c": testenv.ReadFile(t, "testdata/attributes.c")})
	build(t, d, "-fsanitize=address", "input.c", "-o", "program")
	if got := d.Run("env", "ASAN_OPTIONS=detect_leaks=0", "./program").OK().Stdout; got != "4 10 2\n" {
		t.Errorf("printed %q", got)
	}
}

func TestFloatsStayInMemoryInKernelCode(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"input.c": `struct point { float x, y; };
static void get(const double *from, double *to) { *to = *from; }
static void clear(struct point *p) { p->x = p->y = 0; }
static void count(int *n) { *n = 3; }
double from = 1.5, to;
struct point origin = {1, 2};
int main(void) {
  double copy;
  int n;
  get(&from, &copy), clear(&origin), count(&n);
  to = copy;
  return __builtin_memcmp(&to, &from, sizeof to) || __builtin_memcmp(&origin, &(struct point){0}, sizeof origin) || n != 3;
}
`})
	build(t, d, "-mgeneral-regs-only", "input.c", "-o", "program")
	d.Run("./program").OK()
	if symbols := d.Run("nm", "program").OK().Stdout; !strings.Contains(symbols, "count.returning") {
		t.Errorf("the integer is not returned:\n%s", symbols)
	}
}
