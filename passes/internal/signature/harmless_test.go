package signature_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/specialize"
)

var strict = strings.Fields("-O2 -Wall -Wextra -Wnull-dereference -Wframe-larger-than=1024 -Waggregate-return -Wpadded -Winline" +
	" -Wsuggest-attribute=pure -Wsuggest-attribute=const -c")

func TestNoNewWarning(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := withFile(t, "quiet.c")
		stacks := [][]*pass.Pass{all()}
		if testenv.IsLong() {
			stacks = append(stacks, slices.Collect(slices.Chunk(all(), 1))...)
		}
		for _, passes := range stacks {
			d.Gimbal(eagerly(passes, c.CC, append(strict, "-Werror", "quiet.c")...)...).OK()
			if len(passes) > 1 {
				testenv.Contains(t, d.Run("nm", "quiet.o").OK().Stdout, "frame.specialized", "loads.promoted", "stores.returning")
			}
		}
	})
}

func TestOtherWarningsStay(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := withFile(t, "loud.c")
		said := d.Gimbal(eagerly(all(), c.CC, append(strict, "loud.c")...)...).OK().Stderr
		var lines []string
		for _, match := range regexp.MustCompile(`loud.c:(\d+):\d+: warning`).FindAllStringSubmatch(said, -1) {
			lines = append(lines, match[1])
		}
		slices.Sort(lines)
		testenv.Equal(t, "lines with warnings", strings.Join(slices.Compact(lines), " "), "10 18 19 23 9")
		testenv.Contains(t, d.Run("nm", "loud.o").OK().Stdout, "cloned.returning")
	})
}

func TestWhatMustFoldStillFolds(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := withFile(t, "folds.c")
		d.Gimbal(eagerly(all(), c.CC, "-O2", "folds.c", "-o", "folds")...).OK()
		testenv.Equal(t, "output", d.Run("./folds").OK().Stdout, "1 99 0 0 -1 -1\n5 6 4 5\n")
		testenv.Contains(t, d.Run("nm", "folds").OK().Stdout, "same.specialized", "peek.promoted")
	})
}

func TestFortifiedMemberKeepsItsSize(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"input.c": `#include <string.h>
struct record { char name[8], rest[32]; } one, many[3];
volatile int length = 12;
static char *name_of(struct record *r) { return r->name; }
static char *name_at(int n) { return many[n].name; }
int main(int argc, char **argv) {
  if (argc > 1) strncpy(name_at(1), "x", length);
  else strncpy(name_of(&one), "x", length);
}
`})
	d.Gimbal(eagerly(all(), testenv.GCC(t).CC, "-O2", "-D_FORTIFY_SOURCE=2", "input.c")...).OK()
	d.Run("./a.out").Fails().Says("buffer overflow detected")
	d.Run("./a.out", "element").Fails().Says("buffer overflow detected")
}

func TestNoNewLibraryFunction(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"input.c": `int printf(const char *, ...);
__attribute__((noinline)) static void say(const char *text) { printf(text); }
__attribute__((noinline)) static void relay(const char *text, int n) { say(text), printf("%d", n); }
void f(void) { relay("one\n", 1), relay("2", 2); }
`})
	d.Gimbal(eagerly([]*pass.Pass{specialize.Pass, specialize.Pass}, testenv.GCC(t).CC, "-O2", "-c", "input.c")...).OK()
	testenv.Equal(t, "undefined symbols", strings.TrimSpace(d.Run("nm", "-uj", "input.o").OK().Stdout), "printf")
	testenv.Contains(t, d.Run("nm", "input.o").OK().Stdout, "relay.specialized")
}

func TestNoNewRace(t *testing.T) {
	d := withFile(t, "races.c")
	build(t, d, "-fsanitize=thread", "-pthread", "races.c", "-o", "races")
	testenv.Equal(t, "output", d.Run("./races").OK().Stdout, "8\n")
	testenv.Contains(t, d.Run("nm", "races").OK().Stdout, "read_private.promoted")
}

func TestOpaqueIntegers(t *testing.T) {
	for _, c := range testenv.CondaCompilers(t) {
		d := withFile(t, "bitint.c")
		d.Gimbal(eagerly(all(), c.CC, "bitint.c", "-o", "bitint")...).OK()
		testenv.Equal(t, "output", d.Run("./bitint").OK().Stdout, "8 11 6 3 7\ncalled\n11 7\n")
	}
}
