package machines

// A network is a bridge and its machines, each a namespace that lasts as long as
// the test. None is attached to the real network.

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A machine runs commands in its test's directory.
type machine struct {
	t       *testing.T
	dir     *testenv.Dir
	address string
	pid     string   // of the process that holds the namespace
	hub     *machine // which has the bridge
	others  int
}

// In a hub, this name has the addresses of the first two other machines.
const pool = "pool.test"

// newHub makes a network, with the machine on which builds start.
func newHub(t *testing.T, dir *testenv.Dir) *machine {
	testenv.Need(t, "ip", "nsenter", "unshare")
	hub := &machine{t: t, dir: dir, address: "192.0.2.1"}
	hub.hub = hub
	unshare := []string{"unshare", "--net", "--mount"}
	if os.Geteuid() != 0 {
		unshare = append(unshare, "--user", "--map-root-user")
	}
	dir.Write("hosts", fmt.Sprintf("127.0.0.1 localhost\n192.0.2.2 %s\n192.0.2.3 %[1]s\n", pool))
	const setUp = "mount --bind hosts /etc/hosts; ip link set lo up; " +
		"ip link add name hub type bridge; ip address add 192.0.2.1/24 dev hub; ip link set hub up"
	if err := hub.hold(unshare, setUp); err != nil {
		testenv.NoNamespaces(t, "cannot make a network namespace, which takes root or user namespaces: "+err.Error())
	}
	return hub
}

func (m *machine) hold(unshare []string, setUp string) error {
	holder := m.dir.Command(unshare[0], append(unshare[1:], "sh", "-ec", setUp+"; echo held >&2; exec cat")...)
	if _, err := holder.StdinPipe(); err != nil { // so that it ends even if the test is killed
		return err
	}
	d := launch(m.t, holder)
	m.pid = strconv.Itoa(holder.Process.Pid)
	_, err := d.scan("held")
	return err
}

// add attaches another machine.
func (m *machine) add() *machine {
	m.others++
	other := &machine{t: m.t, dir: m.dir, address: fmt.Sprintf("192.0.2.%d", m.others+1), hub: m}
	if err := other.hold(m.enter("unshare", "--net"), "ip link set lo up"); err != nil {
		m.t.Fatal(err)
	}
	m.run("sh", "-ec", fmt.Sprintf("ip link add name to%s type veth peer name eth0 netns %[1]s; ip link set to%[1]s master hub up", other.pid)).OK()
	other.run("sh", "-ec", fmt.Sprintf("ip address add %s/24 dev eth0; ip link set eth0 up", other.address)).OK()
	return other
}

// cutOff drops the machine's packets, and tells neither end.
func (m *machine) cutOff() { m.hub.run("ip", "link", "set", "to"+m.pid, "nomaster").OK() }

func (m *machine) enter(command ...string) []string {
	enter := []string{"nsenter", "--target", m.pid, "--net", "--mount", "--wdns=" + m.dir.Path}
	if os.Geteuid() != 0 {
		enter = append(enter, "--user", "--preserve-credentials")
	}
	return slices.Concat(enter, []string{"env"}, command)
}

// run runs a command, which may start with NAME=VALUE.
func (m *machine) run(command ...string) testenv.Result {
	m.t.Helper()
	command = m.enter(command...)
	return m.dir.Run(command[0], command[1:]...)
}

func (m *machine) start(command ...string) *daemon {
	command = m.enter(command...)
	return launch(m.t, m.dir.Command(command[0], command[1:]...))
}

// A daemon is a process that runs beside the test, until that ends at the latest.
type daemon struct {
	t      *testing.T
	cmd    *exec.Cmd
	stderr *bufio.Scanner
	said   strings.Builder
}

func launch(t *testing.T, cmd *exec.Cmd) *daemon {
	t.Helper()
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return &daemon{t: t, cmd: cmd, stderr: bufio.NewScanner(stderr)}
}

func (d *daemon) scan(text string) (line string, err error) {
	for d.stderr.Scan() {
		line := d.stderr.Text()
		if d.said.WriteString(line + "\n"); text != "" && strings.Contains(line, text) {
			return line, nil
		}
	}
	return "", fmt.Errorf("%s: %w before %q:\n%s", d.cmd, io.EOF, text, &d.said)
}

// await returns the next line of standard error that holds the text.
func (d *daemon) await(text string) string {
	d.t.Helper()
	line, err := d.scan(text)
	if err != nil {
		d.t.Fatal(err)
	}
	return line
}

func (d *daemon) signal(signal syscall.Signal) {
	d.t.Helper()
	if err := d.cmd.Process.Signal(signal); err != nil {
		d.t.Fatal(err)
	}
}

// succeeds waits for the end, and returns all of standard error.
func (d *daemon) succeeds() string {
	d.t.Helper()
	_, _ = d.scan("")
	if err := d.cmd.Wait(); err != nil {
		d.t.Fatalf("%s: %v\n%s", d.cmd, err, &d.said)
	}
	return d.said.String()
}
