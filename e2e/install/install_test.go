package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestPackages(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "dpkg-deb")
	d := openDir(t)
	d.Run("sh", "-c", `cd "$0" && packaging/package.sh "$@"`, testenv.Root(), testenv.Binary(t), d.Path).OK()
	for _, prefix := range unpack(t, d, d.Path) {
		runMainJob(t, prefix+"/bin/gimbal", prefix+"/share/doc/gimbal/examples/demo", false)
	}
}

func TestInstallFromACloneThatIsThenDeleted(t *testing.T) {
	t.Parallel()
	testenv.Long(t)
	d := openDir(t)
	d.Run("git", "clone", "file://"+testenv.Root(), "clone").OK()
	d.Run("env", "GOBIN="+d.Join("gobin"), "go", "-C", "clone", "install", "./cmd/gimbal").OK()
	d.Run("make", "-C", "clone", "package").OK()
	prefixes := unpack(t, d, "clone/build/package")
	d.Run("rm", "-rf", "clone").OK()
	for _, gimbal := range []string{d.Join("gobin/gimbal"), prefixes[0] + "/bin/gimbal", prefixes[1] + "/bin/gimbal"} {
		runMainJob(t, gimbal, prefixes[0]+"/share/doc/gimbal/examples/demo", true)
	}
}

// openDir makes a directory that other users can read.
func openDir(t *testing.T) *testenv.Dir {
	t.Helper()
	d := testenv.NewDir(t, nil)
	d.Run("chmod", "755", ".", "..").OK()
	return d
}

// unpack extracts and checks the .deb and the tarball in from, and returns their prefixes.
func unpack(t *testing.T, d *testenv.Dir, from string) []string {
	t.Helper()
	control := d.Run("sh", "-ec", `dpkg-deb -x "$0"/gimbal_*.deb deb
		mkdir tar && tar -C tar --strip-components=1 -xf "$0"/gimbal-*.tar.gz
		dpkg-deb -e "$0"/gimbal_*.deb control
		(cd deb && md5sum --quiet -c ../control/md5sums)
		test "$(find deb -type f | wc -l)" = "$(wc -l <control/md5sums)"
		rm deb/usr/share/lintian/overrides/gimbal && rmdir deb/usr/share/lintian/overrides deb/usr/share/lintian
		diff -r deb/usr tar
		dpkg-deb -f "$0"/gimbal_*.deb`, from).OK().Quiet().Stdout
	version, _, _ := strings.Cut(d.Run("tar/bin/gimbal", "version").OK().Stdout, "\n")
	testenv.Contains(t, control, "Version: "+strings.TrimPrefix(version, "gimbal ")+"\n", "Depends: g++, gcc-12-plugin-dev, libprotozero-dev\n")
	for _, file := range []string{
		"bash-completion/completions/gimbal", "zsh/vendor-completions/_gimbal", "fish/vendor_completions.d/gimbal.fish",
		"doc/gimbal/copyright", "doc/gimbal/licenses/google.golang.org/grpc/LICENSE", "doc/gimbal/docs/install.md",
		"doc/gimbal/proto/gimbal/v1/pass.proto", "doc/gimbal/examples/python/server.py",
		"doc/gimbal/LICENSE", "doc/gimbal/changelog.gz", "man/man1/gimbal.1.gz",
		"doc/gimbal/examples/check/compile_commands.json", "doc/gimbal/examples/fuzz/fuzz.c",
	} {
		if d.Read("tar/share/"+file) == "" {
			t.Errorf("%s is empty", file)
		}
	}
	d.Run("gzip", "-dc", "tar/share/man/man1/gimbal-run.1.gz").OK().Prints("--on-failure")
	return []string{d.Join("deb/usr"), d.Join("tar")}
}

// runMainJob builds the demo as a new user, who is nobody if the test is root.
// Unless cold, the user's cache starts with the tests' shim.
func runMainJob(t *testing.T, gimbal, demo string, cold bool) {
	t.Helper()
	home := openDir(t)
	if !cold {
		flag := strings.Fields(home.Gimbal("flags", "--pass", "identity", "--socket", "/unused").OK().Stdout)[0]
		home.Run("sh", "-c", `mkdir -p .cache/gimbal/shims && cp -r "$(dirname `+strings.TrimPrefix(flag, "-fplugin=")+`)" .cache/gimbal/shims`).OK()
	}
	command := []string{"env", "-i", "LC_ALL=C", "HOME=" + home.Path, "PATH=" + filepath.Dir(gimbal) + ":/usr/bin", "sh", "-ec", `
		cp "$0"/* .
		gimbal run --isolate --pass stats --pass forbid-calls,names=gets+system --pass lower-switch --report report.json -- make -sj8
		./calc '2 3 4 * +'
		gimbal doctor gcc
		gimbal new mylint`, demo}
	if os.Getuid() == 0 {
		home.Run("chown", "-R", "nobody", ".").OK()
		command = slices.Concat([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, command)
	}
	result := home.Run(command[0], command[1:]...).OK().Says("report.c:9:")
	testenv.Contains(t, result.Stdout, "2 3 4 * + = 14\n", "ok    the cache "+home.Join(".cache/gimbal"))
	testenv.Contains(t, home.Read("report.json"), `"units": 3,`, `"changed": 1,`)
}

func TestCompletions(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	for typed, want := range map[string][]string{
		"doc":                                 {"doctor"},
		"passes lower":                        {"lower-switch"},
		"run --pass forb":                     {"forbid-calls"},
		"serve --pass=forb":                   {"forbid-calls"},
		"replay --pass forbid-calls,n":        {"forbid-calls,names=", "forbid-calls,not-in="},
		"run --pass lower-switch,at=late,mod": {"lower-switch,at=late,mode=tree", "lower-switch,at=late,mode=linear"},
		"run --pass ./mine,at=l":              {"./mine,at=late"},
		"run --on-failure=":                   {"error", "skip"},
	} {
		got := strings.Fields(d.Gimbal(strings.Fields("__completeNoDesc " + typed)...).OK().Stdout)
		if !slices.Equal(got[:len(got)-1], want) {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
	d.Write("gimbal.bash", d.Gimbal("completion", "bash").OK().Stdout)
	testenv.Contains(t, d.Run("bash", "-c", ". ./gimbal.bash && complete -p gimbal").OK().Stdout, "__start_gimbal")
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	d.Env = []string{"CC=", "CXX=", "PATH=" + d.Join("bin")}
	doctor := func(status int, args ...string) string {
		t.Helper()
		result := d.Gimbal(append([]string{"doctor"}, args...)...).Quiet()
		if result.Status != status {
			t.Errorf("status %d, want %d:\n%s", result.Status, status, result.Stdout)
		}
		return result.Stdout
	}
	testenv.Contains(t, doctor(1), "FAIL  no GCC is in PATH", "apt-get install g++", "go is not in PATH")

	// Each compiler counts once, however many names it has.
	compilers := testenv.Compilers(t)
	d.Run("/bin/mkdir", "bin").OK()
	d.Run("/bin/ln", "-s", "/usr/bin/as", "/usr/bin/ld", "bin").OK()
	for _, c := range compilers {
		d.Run("/bin/ln", "-s", c.CC, c.CXX, "bin").OK()
		d.Run("/bin/ln", "-s", c.CC, "bin/"+c.Name+"-cc").OK()
	}
	if said := doctor(0); strings.Count(said, ", GCC ") != len(compilers) {
		t.Errorf("want %d compilers:\n%s", len(compilers), said)
	}

	gcc := testenv.GCC(t).CC
	d.Write("bare/gcc", "#!/bin/sh\ncase $1 in -print-file-name=plugin) echo plugin ;; *) exec "+gcc+" \"$@\" ;; esac\n")
	d.Write("deaf/gcc", "#!/bin/sh\nunset COMPILER_PATH\nfor arg; do shift; case $arg in -B*) ;; *) set -- \"$@\" \"$arg\" ;; esac; done\nexec "+gcc+" \"$@\"\n")
	d.Write("deaf/g++", "#!/bin/sh\n")
	testenv.Contains(t, doctor(1, "bare/gcc", "deaf/gcc", "absent", gcc),
		"sudo apt-get install gcc-12-plugin-dev", "sudo apt-get install g++", "a trial run reached no pass", "FAIL  absent", "ok    /usr/bin/")

	d.Env = append(d.Env, "GIMBAL_CACHE="+d.Join("bare/gcc/cache"))
	testenv.Contains(t, doctor(1), "FAIL  the cache", "export GIMBAL_CACHE=")
}
