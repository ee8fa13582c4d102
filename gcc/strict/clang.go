package strict

import (
	"path/filepath"
	"slices"
	"strings"
)

// namesClang goes by the real path, since cc may link to Clang, and clang to
// ccache. LLVM can also be built as one program that links give their roles.
func namesClang(given, real string) bool {
	if bareName(real) == "llvm" {
		real = given
	}
	name := "-" + bareName(real) // a target may come first
	return strings.HasSuffix(name, "-clang") || strings.HasSuffix(name, "-clang++") || strings.HasSuffix(name, "-clang-cl")
}

// bareName returns a program's name without its version.
func bareName(path string) string {
	return strings.TrimRight(strings.TrimSuffix(filepath.Base(path), ".real"), "-.0123456789")
}

// clangCompiles returns the C and C++ sources that Clang compiles. It reads the
// driver's arguments, since the driver often compiles in its own process.
func (c *compiler) clangCompiles() (found []Unhooked) {
	o := parseOptions(c.args)
	frontEnd := o.has("-cc1*")
	if frontEnd && (c.caller.runs(c.real) || !o.has("-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc")) {
		return nil // if the caller is the driver, its sources are listed already
	}
	if strings.HasSuffix(bareName(c.name), "cpp") || o.has("-E", "--preprocess", "-M", "-MM", "--dependencies", "--user-dependencies",
		"-fsyntax-only", "--precompile", "--analyze", "-emit-ast", "-###",
		"--version", "--help", "--help-hidden", "-help", "-dumpversion", "-dumpmachine", "-print-*", "--print-*") {
		return nil
	}
	for _, in := range o.inputs {
		output := o.output
		if !frontEnd {
			output = o.outputFor(in.path)
		}
		if in.isSource() && !c.isProbe(in.path, output) && len(found) < Limit {
			found = append(found, Unhooked{Source: in.path, Output: output, Cause: "Clang cannot be hooked"})
		}
	}
	return found
}

// isSource reports whether Clang takes an input for C or C++, other than a header.
func (in input) isSource() bool {
	if in.language != "" && in.language != "none" {
		return slices.Contains([]string{"c", "c++", "cpp-output", "c++-cpp-output", "c++-module"}, in.language)
	}
	return slices.Contains([]string{".c", ".i", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".ii", ".cppm", ".ccm", ".cxxm", ".c++m", ".iim"},
		strings.ToLower(filepath.Ext(in.path)))
}
