package argusage_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/argusage"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" {
		pass.Serve(&pass.Pass{Name: "tell", Asks: true, Run: func(c *pass.Context, _ *ir.Func) error {
			passing, err := c.Passing()
			return errors.Join(err, errors.New(passing.Params[0].String()))
		}})
	}
	m.Run()
}

var (
	stated = regexp.MustCompile(`(?m)// (\S+\(.*\) -> .*)$`)
	noted  = regexp.MustCompile(`(?m)^.*: note: (.*) \[arg-usage\]\n`)
	// Lines of context come and go with the pass's notes.
	diagnostic = regexp.MustCompile(`(?m)^.*\d: (?:note|warning|error): .*\n`)
)

func matches(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[len(match)-1])
	}
	return found
}

// compile returns the pass's notes, and checks that asking has left no other trace.
func compile(t *testing.T, cc, source string, flags ...string) []string {
	t.Helper()
	dir := testenv.NewDir(t, map[string]string{filepath.Base(source): testenv.ReadFile(t, source)})
	args := append([]string{"-fchecking", "-frandom-seed=1", "-S", "-o", "-", filepath.Base(source)}, flags...)
	plain := dir.Run(cc, args...).OK()
	got := dir.Gimbal(slices.Concat([]string{"run", "--pass", "arg-usage", "--pass", "arg-usage,at=late,show=none", "--", cc}, args)...).OK()
	if got.Stdout != plain.Stdout {
		t.Errorf("%s %v: the assembly differs from plain GCC's", source, flags)
	}
	if others, want := matches(diagnostic, noted.ReplaceAllString(got.Stderr, "")), matches(diagnostic, plain.Stderr); !slices.Equal(others, want) {
		t.Errorf("%s %v: GCC says\n%s\nbut by itself\n%s", source, flags, others, want)
	}
	return matches(noted, strings.ReplaceAll(got.Stderr, " (never read)", ""))
}

func checkTable(t *testing.T, cc, source string, flags ...string) {
	t.Helper()
	got, want := compile(t, cc, source, flags...), matches(stated, testenv.ReadFile(t, source))
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s %v: got %d notes, want %d: %q", source, flags, len(got), len(want), got)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s %v:\n got %s\nwant %s", source, flags, got[i], want[i])
		}
	}
}

func TestPlacesFollowTheX8664Rules(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		checkTable(t, c.CC, "testdata/sysv.c", "-O2", "-g")
		checkTable(t, c.CXX, "testdata/itanium.cc", "-O0")
	})
}

func TestLTOBytecodeIsUntouched(t *testing.T) {
	checkTable(t, testenv.GCC(t).CC, "testdata/sysv.c", "-O1", "-flto")
}

func TestPlacesFollowTheAArch64Rules(t *testing.T) {
	const cc = "aarch64-linux-gnu-gcc-12"
	testenv.Need(t, cc)
	checkTable(t, cc, "testdata/aapcs64.c", "-O1")
}

func TestAskingRaisesNoErrorForAFunctionThatIsNeverEmitted(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{"a.c": `
static inline __attribute__((always_inline)) int whole(double d) { return 2; } // whole(d: unknown) -> unknown
int two(void) { return whole(2.5); } // two() -> rax
`})
	checkTable(t, testenv.GCC(t).CC, dir.Join("a.c"), "-O2", "-mgeneral-regs-only")
}

func TestParametersThatAreNeverRead(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		config := testenv.Passtest(t, testenv.GCC(t), level, "-g")
		config.Options = "show=unread"
		want := map[string]int{"parameters": 18, "parameters: in registers": 15, "parameters: on the stack": 3, "parameters never read": 5}
		if got := config.Compile(t, argusage.Pass, "testdata/reads.c").Counters; !maps.Equal(got, want) {
			t.Errorf("at %s: got %v, want %v", level, got, want)
		}
	}
}

func TestPartsHaveOffsetsAndSizes(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{"a.c": "struct S { float a, b; char c[4]; };\nchar f(struct S s, long double x) { return 0; }\n"})
	var got *pass.Passing
	testenv.Passtest(t, testenv.GCC(t)).Compile(t, &pass.Pass{Name: "keep", Asks: true, Run: func(c *pass.Context, _ *ir.Func) (err error) {
		got, err = c.Passing()
		return err
	}}, dir.Join("a.c"))
	want := []pass.Part{{Register: "xmm0", Size: 8}, {Register: "rdi", Offset: 8, Size: 4}, {Size: 16}, {Register: "rax", Size: 1}}
	if parts := slices.Concat(got.Params[0].Parts, got.Params[1].Parts, got.Result.Parts); !slices.Equal(parts, want) {
		t.Errorf("got %v, want %v", parts, want)
	}
}

func TestAReplayHasTheAnswer(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{"a.c": "void f(_Complex double a) {}\n"})
	self := testenv.Self(t)
	failed := dir.Gimbal("run", "--pass", self, "--", testenv.GCC(t).CC, "-S", "a.c").Fails().Says("xmm0:xmm1")
	dir.Gimbal("replay", "--pass", self, regexp.MustCompile(`/\S+\.json`).FindString(failed.Stderr)).Fails().Says("xmm0:xmm1")
}
