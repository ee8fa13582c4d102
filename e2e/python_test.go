package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// addPython puts the Python example into d, and generates its stubs.
func addPython(t *testing.T, d *testenv.Dir) {
	t.Helper()
	testenv.Need(t, "/usr/lib/python3/dist-packages/grpc_tools")
	d.Run("sh", "-ec", `mkdir python; cd "$0"; cp Makefile *.py *.c "$1"`, testenv.Root()+"/examples/python", d.Join("python")).OK()
	d.Run("make", "-C", "python", "stubs", "PROTO="+testenv.Root()+"/proto").OK()
}

func TestPythonExample(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	addPython(t, d)
	temporary, err := os.MkdirTemp("/tmp", "%41 ?#") // short enough for gimbal's sockets, and unfit for a URL
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	d.Env = []string{"TMPDIR=" + temporary}
	result := d.Run("make", "-sC", "python", "PROTO="+testenv.Root()+"/proto", "GIMBAL="+testenv.Binary(t)).OK()
	result.Says("example.c:8:3: warning: the result of fclose is not used [unused-result]")
	if result.Stdout != "4 12\n" {
		t.Errorf("the example printed %q", result.Stdout)
	}

	// Many streams at once, from every compiler, through crashes of the server.
	const source = `volatile int zero;
int close(int);
int main(void) {
	long sum = 0;
	for (unsigned char n = zero; n < 3; n++) sum += 100u / n + -7L % n;
	if (zero) close(1);
	return sum != 249 || 1.0 / zero < 1e300 || (zero && close(2));
}
`
	var makefile strings.Builder
	const copies = 3
	compilers := testenv.Compilers(t)
	for i := range copies * len(compilers) {
		// Each has its own file, since the same finding in several units counts once.
		d.Write(fmt.Sprintf("divide%d.c", i), source)
		fmt.Fprintf(&makefile, "all: p%d\np%[1]d:\n\t%s -O%d -g -fchecking divide%[1]d.c -o $@ && ./$@\n", i, compilers[i/copies].CC, i%copies)
	}
	d.Write("Makefile", makefile.String())
	_, r := run(t, d, "--pass python/server.py,names=close --retries 9 --fault crash,attempt=1", "make", "-j")
	if units := copies * len(compilers); r.Passes[0].Findings != units || r.changed("guard-division") != units || r.Restarts == 0 {
		t.Errorf("want one finding and one change in each of %d units, and a restart: %+v", units, r)
	}
}

func TestCcacheSeesAChangeToWhatAScriptLoads(t *testing.T) {
	t.Parallel()
	c := newCached(t, "ccache", testenv.GCC(t).CC)
	addPython(t, c.Dir)
	edit := func(file, from, to string) { c.Write(file, strings.Replace(c.Read(file), from, to, 1)) }
	const pass = "--pass python/server.py"
	c.under(miss, pass)
	c.under(hit, pass)
	edit("python/passes.py", "is not used", "is lost")
	c.under(miss, pass)

	edit("python/server.py", "= source_digest()", `= ""`)
	c.under(miss, pass)
	c.under(miss, pass)
}
