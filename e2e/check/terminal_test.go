package check

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestProgressLine(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "script")
	p := newProject(t, map[string]string{"a.c": calling, "b.c": clean})
	p.commands("CC -c a.c", "CC -c b.c")
	p.Env = []string{"TERM=xterm", "NO_COLOR="}
	o := p.Run("script", "-qec", "stty rows 24 cols 80; "+testenv.Binary(t)+" check -j1 "+forbid, "/dev/null").OK()
	o.Prints("gimbal: 1 of 2 units done, 1 finding", "\x1b[01;35m")
}

func TestASignalEndsACheck(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": calling, "b.c": "#include \"pipe\"\n", "c.c": clean})
	p.commands("CC -c a.c", "CC -c b.c", "CC -c c.c")
	p.Run("mkfifo", "pipe").OK()
	var stderr strings.Builder
	cmd := p.Command(testenv.Binary(t), strings.Fields("check -j1 "+forbid)...)
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(p.Join("pipe"), os.O_WRONLY, 0) // returns once the compiler is reading it
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pipe.Close() }()
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
	testenv.Equal(t, "the status", cmd.ProcessState.ExitCode(), 128+int(syscall.SIGTERM))
	testenv.Contains(t, stderr.String(), "b.c\n    c.c\n  cause: it was interrupted", "; incomplete")
	p.check(forbid + " a.c").complete("a.c:reused")
}
