package runtimes

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A Target is all that a runtime takes over from a unit. Units with equal ones share a compiled runtime.
type Target struct {
	driver       string
	flags        words // the unit's own
	baseline     words // the same, without extensions of the instruction set
	standard     words // more flags, for the standard calling convention
	intel        bool  // the unit's assembly is in x86's Intel syntax
	freestanding bool
}

// words are joined by NULs, to keep a Target comparable.
type words string

func join(list []string) words { return words(strings.Join(list, "\x00")) }

func (w words) list() []string {
	return strings.FieldsFunc(string(w), func(c rune) bool { return c == 0 })
}

// inherited are the options that decide the ABI, hardening, unwinding and sections, without "-f" and "no-".
// Options that instrument, warn or name the build's files are not for a runtime.
var inherited = []string{
	"short-enums", "short-wchar", "signed-char", "unsigned-char", "pack-struct", "pcc-struct-return", "reg-struct-return",
	"fixed-", "call-used-", "call-saved-", "tls-model=", "plt", "direct-access-external-data", "delete-null-pointer-checks",
	"cf-protection", "stack-protector", "stack-clash-protection", "stack-check", "zero-call-used-regs=",
	"trivial-auto-var-init=", "harden", "jump-tables", "sanitize=shadow-call-stack",
	"exceptions", "unwind-tables", "asynchronous-unwind-tables", "dwarf2-cfi-asm", "omit-frame-pointer",
	"function-sections", "data-sections", "zero-initialized-in-bss",
}

// inheritedMacros choose the C library's types and checks.
var inheritedMacros = []string{"_FILE_OFFSET_BITS", "_TIME_BITS", "_FORTIFY_SOURCE"}

// TargetOf reads a unit's options.
func TargetOf(hello *link.Hello) Target {
	absolute := func(path string) string {
		if filepath.IsAbs(path) || strings.HasPrefix(path, "=") { // "=" stands for the sysroot
			return path
		}
		return string(hello.Directory) + "/" + path
	}
	t := Target{driver: string(hello.Driver)}
	if strings.Contains(t.driver, "/") {
		t.driver = absolute(t.driver)
	}

	var flags, headers []string
	ownHeaders, kernel := false, false
	for _, text := range hello.Options {
		option := string(text)
		switch {
		case strings.HasPrefix(option, "-masm="):
			t.intel = option == "-masm=intel"
		case option == "-ffreestanding", option == "-fno-hosted":
			t.freestanding = true
		case option == "-fhosted", option == "-fno-freestanding":
			t.freestanding = false
		case option == "-D__KERNEL__":
			kernel = true
		case option == "-nostdinc":
			ownHeaders = true
		case strings.HasPrefix(option, "-isystem"):
			headers = append(headers, "-isystem", absolute(strings.TrimPrefix(option, "-isystem")))
		case strings.HasPrefix(option, "-idirafter"):
			flags = append(flags, "-idirafter", absolute(strings.TrimPrefix(option, "-idirafter")))
		case isInherited(option):
			flags = append(flags, option)
			kernel = kernel || option == "-mcmodel=kernel"
		}
	}
	// lto1 is not told the sysroot, but its driver is.
	sysroot := ""
	for _, option := range toolchain.Split(string(hello.DriverOptions)) {
		if root, ok := strings.CutPrefix(option, "--sysroot="); ok && root != "" {
			sysroot = absolute(root)
			flags = append(flags, "--sysroot="+sysroot)
		}
	}
	if ownHeaders { // they are then its C library's, as with musl-gcc
		flags = append(flags, headers...)
	}
	if t.intel { // the runtime's inline assembly is written once, for all units
		flags = append(flags, "-masm=att")
	}
	if t.freestanding = t.freestanding || kernel; t.freestanding {
		flags = append(flags, "-ffreestanding")
	}
	if hello.Machine == link.Hello_I386 && !t.freestanding {
		// The kernel's headers serve both word sizes, but Debian's -m32 finds them only with gcc-multilib.
		flags = append(flags, "-idirafter", sysroot+"/usr/include/x86_64-linux-gnu")
	}
	flags = append(flags, t.addressing(hello.Addressing))
	t.flags, t.baseline, t.standard = join(flags), join(baseline(hello, flags)), join(standardConvention(hello.Machine, flags))
	return t
}

func isInherited(option string) bool {
	if name, ok := strings.CutPrefix(option, "-f"); ok {
		name = strings.TrimPrefix(name, "no-")
		return slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	if strings.HasPrefix(option, "-D") || strings.HasPrefix(option, "-U") {
		name, _, _ := strings.Cut(option[len("-D"):], "=")
		return slices.Contains(inheritedMacros, name)
	}
	return strings.HasPrefix(option, "-m")
}

// addressing returns the option for the unit's kind of code. Objects for a PIE often go
// into a shared library too, which works only if they have no direct use of outside data.
func (t Target) addressing(unit link.Hello_Addressing) string {
	switch {
	case unit == link.Hello_ABSOLUTE:
		return "-fno-pic"
	case unit == link.Hello_PIE && t.freestanding:
		return "-fPIE"
	}
	return "-fPIC"
}
