package limits

import (
	"context"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// children starts processes that do what they can to get away, and lists their ids in a file.
const children = `
note='echo $$; exec sleep 600 >/dev/null 2>&1'
{
	setsid sh -c "$note" &
	(env -i setsid sh -c "trap '' TERM HUP; $note" &) &
	setsid sh -c "setsid sh -c '$note' & $note" &
	(true &)
} </dev/null 2>/dev/null | cat >>children
`

func processes(t *testing.T, list string) (pids []int) {
	t.Helper()
	for field := range strings.FieldsSeq(list) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			t.Fatal(err)
		}
		pids = append(pids, pid)
	}
	return pids
}

func wantGone(t *testing.T, dir *testenv.Dir, count int) {
	t.Helper()
	pids := processes(t, dir.Read("children"))
	testenv.Equal(t, "children", len(pids), count)
	for _, pid := range pids {
		if syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d has outlived the run", pid)
		}
	}
}

func TestPassesChildrenEndButTheBuildsDaemonsStay(t *testing.T) {
	dir := project(t, "spawns")
	dir.Write("children.sh", children)
	dir.Write("build", "#!/bin/sh\n(setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $! >daemon)\nmake -s\n")
	run(t, dir, "-- ./build").OK()
	wantGone(t, dir, 4)
	daemon := processes(t, dir.Read("daemon"))[0]
	if syscall.Kill(daemon, syscall.SIGKILL) != nil {
		t.Error("the build's daemon is gone")
	}
}

func TestChildrenOfADeadServerEnd(t *testing.T) {
	dir := project(t, "quits")
	dir.Write("children.sh", children)
	run(t, dir, "--retries 1 -- make -s").Fails().Says("exit status 3")
	wantGone(t, dir, 8)
}

func TestPassesChildrenEndIfGimbalIsKilled(t *testing.T) {
	dir := project(t, "spawns")
	dir.Write("children.sh", children)
	dir.Env = append(dir.Env, "TMPDIR="+t.TempDir()) // which a killed engine leaves untidy
	dir.Write("build", "#!/bin/sh\nmake -s && kill -KILL $PPID\n")
	testenv.Equal(t, "status", run(t, dir, "-- ./build").Status, -1)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // before they would end by themselves
	defer cancel()
	for _, pid := range processes(t, dir.Read("children")) {
		if err := proc.Await(ctx, pid); err != nil {
			t.Error(err)
		}
	}
}

func TestChildrenOfAPINServerEnd(t *testing.T) {
	dir := project(t, "quiet")
	dir.Write("children.sh", children)
	server := dir.InstallPIN("pin", "passes")
	dir.Run("mv", server, "pin/real").OK()
	// A script does not get its first argument, which is the port. So the wrapper is a program.
	dir.Write("wrapper.c", `#include <stdlib.h>
#include <unistd.h>
int main(int, char** argv) { return system("sh children.sh") || execv("pin/real", argv); }`)
	script(dir, "g++ wrapper.c -o pin/pin_server && rm wrapper.c").OK()
	dir.Env = append(dir.Env, "PIN_ECHO=early")
	dir.Gimbal("run", "--pass", "pin:"+server, "--", "make", "-s").OK()
	wantGone(t, dir, 4)
}
