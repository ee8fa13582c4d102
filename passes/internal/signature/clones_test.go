package signature_test

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestClonesKeepAttributesOrAreDeclined(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := withFile(t, "known.c")
		d.Gimbal(eagerly(all(), c.CC, "-O2", "-S", "known.c")...).OK()
		code := d.Read("known.s")
		testenv.Matches(t, code,
			`\.section\s+\.text\.own.*\n\s+\.align 64\n.*\nplaced\.promoted`,
			`(?s)\nhardened\.promoted.*xorl\s+%r11d, %r11d`, `\npromised\.specialized`)
		for _, lost := range []string{"not_folded", "unknown.promoted", "saves.promoted", "sized.promoted"} {
			if strings.Contains(code, lost) {
				t.Errorf("the code has %s:\n%s", lost, code)
			}
		}
	})
}

func TestStackIsStillScrubbed(t *testing.T) {
	for _, c := range testenv.CondaCompilers(t) {
		d := withFile(t, "strub.c")
		d.Run(c.CC, "-O2", "-S", "strub.c", "-o", "plain.s").OK()
		d.Gimbal(eagerly(all(), c.CC, "-O2", "-S", "strub.c")...).OK()
		testenv.Equal(t, "the code", d.Read("strub.s"), d.Read("plain.s"))
		testenv.Contains(t, d.Read("strub.s"), "__strub_leave")
	}
}

func TestCoverageIsThatOfTheSource(t *testing.T) {
	for _, c := range testenv.CondaCompilers(t) {
		d := withFile(t, "conditions.c")
		d.Gimbal(eagerly(all(), c.CC, "-O1", "-fno-inline", "--coverage", "-fcondition-coverage", "conditions.c", "-o", "conditions")...).OK()
		d.Run("./conditions").OK()
		d.Run(strings.TrimSuffix(c.CC, "gcc")+"gcov", "--no-output", "--conditions", "conditions.c").OK().
			Prints("Condition outcomes covered:37.50% of 8")
	}
}

func TestNoClonesUnderOptionsThatGoByFunction(t *testing.T) {
	d := withFile(t, "conditions.c")
	for _, option := range []string{"-fno-inline", "-ftest-coverage", "-fprofile-generate", "-fprofile-use", "-flive-patching=inline-clone"} {
		build(t, d, option, "-w", "-S", "conditions.c")
		testenv.Equal(t, "a clone under "+option, strings.Contains(d.Read("conditions.s"), "pick.promoted"), option == "-fno-inline")
	}
}
