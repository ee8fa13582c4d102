package looptest

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
	"github.com/gimbal-gcc/gimbal/passes/hoistextends"
	"github.com/gimbal-gcc/gimbal/passes/interchangeloops"
	"github.com/gimbal-gcc/gimbal/passes/licm"
	"github.com/gimbal-gcc/gimbal/passes/splitloops"
)

func loopPasses() []*pass.Pass {
	return []*pass.Pass{interchangeloops.Pass, hoistextends.Pass, licm.Pass, splitloops.Pass}
}

func eager(t *testing.T, c testenv.Compiler, flags ...string) passtest.Config {
	config := testenv.Passtest(t, c, flags...)
	config.Options = "all=true"
	return config
}

// stacked runs the other loop passes before split-loops.
func stacked(t *testing.T, c testenv.Compiler, flags ...string) passtest.Config {
	config := eager(t, c, flags...)
	for _, p := range loopPasses()[:3] {
		config.Args = append(config.Args, "--pass", p.Name+",all=true")
	}
	return config
}

func needX86(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Skip(t, testenv.NotX86)
	}
}

// checkNoHarm fails if the passes warn, or need a symbol that plain GCC does not.
func checkNoHarm(t *testing.T, c testenv.Compiler, file, flags string) {
	t.Helper()
	file, err := filepath.Abs(file)
	if err != nil {
		t.Fatal(err)
	}
	d, all := testenv.NewDir(t, nil), strings.Fields(flags+" -Wall -Wextra -Werror")
	d.Run(c.CC, append(all, "-c", file, "-o", "plain.o")...).OK()
	undefined := func(object string) []string { return strings.Fields(d.Run("nm", "-u", object).OK().Stdout) }
	check := func(config passtest.Config, p *pass.Pass) *passtest.Result {
		r, plain := config.Compile(t, p, file), undefined("plain.o")
		if added := slices.DeleteFunc(undefined(r.File), func(name string) bool { return slices.Contains(plain, name) }); len(added) > 0 {
			t.Errorf("with %s, %s %s needs %v", p.Name, c.Name, flags, added)
		}
		return r
	}
	if changed := check(stacked(t, c, all...), splitloops.Pass).Changed(); len(changed) < 5 {
		t.Errorf("%s %s split only %v, which shows too little", c.Name, flags, changed)
	}
	if testenv.IsLong() {
		for _, p := range loopPasses() {
			check(eager(t, c, all...), p)
		}
	}
}

func TestNoCallToLibgcc(t *testing.T) {
	needX86(t)
	checkNoHarm(t, testenv.GCC(t), "testdata/symbols.c", "-m32 -Os -fno-pic")
}

func TestNoWarningAndAllFolds(t *testing.T) {
	checkNoHarm(t, testenv.GCC(t), "testdata/warnings.c", "-O2")
}

func TestNoHarmWithOtherFlags(t *testing.T) {
	testenv.Long(t)
	needX86(t)
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, flags := range []string{"-m32 -O0", "-m32 -O2", "-m32 -Os", "-m32 -O3 -msse2 -funroll-loops", "-O2 -ftrapv"} {
			checkNoHarm(t, c, "testdata/symbols.c", flags+" -fno-pic -ffreestanding")
		}
		for _, flags := range []string{"-O1", "-Os", "-O2"} {
			checkNoHarm(t, c, "testdata/warnings.c", flags)
		}
	})
	const cross = "/usr/bin/aarch64-linux-gnu-gcc-12"
	testenv.Need(t, cross)
	checkNoHarm(t, testenv.Compiler{Name: "aarch64", CC: cross}, "testdata/symbols.c", "-Os")
}

func TestNoReadThatASanitizerWouldSee(t *testing.T) {
	for flag, want := range map[string]bool{"-fno-sanitize=all": true, "-fsanitize=thread": false, "-fsanitize=address": false} {
		r := eager(t, testenv.GCC(t), "-O0", flag).Compile(t, licm.Pass, "testdata/guarded_read.c")
		for load := range r.Func("tally").After.InstrsOf(ir.Load) {
			if hoisted := load.Block().Loop() == nil; hoisted != want {
				t.Errorf("with %s, `%v` is hoisted: %v", flag, load, hoisted)
			}
		}
	}
}

func TestRegisterVariablesAreLeftAlone(t *testing.T) {
	needX86(t)
	for _, p := range loopPasses() {
		r := eager(t, testenv.GCC(t), "-O1", "-fPIC").Run(t, p, "testdata/registers.c")
		testenv.Equal(t, p.Name+"'s output", r.Output.Stdout, "hello\nhello\nhello\n113\n")
		testenv.Equal(t, p.Name+"'s count", r.Counters["declined: function with a register variable"], 1)
	}
}

func TestOpaqueIntegers(t *testing.T) {
	for _, c := range testenv.CondaCompilers(t) {
		if r := stacked(t, c, "-O0").Run(t, splitloops.Pass, "testdata/opaque.c"); len(r.Changed()) < 4 {
			t.Errorf("split only %v", r.Changed())
		}
	}
}
