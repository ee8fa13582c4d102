package limits

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// mounted runs commands in a namespace, where disk is a file system of 64 KiB.
func mounted(t *testing.T, dir *testenv.Dir, commands string) testenv.Result {
	t.Helper()
	testenv.Need(t, "unshare", "mount")
	unshare := func(then string) testenv.Result {
		return dir.Run("unshare", "--mount", "--user", "--map-root-user", "bash", "-c", "mkdir -p disk && mount -t tmpfs -o size=64k none disk || exit\n"+then)
	}
	if probe := unshare(""); probe.Status != 0 {
		testenv.NoNamespaces(t, "cannot mount in a user namespace: "+probe.Stderr)
	}
	return unshare(commands)
}

func TestOutputsOutliveTheReaderOfAPipe(t *testing.T) {
	dir := project(t, "quiet")
	// The build goes on only once head has gone, which ends yes by a signal.
	script(dir, `$GIMBAL run --pass stats --pass callgraph,json=graph.json --report report.json --sarif x.sarif -- \
		sh -c 'yes; echo $? >yes.status; make -s' 2>&1 | head -1; exit ${PIPESTATUS[0]}`).OK()
	testenv.Equal(t, "the status of yes", dir.Read("yes.status"), "141\n")
	testenv.Equal(t, "units", dir.Report().Units, 1)
	dir.ReadJSON("x.sarif", new(any))
	testenv.Contains(t, dir.Read("graph.json"), "quiet")

	script(dir, `{ yes; $GIMBAL passes; } | head -1`).OK().Quiet()
}

func TestFullDiskKeepsTheLastOutputs(t *testing.T) {
	dir := project(t)
	dir.Write("a.c", source(numbered("nags", 20)...))
	// The second file is mounted by itself, so it can only be written in place.
	result := mounted(t, dir, `echo old | tee disk/x.sarif disk/alone >alone.sarif; mount --bind disk/alone alone.sarif
		cat /dev/zero >disk/filler
		for sarif in disk/x.sarif alone.sarif; do
			$GIMBAL run --pass $PASS --report report.json --sarif $sarif -- make -sB; echo $?; cat $sarif
		done
		$GIMBAL new disk/mylint; echo $?
		find disk -mindepth 1 ! -name mylint | sort; ls -A | grep '^\.'`)
	result.Says("cannot write disk/x.sarif: no space left on device", "cannot write alone.sarif: no space left on device")
	testenv.Equal(t, "statuses and files", result.Stdout, "1\nold\n1\nold\n2\ndisk/alone\ndisk/filler\ndisk/x.sarif\n")
	testenv.Equal(t, "the report's units", dir.Report().Units, 1)
}

func TestFileThatCannotBeReplacedIsWrittenInPlace(t *testing.T) {
	dir := project(t, "quiet")
	long := strings.Repeat("old\n", 10_000)
	for _, name := range []string{"report.json", "graph.json", "x.sarif", "locked/report.json", "locked/graph.json", "locked/kept", "alone"} {
		dir.Write(name, long)
	}
	result := mounted(t, dir, `mount --bind locked locked; mount -o remount,bind,ro locked
		mount --bind report.json locked/report.json; mount --bind graph.json locked/graph.json; mount --bind x.sarif alone
		$GIMBAL run --pass callgraph,json=locked/graph.json --report locked/report.json --sarif alone -- make -s || exit
		for refused in '--pass stats --report locked/new' '--pass stats --report locked/kept' '--pass callgraph,json=locked/kept'; do
			$GIMBAL run $refused -- echo built; echo $?
		done`)
	result.Says("the report: locked/new: read-only file system", "the report: locked/kept: read-only", "json: cannot write locked/kept: read-only")
	testenv.Equal(t, "statuses", result.Stdout, "2\n2\n2\n")
	for _, name := range []string{"report.json", "graph.json", "x.sarif"} {
		dir.ReadJSON(name, new(any))
	}
}

func TestOutputsFollowLinks(t *testing.T) {
	dir := project(t, "quiet")
	script(dir, `set -e; mkdir -p a/b; ln -s a/b deep; ln -s ../../report.json a/b/dangling; ln -s loop loop
		$GIMBAL run --pass stats --report deep/dangling --sarif deep/../x.sarif -- make -s; test -L a/b/dangling`).OK()
	testenv.Equal(t, "units", dir.Report().Units, 1)
	dir.ReadJSON("a/x.sarif", new(any))
	run(t, dir, "--sarif deep/dangling -- true").Fails().Says("cannot be both the report and the SARIF file")
	run(t, dir, "--sarif loop -- true").Fails().Says("loop: too many levels of symbolic links")
}

func TestOutputsToDescriptors(t *testing.T) {
	dir := project(t, "quiet")
	script(dir, `set -e; { echo 1; $GIMBAL run --pass stats --report /dev/stdout --sarif /dev/fd/7 -- make -s; echo 2; } >both 7>&1
		$GIMBAL run --pass stats --report >(cat >report.json) -- make -sB; wait $!`).OK()
	values := 0
	for decoder := json.NewDecoder(strings.NewReader(dir.Read("both"))); decoder.Decode(new(any)) == nil; {
		values++
	}
	testenv.Equal(t, "values in the file", values, 4)
	testenv.Equal(t, "units", dir.Report().Units, 1)
	for _, number := range []string{"0", "4", "63"} { // for reading; gimbal's own, or closed; closed
		run(t, dir, "--sarif /dev/fd/"+number+" -- true").Fails().Says("given no descriptor " + number)
	}
}
