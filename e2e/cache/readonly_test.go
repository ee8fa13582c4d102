package cache

import (
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// In the user namespace, every user is root.
const spare = "tmp/gimbal-cache-0"

func (p *project) wantOnlyTheFinding(result testenv.Result) {
	p.t.Helper()
	if result.OK().Says(finding); strings.Contains(result.Stderr, "gimbal: warning") {
		p.t.Error(result.Stderr)
	}
}

func TestWarmReadOnlyCache(t *testing.T) {
	p := newProject(t)
	p.relocate()
	p.writeTinyPass("first")
	p.Gimbal(p.build()...).OK()
	p.wantTinyPassRan(p.Gimbal("passes", "./tiny"), "first")
	client := plugin(p.Gimbal(p.flags("--pin")...))

	p.wantOnlyTheFinding(p.readOnly(p.build()...))
	p.wantTinyPassRan(p.readOnly("passes", "./tiny"), "first")
	testenv.Equal(t, "client", plugin(p.readOnly(p.flags("--pin")...)), client)
	testenv.Equal(t, "shim", plugin(p.readOnly(p.flags("--pass", "stats")...)), p.shim)
	testenv.Equal(t, "the spare's files", p.Run("ls", spare).OK().Stdout, "gimbal.log\nrecords\n")

	p.writeTinyPass("second")
	p.wantTinyPassRan(p.readOnly("passes", "./tiny"), "second")
	p.Write("tiny/main.go", "package main\nbroken\n")
	p.readOnly("passes", "./tiny").Fails().Says("./tiny does not build", "tiny/main.go:2")
}

func TestReadOnlyCacheNeedsOnlyTheShim(t *testing.T) {
	p := newProject(t)
	p.relocate()
	p.wantOnlyTheFinding(p.readOnly(p.build()...))
	p.only(spare + "/hooks/*/cc1.known/*")
	p.Run(p.cc, "-fplugin="+plugin(p.readOnly(p.flags("--pin")...)), "-E", "a.c").OK().Quiet()
	p.readOnly("doctor", p.cc).OK().Prints("ok    the cache " + p.Join("cache") + ", which is read-only")

	p.readOnly("run", "--pass", "stats", "--retries", "0", "--fault", "crash,rate=1", "--", p.cc, "-S", "a.c").Fails().
		Says(p.Join(spare + "/snapshots"))
}

func TestReadOnlyHooksGetAFastPath(t *testing.T) {
	p := newProject(t)
	twice := []string{"run", "--pass", "forbid-calls,names=system", "--", "sh", "-ec", "$0 -S a.c; GIMBAL_SELF=false $0 -S a.c", p.cc}
	p.Gimbal(twice...).OK()
	// As after a copy that keeps no times.
	p.Run("touch", p.only("cache/hooks/*/cc1.known/*")).OK()
	p.wantOnlyTheFinding(p.readOnly(twice...))

	p.damage(p.only("cache/hooks/*/cc1.known/*"), truncated)
	p.wantOnlyTheFinding(p.readOnly(twice...))
}

func TestReadOnlyCacheWithoutAShim(t *testing.T) {
	p := newProject(t)
	says := []string{"the cache " + p.Join("cache") + " is read-only", "gimbal doctor", "GIMBAL_CACHE"}
	p.Gimbal(p.build()...).OK()
	p.damage(p.shim, truncated)
	p.readOnly(p.build()...).Fails().Says(says...).Says(p.shim + " is damaged")
	p.readOnly("doctor", p.cc).Fails().Prints("FAIL  the cache", p.shim+" is damaged, and cannot be removed")

	p.must(os.Remove(p.shim))
	p.readOnly(p.build()...).Fails().Says(says...).Says("no plugin for /usr/bin/")
	p.readOnly(p.flags("--pass", "stats")...).Fails().Says(says...)

	p.Run("sh", "-c", "rm -r cache/*").OK()
	p.readOnly(p.build()...).Fails().Says(says...).Says("no plugin for any compiler")
}

func TestUnfitSpareIsRefused(t *testing.T) {
	p := newProject(t)
	p.mounted("mount -t tmpfs -o noexec none tmp", p.build()...).Fails().Says("read-only file system", "noexec", "TMPDIR")
	p.must(os.Mkdir(p.Join(spare), 0o700))
	p.must(os.Chmod(p.Join(spare), 0o777))
	p.readOnly(p.build()...).Fails().Says("mode 0700", "TMPDIR")
}
