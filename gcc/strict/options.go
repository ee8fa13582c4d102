package strict

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

// options is a compiler's command line, as far as it tells what is compiled.
type options struct {
	flags    []string // without the values that follow some
	inputs   []input
	output   string
	prefixes []string // of -B
}

type input struct {
	path     string
	language string // of the -x before it
}

// parseOptions takes the options that have a value in this compiler only.
func parseOptions(args []string, valued ...string) (o options) {
	language, onlyInputs := "", false
	for i := 0; i < len(args); i++ {
		flag, value := args[i], ""
		switch {
		case onlyInputs || flag == "-" || !strings.HasPrefix(flag, "-"):
			o.inputs = append(o.inputs, input{flag, language})
			continue
		case (toolchain.TakesValue(flag) || slices.Contains(valued, flag)) && i+1 < len(args):
			i++
			value = args[i]
		case strings.HasPrefix(flag, "--"):
			flag, value, _ = strings.Cut(flag, "=")
		case strings.Contains("oxB", flag[1:2]) && !strings.HasPrefix(flag, "-obj"):
			flag, value = flag[:2], flag[2:]
		}
		o.flags = append(o.flags, flag)
		switch flag {
		case "-o", "--output":
			o.output = value
		case "-x", "--language":
			language = value
		case "-B":
			o.prefixes = append(o.prefixes, value)
		case "--":
			onlyInputs = true
		}
	}
	return o
}

// has reports whether there is one of the flags. A final * stands for any ending.
func (o options) has(patterns ...string) bool {
	for _, pattern := range patterns {
		prefix, open := strings.CutSuffix(pattern, "*")
		if slices.ContainsFunc(o.flags, func(flag string) bool { return flag == pattern || open && strings.HasPrefix(flag, prefix) }) {
			return true
		}
	}
	return false
}

// outputFor returns the file that a driver with these options makes from a source.
func (o options) outputFor(source string) string {
	stem := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	switch {
	case o.output != "" || o.has("-emit-llvm"):
		return o.output
	case o.has("-S", "--assemble"):
		return stem + ".s"
	case o.has("-c", "--compile"):
		return stem + ".o"
	}
	return "a.out"
}
