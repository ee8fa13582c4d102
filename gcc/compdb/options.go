package compdb

// Which of an entry's options a check keeps.

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

// An option is a flag with its separate value, if it has one; or an input.
type option []string

func (o option) isInput() bool { return !strings.HasPrefix(o[0], "-") }

// value returns that of one of the flags, in any of its spellings.
func (o option) value(flags ...string) (value string, is bool) {
	for _, flag := range flags {
		if o[0] == flag && len(o) > 1 {
			return o[1], true
		}
		if rest, joined := strings.CutPrefix(o[0], flag); joined && (len(flag) == 2 || strings.HasPrefix(rest, "=")) {
			return strings.TrimPrefix(rest, "="), true
		}
	}
	return "", false
}

func parseOptions(args []string, takesValue func(string) bool) (options []option) {
	for len(args) > 0 {
		n := 1
		if takesValue(args[0]) && len(args) > 1 {
			n = 2
		}
		options, args = append(options, args[:n]), args[n:]
	}
	return options
}

// dropped matches the options that a check leaves out. With its own -S and -o, GCC would put most
// other files beside that output; but each of these can name a place, or costs time for nothing.
//
// It is compiled when it is needed, since each of gimbal's processes would pay for that.
var dropped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(droppedPattern()) })

func droppedPattern() string {
	return `^(` + strings.Join([]string{
		// Where the compile stops, and its output.
		`-[cS]|--compile|--assemble|-fsyntax-only|-pipe|-o.*|--output(=.*)?|--`,
		// Dependencies.
		`-M[DMGP]?|-MMD|-M[FTQJ].*|--(write-)?(user-)?dependencies|--print-missing-file-dependencies|-fdeps-.*|-fpch-(deps|preprocess)`,
		// Temporaries, dumps and reports.
		`--?save-temps(=.*)?|--?dump(dir|base|base-ext)|--dump(=.*)?|-d[ADHIMNPUapx]+|-aux-info(=.*)?|-f(no-)?dump-.*|-fopt-info.*|-fsave-optimization-record`,
		`-fstack-usage|-fcallgraph-info.*|-ftest-coverage|-fprofile-note=.*|-fcompare-debug.*|-time(=.*)?|-f(time|mem|profile)-report.*|-fvtv-(debug|counts)|-[HQv]|-###|--verbose`,
		// gimbal prints what the compiler says, as text.
		`-f(no-)?diagnostics-(color|format|add-output|set-output)(=.*)?`,
		// No link follows, so a late position must come in the compile.
		`-flto(=.*)?|-ffat-lto-objects`,
		// From 'gimbal flags'.
		`-fplugin=(.*/)?gimbal\.so|-fplugin-arg-gimbal-.*`,
	}, "|") + `)$`
}

// onlyPreprocesses matches the options of a command that makes no code.
var onlyPreprocesses = regexp.MustCompile(`^(-E|-MM?|--preprocess|--(user-)?dependencies|-fmodule-header(=.*)?)$`)

// keep returns what a check passes on of the options.
func keep(options []option) (args []string) {
	var forPreprocessor []string
	for _, o := range options {
		list, isList := strings.CutPrefix(o[0], "-Wp,")
		switch {
		case isList:
			forPreprocessor = append(forPreprocessor, strings.Split(list, ",")...)
		case o[0] == "-Xpreprocessor":
			forPreprocessor = append(forPreprocessor, o[1:]...)
		case o[0] == "--coverage" || o[0] == "-coverage": // its counters are there for a late pass to see
			args = append(args, "-fprofile-arcs")
		case !dropped().MatchString(o[0]):
			args = append(args, o...)
		}
	}
	// The preprocessor's own -MD takes a file.
	for _, o := range parseOptions(forPreprocessor, func(flag string) bool { return flag == "-MD" || flag == "-MMD" || toolchain.TakesValue(flag) }) {
		if !dropped().MatchString(o[0]) {
			for _, word := range o {
				args = append(args, "-Xpreprocessor", word)
			}
		}
	}
	return args
}
