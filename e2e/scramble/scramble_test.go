package main

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

var (
	firstSeed = flag.Int("first", 1, "the first seed")
	seeds     = flag.Int("seeds", 4, "how many seeds to try with each compiler")
)

// A round compiles every program with one seed. Seeds go through all settings in turn.
type round struct {
	compiler testenv.Compiler
	seed     int
	at       string
	flags    []string
}

func eachRound(t *testing.T, test func(*testing.T, round)) {
	settings := []struct{ at, flags string }{
		{"early", "-O0"}, {"late", "-O2 -g"}, {"early", "-O2 -g"}, {"after:lim#2", "-O3"},
		{"late", "-O0 -g"}, {"after:einline", "-O1"}, {"before:pre", "-O2 -g"}, {"early", "-Os -fnon-call-exceptions -fPIC"},
		{"after:ivopts", "-O2 -g"}, {"early", "-O2 -flto"}, {"late", "-O2 -flto -g"}, {"after:ccp#2", "-O2"},
	}
	for n, c := range testenv.Compilers(t) {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			s := settings[(seed+4*n)%len(settings)]
			r := round{c, seed, s.at, append(strings.Fields(s.flags), "-fchecking", "-w")}
			t.Run(fmt.Sprintf("%s/seed%d/%s %s", c.Name, seed, s.at, s.flags), func(t *testing.T) {
				t.Parallel()
				test(t, r)
			})
		}
	}
}

// build compiles the programs, and gives the output of each step a name that starts with the program's.
func (r round) build(t *testing.T, d *testenv.Dir, mode string, flags ...string) testenv.Result {
	var script strings.Builder
	for _, p := range testenv.Programs(t) {
		command := slices.Concat([]string{r.compiler.For(p.Name)}, r.flags, flags, []string{"'" + p.Path + "'", "-o", p.Name + ".out"}, p.Flags)
		fmt.Fprintf(&script, "%s || failed=1\n", strings.Join(command, " "))
	}
	d.Write("build.sh", script.String()+"exit $failed\n")
	pass := fmt.Sprintf("%s,mode=%s,seed=%d,at=%s", testenv.Build(t, "./e2e/scramble"), mode, r.seed, r.at)
	return d.Gimbal("run", "--pass", pass, "--", "sh", "build.sh")
}

func TestFaithfulEditsKeepAProgramsMeaning(t *testing.T) {
	eachRound(t, func(t *testing.T, r round) {
		d := testenv.NewDir(t, nil)
		r.build(t, d, "faithful").OK().Says("spill", "diamond", "split edge", "keyed", "builtin", "other call", "never stop")
		for _, p := range testenv.Programs(t) {
			d.Run(d.Join(p.Name + ".out")).OK()
		}
	})
}

func TestNoVerifiedPatchCrashesGCC(t *testing.T) {
	crash := regexp.MustCompile(`internal compiler error|confused by earlier errors|signal|gimbal: pass|gimbal: fatal`)
	eachRound(t, func(t *testing.T, r round) {
		// Not linked: the edits call what nothing defines.
		result := r.build(t, testenv.NewDir(t, nil), "wild", "-r", "-nostdlib", "-flinker-output=nolto-rel").Says("accepted", "refused", "disrupt")
		if crash.MatchString(result.Stderr) {
			t.Error(result.Stderr)
		}
	})
}
