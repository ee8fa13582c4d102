package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

const oldestGCC = 11

// A PluginBuilder builds plugins for one GCC.
type PluginBuilder struct {
	Headers string // GCC's plugin headers
	driver  Driver
	native  bool
	debian  string // the package of the headers
}

// PluginBuilder finds the driver's plugin headers, or says how to install them.
func (d Driver) PluginBuilder(ctx context.Context) (*PluginBuilder, error) {
	builder, err := d.newPluginBuilder(ctx)
	if err != nil {
		return nil, err
	}
	return builder, builder.checkHeaders()
}

// CheckPrerequisites reports all that is missing to build a plugin with protozero,
// whereas [Driver.PluginBuilder] and Build stop at the first.
func (d Driver) CheckPrerequisites(ctx context.Context) error {
	builder, err := d.newPluginBuilder(ctx)
	if err != nil {
		return err
	}
	_, noCompiler := builder.hostCompiler()
	_, noProtozero := builder.protozero()
	return errors.Join(builder.checkHeaders(), noCompiler, noProtozero)
}

func (d Driver) newPluginBuilder(ctx context.Context) (*PluginBuilder, error) {
	version, err := d.Ask(ctx, "-dumpversion")
	if err != nil {
		return nil, err
	}
	major, _, _ := strings.Cut(strings.ReplaceAll(version, "-", "."), ".")
	if n, err := strconv.Atoi(major); err != nil || n < oldestGCC {
		return nil, fmt.Errorf("%s is GCC %s, and gimbal needs %d or later", d.Path, version, oldestGCC)
	}
	target, err := d.Ask(ctx, "-dumpmachine")
	if err != nil {
		return nil, err
	}
	dir, err := d.Ask(ctx, "-print-file-name=plugin")
	if err != nil {
		return nil, err
	}
	builder := &PluginBuilder{Headers: filepath.Join(dir, "include"), driver: d, native: targetsHost(target), debian: "gcc-" + major + "-plugin-dev"}
	if !builder.native {
		builder.debian += "-" + strings.ReplaceAll(target, "_", "-")
	}
	return builder, nil
}

func (b *PluginBuilder) checkHeaders() error {
	if !filepath.IsAbs(b.Headers) || !exists(filepath.Join(b.Headers, "gcc-plugin.h")) {
		return Missing("the plugin headers of "+b.driver.Path, b.debian, "gcc-plugin-devel")
	}
	return nil
}

// targetsHost reports whether code for target can be loaded into a compiler here.
func targetsHost(target string) bool {
	var host unix.Utsname
	if err := unix.Uname(&host); err != nil {
		return false
	}
	return strings.HasPrefix(target, unix.ByteSliceToString(host.Machine[:])+"-") &&
		strings.Contains(target, "-linux") && !strings.HasSuffix(target, "musl")
}

// Missing returns an error with the commands that install a package.
func Missing(what, debian, fedora string) error {
	return fmt.Errorf("cannot find %s; install with\n\tsudo apt-get install %s\t(Debian, Ubuntu)\n\tsudo dnf install %s\t(Fedora)",
		what, debian, fedora)
}

// Plugin describes a plugin to build.
type Plugin struct {
	Source    fs.FS    // its .cc files, in name order, make one translation unit
	Protozero bool     // it includes protozero's headers
	Weak      bool     // any GCC can load it, and it checks for missing symbols itself
	Flags     []string // for g++, after the usual ones
}

// Build compiles the plugin to the file out, which appears whole and sealed or not at all.
// It works in the directory out + ".build", so calls with the same out must not overlap.
func (b *PluginBuilder) Build(ctx context.Context, p Plugin, out string) (err error) {
	cxx, err := b.hostCompiler()
	if err != nil {
		return err
	}
	work := out + ".build"
	if err := os.RemoveAll(work); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	if err := writeUnit(work, p.Source); err != nil {
		return err
	}
	if p.Protozero {
		if err := b.linkProtozero(work); err != nil {
			return err
		}
	}

	args := []string{
		"-std=gnu++17", "-O2", "-shared", "-fPIC", "-fno-rtti", "-pipe", "-s",
		"-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL", "-Wl,--version-script=exports.map",
		"-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-fvisibility-inlines-hidden",
		"-isystem", b.Headers, "-isystem", "include", "-idirafter", b.prefixInclude(),
		"unit.cc", "-o", "plugin.so",
	}
	cmd := exec.CommandContext(ctx, cxx, append(args, p.Flags...)...)
	cmd.Dir, cmd.Env = work, append(PlainEnv(), "TMPDIR="+work)
	// The driver doesn't pass a signal on to cc1plus, so stop them as a group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if strings.Contains(string(output), "gmp.h: No such file") {
			return Missing("gmp.h, which GCC's plugin headers include (conda-forge calls it gmp)", "libgmp-dev", "gmp-devel")
		}
		return fmt.Errorf("cannot build a plugin for %s with %s: %w\n%s", b.driver.Path, cxx, err, output)
	}
	code, err := os.ReadFile(filepath.Join(work, "plugin.so"))
	if err == nil && p.Weak {
		err = weaken(code)
	}
	if err != nil {
		return fmt.Errorf("cannot use the plugin that %s has built: %w", cxx, err)
	}
	return cache.Publish(out, cache.Sealed(string(code)), time.Time{})
}

// hostCompiler prefers the toolchain's own g++, whose C library is the one that
// the plugin headers were configured for.
func (b *PluginBuilder) hostCompiler() (string, error) {
	if own := b.driver.Sibling("g++"); b.native && NamesDriver(own) && exists(own) {
		return own, nil
	}
	cxx, err := exec.LookPath("g++")
	if err != nil {
		return "", Missing("g++, which builds the plugin for "+b.driver.Path, "g++", "gcc-c++ libstdc++-static")
	}
	return cxx, nil
}

func writeUnit(work string, source fs.FS) error {
	if err := os.CopyFS(filepath.Join(work, "src"), source); err != nil {
		return err
	}
	names, err := fs.Glob(source, "*.cc")
	if err != nil {
		return err
	}
	var unit strings.Builder
	for _, name := range names {
		fmt.Fprintf(&unit, "#include \"src/%s\"\n", name)
	}
	const exports = "{ global: plugin_init; plugin_is_GPL_compatible; local: *; };\n"
	return errors.Join(
		os.WriteFile(filepath.Join(work, "unit.cc"), []byte(unit.String()), 0o644),
		os.WriteFile(filepath.Join(work, "exports.map"), []byte(exports), 0o644),
		os.Mkdir(filepath.Join(work, "include"), 0o755))
}

// prefixInclude is where a relocated toolchain keeps gmp.h, outside its sysroot.
func (b *PluginBuilder) prefixInclude() string {
	return filepath.Join(filepath.Dir(b.driver.Path), "..", "include")
}

// linkProtozero shows protozero alone to the compiler: one with a sysroot must
// not see the rest of /usr/include.
func (b *PluginBuilder) linkProtozero(work string) error {
	headers, err := b.protozero()
	if err != nil {
		return err
	}
	return os.Symlink(headers, filepath.Join(work, "include", "protozero"))
}

func (b *PluginBuilder) protozero() (string, error) {
	for _, dir := range []string{b.prefixInclude(), "/usr/local/include", "/usr/include"} {
		if headers := filepath.Join(dir, "protozero"); exists(headers) {
			return headers, nil
		}
	}
	return "", Missing("protozero's headers", "libprotozero-dev", "protozero-devel")
}
