package machines

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	passes = " --pass SERVER --pass forbid-calls,names=system "
	// distccd gives up root, so it runs as a user without privileges.
	asUser  = "unshare --user --map-user=1000 --map-group=1000 "
	distccd = " --allow 192.0.2.1 --jobs 2 --log-stderr --log-level info --nice 0 --pid-file "
)

// via starts a command. In a new directory, distcc remembers no host that has failed.
func (p *project) via(hosts string) string {
	return "DISTCC_DIR=" + p.t.TempDir() + " DISTCC_PAUSE_TIME_MSEC=20 DISTCC_HOSTS=" + hosts + " "
}

func newDistccProject(t *testing.T) *project {
	testenv.Need(t, "distcc", "distccd")
	p := newProject(t)
	if result := p.do(asUser + "true"); result.Status != 0 {
		testenv.NoNamespaces(t, "cannot make a user namespace: "+result.Stderr)
	}
	return p
}

// worker starts a command that ends in distccd's options. Since that makes a
// process group of its own, it returns the means to kill both.
func (p *project) worker(on *machine, command string) (d *daemon, kill func()) {
	p.t.Helper()
	d = on.start(p.words(asUser+"env "+command+distccd, p.Join(on.pid+".pid"))...)
	d.await("daemon started")
	group, err := strconv.Atoi(strings.TrimSpace(p.Read(on.pid + ".pid")))
	if err != nil {
		p.t.Fatal(err)
	}
	kill = func() {
		if d.cmd.ProcessState == nil && group > 1 {
			_ = syscall.Kill(-group, syscall.SIGKILL)
			_ = d.cmd.Process.Kill()
			group = 0
		}
	}
	p.t.Cleanup(kill)
	return d, kill
}

func TestDistccWorkersRunThePasses(t *testing.T) {
	p := newDistccProject(t)
	want := p.local(passes)
	good, _ := p.worker(p.add(), "SEEN_FILE=good gimbal worker"+passes+"--")
	p.worker(p.add(), "SEEN_FILE=other gimbal worker --pass SERVER,unused=1 --pass forbid-calls,names=system --")

	p.do(p.via("192.0.2.2")+"DISTCC_FALLBACK=0 SEEN_FILE=here gimbal run --distcc"+passes+"-- make -j2 CC=distcc~gcc-12").OK().Says("u0.c:3:", "u5.c:3:")
	p.made(want)
	if there, here := p.seenBy("good"), p.seenBy("here"); there != 2*units || here != 0 {
		t.Errorf("the worker saw %d functions, and the client %d", there, here)
	}

	// The hosts may come from a file, and the compiler by its path.
	one := map[string]string{"u0.o": want["u0.o"]}
	p.Write("file/hosts", "192.0.2.2\n")
	result := p.do("DISTCC_DIR=file gimbal run --distcc" + passes + "-- distcc " + testenv.GCC(t).CC + " -fchecking -c u0.c").OK().
		Says("the counts below leave out the units that distcc's workers compiled")
	if p.made(one); p.seenBy("good") != 2 || strings.Count(result.Messages(), "gimbal:") != 1 {
		t.Error("the unit did not go quietly to the worker:", result.Stderr)
	}

	const build = " gimbal run --distcc" + passes + "-- make u0.o CC=distcc~gcc-12"
	p.do(p.via("192.0.2.3") + "DISTCC_FALLBACK=0" + build).Fails().Says("differ from the client's")
	p.do(p.via("192.0.2.3")+build).OK().Says("retrying locally", "u0.c:3:")
	p.made(one)
	p.do(p.via("192.0.2.3") + "DISTCC_FALLBACK=0 distcc gcc-12 -c u0.c").Fails() // a client that wants no pass
	if p.seenBy("other") > 0 {
		t.Error("a worker ran other passes than its client's")
	}

	testenv.Need(t, "/usr/bin/gcc-11")
	p.Run("sh", "-ec", "mkdir old; ln -s /usr/bin/gcc-11 old/gcc-12").OK()
	p.worker(p.add(), "PATH="+p.Join("old")+":/usr/bin gimbal worker"+passes+"--")
	p.do(p.via("192.0.2.4")+"DISTCC_FALLBACK=0"+build).Fails().Says("differ from the client's", "-11.")

	p.do(p.via("192.0.2.2") + "DISTCC_FALLBACK=0 gimbal run --distcc" + passes + "-- make u0.o CC=distcc").OK().Says("u0.c:3:")
	if p.seenBy("good") != 2 {
		t.Error("distcc's default compiler did not reach the worker")
	}

	good.signal(syscall.SIGTERM)
	_, _ = good.scan("") // to its end, which needs distccd's too
}

func TestDistccWorkerAddsTheRuntime(t *testing.T) {
	p := newDistccProject(t)
	p.Write("spin.c", "int main(void) { for (;;) continue; }\n")
	p.worker(p.add(), "gimbal worker --pass loop-checks --")
	p.do(p.via("192.0.2.2") + "DISTCC_FALLBACK=0 gimbal run --distcc --pass loop-checks -- distcc gcc-12 -fchecking -c spin.c").OK()
	p.Run(testenv.GCC(t).CC, "spin.o").OK()
	p.Run("env", "GIMBAL_FUEL=5", "./a.out").Fails().Says("ran out in the loop at spin.c:1")
}

func TestABuildOutlivesADistccWorker(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"killed", "cut off"} {
		t.Run(name, func(t *testing.T) {
			p := newDistccProject(t)
			want := p.local(passes)
			on := p.add()
			_, kill := p.worker(on, "HOLD=1 gimbal worker"+passes+"--")
			p.worker(p.add(), "SEEN_FILE=survivor gimbal worker"+passes+"--")
			build := p.start(p.words(p.via("192.0.2.2/1~192.0.2.3/1") + "DISTCC_IO_TIMEOUT=5 gimbal run --distcc" + passes + "-- make -j2 CC=distcc~gcc-12")...)
			p.awaitHold()
			if name == "killed" {
				kill()
			} else {
				on.cutOff()
			}
			if said := build.succeeds(); strings.Count(said, "[forbid-calls]") != units {
				t.Errorf("each finding must come once:\n%s", said)
			}
			if p.made(want); p.seenBy("survivor") == 0 {
				t.Error("the other worker did nothing")
			}
		})
	}
}

func TestPlainDistccNeverSkipsAPass(t *testing.T) {
	p := newDistccProject(t)
	p.do("gimbal run" + passes + "-- make u0.o").OK()
	want := p.Take("*.o")
	p.Write("allowed", testenv.GCC(t).CC+"\n")
	p.worker(p.add(), "DISTCC_CMDLIST="+p.Join("allowed")+" distccd --daemon --no-detach")
	const asNamed = "DISTCC_NO_REWRITE_CROSS=1 "
	p.do(p.via("192.0.2.2") + asNamed + "DISTCC_FALLBACK=0 make u0.o CC=distcc~gcc-12").OK()
	if p.Take("*.o")["u0.o"] == want["u0.o"] {
		t.Fatal("the passes change nothing")
	}

	for command, says := range map[string]string{
		"-- make u0.o CC=distcc~gcc-12":                                 "kept on this machine",
		"-- make u0.o CC=/usr/lib/distcc/gcc-12":                        "kept on this machine",
		"-- make u0.o CC=distcc~gcc-12 DISTCC_HOSTS=192.0.2.2":          "kept on this machine",
		"-- make u0.o CC=/usr/bin/distcc~gcc-12 DISTCC_HOSTS=192.0.2.2": "must not send this unit",
		"--distcc -- make u0.o CC=/usr/bin/distcc~gcc-12":               "call distcc by that name",
		"--distcc -- make u0.o CC=distcc~gcc-12":                        "running locally instead",
	} {
		p.do(p.via("192.0.2.2")+asNamed+"gimbal run"+passes+command).OK().Says(says, "u0.c:3:")
		p.made(want)
	}
	for flags, says := range map[string]string{"--report r": "would miss", "--sarif s": "would miss", "--pass callgraph": "sums over the whole build"} {
		p.do("gimbal run --distcc"+passes+flags+" -- make").Fails().Says(says, "grpc://")
	}
	p.do("gimbal worker" + passes).Fails().Says("another user than root")
}
