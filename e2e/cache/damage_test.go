package cache

import (
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestDamagedShimIsRebuilt(t *testing.T) {
	p := newProject(t)
	p.relocate()
	p.Gimbal(p.build()...).OK().Says(finding) // the fast path now leads to the shim
	for _, how := range damages() {
		p.damage(p.shim, how)
		p.Gimbal(p.build()...).OK().Says(finding)
		p.Gimbal(p.build()...).OK().Says(finding)
		testenv.Equal(t, "builds", p.Take("builds")["builds"], "built\n")
	}
	for _, flags := range [][]string{p.flags("--pass", "stats"), p.flags("--pin")} {
		p.damage(p.shim, truncated)
		p.Run(p.cc, "-fplugin="+plugin(p.Gimbal(flags...)), "-E", "a.c").OK().Quiet()
		testenv.Equal(t, "builds", p.Take("builds")["builds"], "built\n")
	}
}

func TestDamagedShimIsRebuiltFromSource(t *testing.T) {
	testenv.Long(t)
	p := newProject(t)
	p.Gimbal(p.build()...).OK()
	p.damage(p.shim, truncated)
	p.Gimbal(p.build()...).OK().Says(finding)
}

func TestDamagedScriptsAreWrittenAgain(t *testing.T) {
	p := newProject(t)
	p.Gimbal(p.build()...).OK()
	for _, path := range []string{p.only("cache/hooks/*/cc1.known/*"), p.only("cache/hooks/*/cc1")} {
		whole := testenv.ReadFile(t, path)
		for _, how := range damages() {
			p.damage(path, how)
			p.Gimbal(p.build()...).OK().Says(finding)
			testenv.Equal(t, path, testenv.ReadFile(t, path), whole)
		}
	}
	// GCC would silently pass over it.
	p.must(os.Chmod(p.only("cache/hooks/*/cc1"), 0o644))
	p.Gimbal(p.build()...).OK().Says(finding)

	// What is whole stays: this run cannot take the slow path.
	p.Gimbal("run", "--pass", "forbid-calls,names=system", "--", "env", "GIMBAL_SELF=false", p.cc, "-S", "a.c").OK().Says(finding)
}

func TestDamagedPINClientIsWrittenAgain(t *testing.T) {
	p := newProject(t)
	client := plugin(p.Gimbal(p.flags("--pin")...))
	p.damage(client, holed)
	testenv.Equal(t, "client", plugin(p.Gimbal(p.flags("--pin")...)), client)
	p.Run(p.cc, "-fplugin="+client, "-E", "a.c").OK().Quiet()
}

func TestDamagedServerIsRebuilt(t *testing.T) {
	p := newProject(t)
	p.writeTinyPass("whole")
	p.wantTinyPassRan(p.Gimbal("passes", "./tiny"), "whole")
	server := p.only("cache/passes/*")
	whole := testenv.ReadFile(t, server)
	for _, how := range []damage{zeroed, holed} {
		p.damage(server, how)
		p.wantTinyPassRan(p.Gimbal("passes", "./tiny"), "whole")
		if testenv.ReadFile(t, server) != whole {
			t.Error("the server is still damaged")
		}
	}
	p.damage(server, truncated)
	p.Gimbal("doctor", p.cc).OK().Prints("removed " + server)
}

func TestDoctorMendsAndTells(t *testing.T) {
	p := newProject(t)
	p.relocate()
	client := plugin(p.Gimbal(p.flags("--pin")...))
	// A whole plugin without a seal is another release's.
	unsealed, _, _ := strings.Cut(testenv.ReadFile(t, p.warm), "\n# gimbal's checksum")
	p.Write("cache/shims/other/gimbal.so", unsealed)
	p.damage(p.shim, truncated)
	p.damage(client, holed)
	p.Gimbal("doctor", p.cc).OK().Prints("removed "+p.shim+", which was damaged", "removed "+client, "'gimbal flags --pin'", "ok    "+p.cc)
	testenv.Equal(t, "builds", p.Read("builds"), "built\n")
	testenv.Equal(t, "shims", len(p.Files("cache/shims/*/gimbal.so")), 2)
	if said := p.Gimbal("doctor", p.cc).OK().Stdout; strings.Contains(said, "damaged") {
		t.Error(said)
	}
}
