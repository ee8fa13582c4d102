package runtimes

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// The linker keeps one copy of a weak function for all units, which may have been built for
// other processors and calling conventions. This file makes a copy that serves them all.

// notExtensions are among the options that GCC counts as x86's instruction set. They choose
// the word size, or serve only a source that asks for a wide atomic operation.
var notExtensions = []string{"-m16", "-m32", "-m64", "-mx32", "-mcx16"}

// beforeI686 start the names of the processors that lack some of i686's instructions.
var beforeI686 = []string{"i386", "i486", "i586", "pentium-mmx", "lakemont", "k6", "winchip", "c3", "samuel", "geode"}

// baseline returns a unit's flags without the instructions that they add to its architecture's.
// Where the ABI follows from those, as on ARM and RISC-V, they stay.
func baseline(hello *link.Hello, flags []string) []string {
	var kept []string
	for _, flag := range flags {
		switch name, value, _ := strings.Cut(flag, "="); {
		case hello.Machine == link.Hello_OTHER:
		case name == "-march", name == "-mcpu" && hello.Machine == link.Hello_AARCH64:
			flag = "-march=" + baseArchitecture(hello.Machine, value)
		case strings.HasPrefix(flag, "-mno-"), slices.Contains(notExtensions, flag):
		case flag == "-msse2avx", slices.Contains(hello.InstructionOptions, flag):
			continue
		}
		kept = append(kept, flag)
	}
	return kept
}

func baseArchitecture(machine link.Hello_Machine, given string) string {
	old := given == "pentium" || slices.ContainsFunc(beforeI686, func(prefix string) bool { return strings.HasPrefix(given, prefix) })
	switch {
	case machine == link.Hello_X86_64:
		return "x86-64"
	case machine == link.Hello_I386 && !old:
		return "i686"
	case machine == link.Hello_I386, strings.HasPrefix(given, "armv8-r"):
		return given
	}
	base := "armv8-a"
	for _, restriction := range []string{"+nofp", "+nosimd"} {
		if strings.Contains(given+"+", restriction+"+") {
			base += restriction
		}
	}
	return base
}

// standardConvention returns the flags that undo a unit's choice of calling convention, if it has one.
func standardConvention(machine link.Hello_Machine, flags []string) []string {
	switch {
	case machine == link.Hello_X86_64 && slices.Contains(flags, "-mabi=ms"):
		return []string{"-mabi=sysv"}
	case machine == link.Hello_I386 && slices.ContainsFunc(flags, func(flag string) bool {
		return flag == "-mrtd" || strings.HasPrefix(flag, "-mregparm=")
	}):
		return []string{"-mno-rtd", "-mregparm=0"}
	}
	return nil
}
