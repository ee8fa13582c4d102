package options

import (
	"bufio"
	"errors"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func rulesProject(t *testing.T, name string) project {
	return newProject(t, name, map[string]string{"a.c": source("f", "g"), "b.c": source("h"), "one": "f h", "two": "g"})
}

func TestCcacheSeesAChangeToAnInputOrDigest(t *testing.T) {
	p := rulesProject(t, "rules")
	const flags = "--pass ./server,rules=one"
	p.cached(miss, "f/1", flags)
	p.cached(hit, "f/1", flags)
	p.Write("one", "g h")
	p.cached(miss, "g/1", flags)
	p.Write("one", "f h")
	p.cached(hit, "f/1", flags)

	p.Env = append(p.Env, "DIGEST=other")
	p.cached(miss, "f/1", flags)
}

func TestEachUseHasItsInputParsedOnce(t *testing.T) {
	p := rulesProject(t, "rules")
	p.finds("f/1 g/2 h/1", "--pass ./server,rules=one --pass ./server,rules=two --pass ./server", "$CC -S a.c b.c")
}

func TestInputIsReadOnceAndSurvivesRestarts(t *testing.T) {
	p := rulesProject(t, "rules")
	p.finds("f/1 h/1", "--pass ./server,rules=one --report report.json --retries 20 --fault crash,rate=0.5 --seed 1", "rm one; $CC -S a.c b.c")
	if p.Report().Restarts == 0 {
		t.Error("the server was never restarted")
	}
}

func TestInputInTheEngine(t *testing.T) {
	p := rulesProject(t, "")
	local, settings := rules().Host(), config.Default()
	settings.Log, settings.Passes = p.Join("log"), []config.Pass{{Local: &local, Dir: p.Path, Options: map[string]string{"rules": "one"}}}
	engine, err := app.Start(t.Context(), app.Options{Settings: settings, Self: testenv.Binary(t)})
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	_, err = engine.Build(app.Command{Args: []string{testenv.GCC(t).CC, "-fchecking", "-S", "a.c", "b.c"}, Dir: p.Path, Stderr: &stderr})
	_, stopErr := engine.Stop()
	testenv.Equal(t, "the error", errors.Join(err, stopErr), nil)
	testenv.Contains(t, stderr.String(), "<f/1>", "<h/1>")
}

func TestSharedServerKeepsEnginesInputsApart(t *testing.T) {
	p := rulesProject(t, "rules")
	server := p.Command("./server", "listen", "127.0.0.1:0")
	stderr, err := server.StderrPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test kills it
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	flags := "--pass grpc://" + regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line) + ",rules=one"
	p.finds("f/1", flags, "$CC -S a.c")
	p.Write("one", "g")
	p.finds("g/2", flags, "$CC -S a.c")
	p.Write("one", "f h")
	p.finds("f/1", flags, "$CC -S a.c")
}

func TestInputInPython(t *testing.T) {
	testenv.Need(t, "/usr/lib/python3/dist-packages/grpc_tools")
	p := newProject(t, "", map[string]string{"a.c": "int x(void), y(void);\nvoid f(void) { x(); }\nvoid g(void) { y(); }\n", "list": "x\ny\n"})
	p.Run("sh", "-ec", `cp "$0"/examples/python/*.py "$0"/examples/python/Makefile .; make stubs PROTO="$0"/proto`, testenv.Root()).OK()
	p.run("--pass ./server.py,list=list", "$CC -S a.c").OK().Says("the result of x is not used", "the result of y is not used")
}

func TestInputOfAConfigFileLiesBesideIt(t *testing.T) {
	p := rulesProject(t, "rules")
	p.Write("sub/gimbal.toml", `pass = ["../server,rules=one"]`)
	p.Write("sub/one", "g")
	p.finds("g/1", "--config sub/gimbal.toml", "$CC -S a.c")
	p.finds("f/1", "--config sub/gimbal.toml --pass ./server,rules=one", "$CC -S a.c")
}

func TestSizeOfAnInput(t *testing.T) {
	p := rulesProject(t, "rules")
	p.Write("most", strings.Repeat("x", host.MaxInput-2)+" g")
	p.Write("empty", "")
	p.finds("g/1", "--pass ./server,rules=most --pass ./server,rules=empty", "$CC -S a.c")
}

func TestBadInputIsRefusedBeforeTheBuild(t *testing.T) {
	p := rulesProject(t, "rules")
	if err := errors.Join(os.Truncate(p.Join("two"), 1<<36), syscall.Mkfifo(p.Join("pipe"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for file, cause := range map[string]string{"absent": "no such file", "pipe": "it is not a regular file", "two": "it is over the limit of 16 MiB"} {
		result := p.run("--pass ./server,rules="+file, "echo built").Says("pass rules, option rules: cannot read " + file + ": " + cause)
		testenv.Equal(t, "the status and output", []any{result.Status, result.Stdout}, []any{2, ""})
	}
	p.Gimbal("passes", "./server").OK().Prints("rules=FILE", "not-in=GLOB")
}

func TestReplayHasTheInput(t *testing.T) {
	p := rulesProject(t, "rules")
	p.Write("loud", "f!")
	const cause = "loud: no shouting"
	failed := p.run("--pass ./server,rules=loud", "$CC -S a.c").Fails().Says(cause)
	snapshot := regexp.MustCompile(`\S+/rules-\w+\.json`).FindString(failed.Stderr)
	p.Take("loud")
	p.Gimbal("replay", "--pass", "./server", snapshot).Fails().Says(cause)
	p.Run("./server", "replay", snapshot).Fails().Says(cause)
	p.Gimbal("replay", "--pass", "./server,rules=one", snapshot).OK().Prints("<f/1>")
	p.Gimbal("replay", "--pass", "./server,in=a.c", snapshot).Fails().Says("in= cannot narrow a replay")
}

func TestGatherOnly(t *testing.T) {
	p := rulesProject(t, "gathered")
	p.finds("f h [g] w", "--pass ./server,both=one,last=two,word=w", "$CC -S a.c")
	p.Write("peek", "peek")
	p.run("--pass ./server,both=peek", "$CC -S a.c").Fails().Says("the option word is declared GatherOnly")

	// The wrappers' directory is named after the digest.
	digest := func(options string) string {
		return p.run("--pass ./server,"+options, "echo $COMPILER_PATH").OK().Stdout
	}
	first := digest("both=one,last=two,word=w")
	testenv.Equal(t, "the digest with other values for Gather", digest("both=one,last=peek,word=v"), first)
	if p.Write("one", "other"); digest("both=one,last=two,word=w") == first {
		t.Error("an input that units get is not in the digest")
	}
}
