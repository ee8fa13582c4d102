package passes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes"
)

// eager returns the flag that has a pass do all that it can, at a position if it has the choice.
func eager(p *pass.Pass, at string) []string {
	text := p.Name
	if p.At == "" && (p.Run != nil || p.Rewrite != nil) {
		text += ",at=" + at
	}
	for _, option := range p.Host().Info.Options { //nolint:staticcheck // there is no other list of a pass's options
		switch option.Name {
		case "all", "explain":
			text += "," + option.Name + "=true"
		case "names":
			text += ",names=malloc+fallible_i128+fallible_tiny+fallible_d64+fallible_complex+fallible_ints+fallible_u5+fallible_s300"
		}
	}
	return []string{"--pass", text}
}

func TestEveryPassTakesUnusualTypes(t *testing.T) {
	compilers := testenv.Compilers(t)
	if !testenv.IsLong() {
		compilers = compilers[len(compilers)-1:] // the newest has the most types
	}
	for _, c := range compilers {
		d := testenv.NewDir(t, map[string]string{"types.c": testenv.ReadFile(t, "testdata/unusual_types.c")})
		d.Run(c.CC, "types.c").OK()
		want := d.Run("./a.out").OK().Stdout
		check := func(level, at string, chosen ...*pass.Pass) {
			args := []string{"run", "--retries", "0", "--report", "report.json"}
			for _, p := range chosen {
				args = append(args, eager(p, at)...)
			}
			d.Gimbal(slices.Concat(args, []string{"--", c.CC, level, "-fchecking", "-fno-diagnostics-show-caret", "types.c"})...).OK()
			if got := d.Run("./a.out").OK().Stdout; got != want {
				t.Errorf("%s %s with %s printed\n%s\nwant\n%s", c.Name, level, strings.Join(args, " "), got, want)
			}
			for _, p := range d.Report().Passes {
				if p.Name == "lint-calls" && p.Findings > 0 || p.Name == "lower-switch" && at == "early" && (p.Changed == 0 || len(p.Counters) > 0) {
					t.Errorf("%s %s: want no wrong call, and every switch lowered: %+v", c.Name, level, p)
				}
			}
		}
		check("-O0", "early", passes.All()...)
		if !testenv.IsLong() {
			continue
		}
		d.Run(c.CC, "-O2", "types.c").OK()
		testenv.Equal(t, "the output with plain "+c.Name+" at -O2", d.Run("./a.out").OK().Stdout, want)
		check("-O2", "early", passes.All()...)
		check("-O2", "late", passes.All()...)
		check("-O2", "after:einline", passes.All()...)
		// Alone, no pass finds the code changed by another.
		for _, p := range passes.All() {
			check("-O0", "early", p)
		}
	}
}
