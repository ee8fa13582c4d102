package limits

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestCrashShowsItsCauseAndThePassesFrames(t *testing.T) {
	t.Parallel()
	const place = ` \(.*main_test.go:\d+\)`
	for name, want := range map[string][]string{
		"recurses":  {`^    fatal error: stack overflow$`, `in limits.recurse` + place + `, recursively$`, `in limits.misbehave` + place + `$`},
		"gulps":     {`^    fatal error: (runtime: )?out of memory\n +in limits.hoard` + place + `\n +in limits.misbehave`},
		"races":     {`^    fatal error: concurrent map writes$`, `in limits.race`},
		"delegates": {`^    panic: oh no\n +in limits.panicElsewhere` + place + `\n +on a goroutine from limits.misbehave` + place},
		"bluffs":    {`exit status 3; its stderr:`, `^    my last words$`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := project(t, name)
			dir.Env = append(dir.Env, "GORACE=atexit_sleep_ms=0") // since one race is on purpose
			stderr := run(t, dir, "--retries 0 -- make -s").Fails().Stderr
			testenv.Matches(t, stderr, want...)
			if name != "bluffs" && (strings.Contains(stderr, "grpc") || strings.Contains(stderr, "in runtime.")) {
				t.Errorf("frames that are not the pass's:\n%s", stderr)
			}
		})
	}
}
