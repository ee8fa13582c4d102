package limits

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestCrashShowsItsCauseAndThePassesFrames(t *testing.T) {
	t.Parallel()
	const place = ` \(.*unruly/main.go:\d+\)`
	for name, want := range map[string][]string{
		"recurses":  {`^    fatal error: stack overflow$`, `in main.recurse` + place + `, recursively$`, `in main.misbehave` + place + `$`},
		"gulps":     {`^    fatal error: .*out of memory.*\n +in main.hoard` + place + `\n +in main.misbehave`},
		"races":     {`^    fatal error: concurrent map writes$`, `in main.race`},
		"delegates": {`^    panic: oh no\n +in main.panicElsewhere` + place + `\n +on a goroutine from main.misbehave` + place},
		"bluffs":    {`exit status 3; its stderr:`, `^    my last words$`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := project(t, name)
			stderr := run(t, dir, "--retries 0 --server-memory 1GiB -- make -s").Fails().Stderr
			testenv.Matches(t, stderr, want...)
			if name != "bluffs" && (strings.Contains(stderr, "grpc") || strings.Contains(stderr, "in runtime.")) {
				t.Errorf("frames that are not the pass's:\n%s", stderr)
			}
		})
	}
}
