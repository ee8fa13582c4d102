package strict

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestBuildKeepsItsProcess(t *testing.T) {
	var output strings.Builder
	cmd := exec.Command("sh", "-c", "echo $$ $0; exit 3")
	cmd.Stdout = &output
	before := cmd.String()
	w, err := Start(cmd, testenv.Self(t))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Equal(t, "the end", fmt.Sprint(cmd.Wait()), "exit status 3")
	testenv.Equal(t, "the pid and name", output.String(), fmt.Sprintln(cmd.Process.Pid, "sh"))
	testenv.Equal(t, "the command", cmd.String(), before)
	_, err = w.Stop()
	testenv.Equal(t, "the error", err, nil)
}

func TestBuildInheritsTheSame(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"three": "", "four": "", "seven": ""})
	const parent = `ulimit -Sn 200; trap '' HUP; exec env --block-signal=USR1 "$@" 3<three 4<four 7<seven`
	for _, show := range []string{
		"grep -hE ^Sig(Blk|Ign|Cgt)|^Max|^Umask|^Spec /proc/self/status /proc/self/limits",
		"find /proc/self/fd/ -lname " + d.Path + "/* -printf %f:%l\\n -o -printf %f\\n",
		"env",
	} {
		run := func(role string) string {
			return d.Run("sh", append([]string{"-c", parent, "sh", testenv.Self(t), role}, strings.Fields(show)...)...).OK().Stdout
		}
		testenv.Equal(t, show, run(watchCommand), run("plain"))
	}
}

func TestErrorsAreThoseOfPlainStart(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"data": "", "script": "#!/nowhere\n"})
	for _, name := range []string{"no-such-command", "./missing", "./data", "./script", ""} {
		want := d.Command(name).Start()
		_, got := Start(d.Command(name), testenv.Self(t))
		testenv.Equal(t, name, fmt.Sprintf("%T %[1]v", got), fmt.Sprintf("%T %[1]v", want))
	}
}

// onOwnThread runs f on a thread that then ends, so f may restrict it and its children.
func onOwnThread(f func()) {
	var running sync.WaitGroup
	running.Go(func() {
		runtime.LockOSThread()
		f()
	})
	running.Wait()
}

// Each case is a kernel or a container that lacks something.
func TestRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		call  uint32
		errno unix.Errno
		want  string
	}{
		"forbidden":  {unix.SYS_SECCOMP, unix.EPERM, "the kernel refused the seccomp filter (operation not permitted): a container"},
		"old-kernel": {unix.SYS_SECCOMP, unix.EINVAL, "it needs Linux 5.5 or later"},
		"no-ioctl":   {unix.SYS_IOCTL, unix.EINVAL, "receiving an exec: invalid argument"},
		"no-tracing": {unix.SYS_PROCESS_VM_READV, unix.EPERM, "cannot inspect the build's processes"},
	} {
		t.Run(name, func(t *testing.T) {
			d := testenv.NewDir(t, nil)
			output, err := runWithout(d.Command(testenv.Self(t), watchCommand, "touch", "ran"), test.call, test.errno)
			testenv.Equal(t, "the end", fmt.Sprint(err), "exit status 1")
			testenv.Contains(t, output, "--strict cannot watch the build", test.want)
			testenv.Equal(t, "what the build made", d.Files("*"), nil)
		})
	}
}

func TestKernelWithoutOpenat2(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"a.c": ""})
	output, err := runWithout(d.Command(testenv.Self(t), watchCommand, testenv.GCC(t).CC, "-S", "a.c"), unix.SYS_OPENAT2, unix.ENOSYS)
	testenv.Equal(t, "the error", err, nil)
	testenv.Contains(t, output, "Source:a.c")
}

// runWithout runs a command for which a system call fails.
func runWithout(cmd *exec.Cmd, call uint32, errno unix.Errno) (output string, err error) {
	onOwnThread(func() {
		if _, err = seccomp([]unix.SockFilter{
			{Code: bpfLoad, K: numberOffset},
			{Code: bpfEqual, K: call, Jf: 1},
			{Code: bpfReturn, K: unix.SECCOMP_RET_ERRNO | uint32(errno)},
			{Code: bpfReturn, K: unix.SECCOMP_RET_ALLOW},
		}, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW); err == nil {
			var text []byte
			text, err = cmd.CombinedOutput()
			output = string(text)
		}
	})
	return output, err
}

func TestOnlyOneListener(t *testing.T) {
	d, self := testenv.NewDir(t, nil), testenv.Self(t)
	d.Run(self, watchCommand, self, watchCommand, "touch", "ran").Fails().Says("under a filter with a listener already")
	testenv.Equal(t, "what the build made", d.Files("*"), nil)
}

func TestSelfThatIsNotGimbal(t *testing.T) {
	_, err := Start(exec.Command("true"), "/bin/true")
	testenv.Contains(t, fmt.Sprint(err), "ended before it installed the filter")
}

func TestProcessThatCannotBeRead(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"private.c": `
		#include <sys/prctl.h>
		#include <unistd.h>
		int main(void) { prctl(PR_SET_DUMPABLE, 0); return execl("/bin/true", "true", (char *)0); }`})
	d.Run(testenv.GCC(t).CC, "private.c", "-o", "private").OK()
	cmd := d.Command(testenv.Self(t), watchCommand, "./private")
	var output []byte
	var err error
	onOwnThread(func() {
		_ = unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_SYS_PTRACE, 0, 0, 0) // only root has it to lose
		output, err = cmd.CombinedOutput()
	})
	testenv.Equal(t, "the error", err, nil)
	testenv.Contains(t, string(output), `{Compiler: `, `gimbal cannot see which program "private" started`)
}

func TestDaemonNeitherHoldsStopNorHangs(t *testing.T) {
	release, hold, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	answer, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", `{ read -r line <&3; /bin/true; } >&4 2>&4 &`)
	cmd.Env, cmd.ExtraFiles = []string{"LC_ALL=C"}, []*os.File{release, out}
	testenv.Equal(t, "the unhooked", watched(t, cmd), nil)
	for _, file := range []*os.File{release, out, hold} {
		_ = file.Close()
	}
	line, _ := bufio.NewReader(answer).ReadString('\n')
	_ = answer.Close()
	testenv.Contains(t, line, "Function not implemented")
}

func TestStopReturnsTheWatchersError(t *testing.T) {
	notListener, err := unix.Eventfd(1, unix.EFD_CLOEXEC)
	if err != nil {
		t.Fatal(err)
	}
	w, err := watch(listener(notListener), &inspector{})
	if err != nil {
		t.Fatal(err)
	}
	<-w.done
	_, err = w.Stop()
	testenv.Contains(t, fmt.Sprint(err), "the watch on the build's compilers failed: receiving an exec")
}

// The arguments span many pages, and the stand-in for Clang ignores them.
func TestListIsBounded(t *testing.T) {
	d := testenv.NewDir(t, nil)
	d.Install("/bin/true", d.Join("arm-none-eabi-clang-99"))
	script := fmt.Sprintf("for i in a b; do ./arm-none-eabi-clang-99 -c $(seq -f a-long-name-$i%%g.c %d); done", Limit-1)
	testenv.Equal(t, "the length", len(watched(t, d.Command("sh", "-ec", script))), Limit)
}
