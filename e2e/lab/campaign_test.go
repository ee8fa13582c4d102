package lab

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func chaos(dir *testenv.Dir, flags, script string) testenv.Result {
	return dir.Gimbal(append(strings.Fields("bench chaos "+flags), "--", "sh", "-c", script)...)
}

func TestACampaignComparesCodeThatIsInNoObject(t *testing.T) {
	for name, c := range map[string]struct{ at, script, file string }{
		"compiled and linked at once": {"early", "$CC -c b.c && $CC -shared a.c b.o -o lib", "lib"},
		"made by an LTO link":         {"late", "$CC -O2 -flto -frandom-seed=1 -c a.c && $CC -O2 -flto -shared a.o -o lib", "lib"},
		"left as assembly":            {"early", "$CC -c b.c && $CC -S a.c", "a.s"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := project(t, map[string]string{"a.c": source("drifts"), "b.c": source("plain")})
			dir.Env = []string{"CC=" + testenv.GCC(t).CC}
			chaos(dir, "--once --pass "+testenv.Self(t)+",at="+c.at+" --fault garbage,function=drifts,attempt=1", c.script).Fails().Says("did harm: " + c.file + " differs")
		})
	}
}

func TestACampaignThatCannotInjectIsNoResult(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("plain")})
	for flags, refusal := range map[string]string{
		"--once --fault crash,function=renamed":         "no fault has hit anything",
		"--fault crash,pass=stat":                       `the build has no pass "stat"`,
		"--fault crash --pass grpc://" + listen(t, dir): "has not started the shared servers",
	} {
		testenv.Equal(t, "status", chaos(dir, flags, "make -B").Says(refusal).Status, 2)
	}
}
