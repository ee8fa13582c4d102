package gcc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// CompileRuntime compiles the C source of a pass's hooks, with a unit's driver
// and -m options, to position-independent assembly. The result can stand
// anywhere among the unit's own assembly, any number of times. All that the
// source defines must be weak or static.
func CompileRuntime(ctx context.Context, driver string, targetFlags []string, source string) ([]byte, error) {
	args := slices.Concat(targetFlags, []string{
		"-O2", "-fPIC", "-g0", "-fno-ident", "-fno-common", "-fno-stack-protector", "-fcf-protection=none",
		"-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-S", "-o", "-", "-x", "c", "-",
	})
	assembly, err := toolchain.Driver{Path: driver, Env: toolchain.PlainEnv()}.Output(ctx, source, args...)
	if err != nil {
		return nil, fmt.Errorf("cannot compile the pass's runtime: %w", err)
	}
	lines := codeLines(assembly)
	private, err := privateSymbols(lines)
	if err != nil {
		return nil, err
	}

	suffix := ".gimbal" + cache.Key(source)
	out := fmt.Appendf(nil, "\t.ifndef .L%s\n\t.set .L%[1]s, 1\n\t.pushsection .text\n", suffix)
	for _, line := range lines {
		out = append(out, rename(line, private, suffix)+"\n"...)
	}
	return append(out, "\t.popsection\n\t.endif\n"...), nil
}

// codeLines drops the directives that describe a whole file, since the unit has its own.
func codeLines(assembly string) []string {
	var lines []string
	inNote := false
	for line := range strings.Lines(assembly) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		switch words[0] {
		case ".file", ".ident":
			continue
		case ".section", ".text", ".data", ".bss":
			inNote = len(words) > 1 && strings.HasPrefix(words[1], ".note.")
		}
		if !inNote {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

const symbolPattern = `[\w.\x{80}-\x{10FFFF}]+`

var (
	definition = regexp.MustCompile(`^\s*(?:(` + symbolPattern + `)(?::|\s*=)|\.(?:local|lcomm|set|weakref)\s+(` + symbolPattern + `))`)
	binding    = regexp.MustCompile(`^\s*\.(weak|globl|global)\s+(` + symbolPattern + `)`)
	comdat     = regexp.MustCompile(`,(` + symbolPattern + `),comdat$`)
	token      = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[%@]?` + symbolPattern)
)

// privateSymbols finds the symbols that could collide with the unit's.
func privateSymbols(lines []string) (map[string]bool, error) {
	private, helpers := map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		if m := definition.FindStringSubmatch(line); m != nil && strings.Trim(m[1]+m[2], "0123456789") != "" {
			private[m[1]+m[2]] = true
		}
		// GCC's own helpers, such as i386's PC thunks, which the unit may define too.
		if m := comdat.FindStringSubmatch(line); m != nil {
			helpers[m[1]] = true
		}
	}
	for _, line := range lines {
		switch m := binding.FindStringSubmatch(line); {
		case m == nil || helpers[m[2]] || !private[m[2]]:
		case m[1] == "weak":
			delete(private, m[2])
		default:
			return nil, fmt.Errorf("the pass's runtime defines %s, which is neither weak nor static, so units would not link together", m[2])
		}
	}
	return private, nil
}

// rename adds suffix to a line's private symbols. Strings, registers and the
// mnemonic stay, even if a static function is called "add".
func rename(line string, private map[string]bool, suffix string) string {
	m := definition.FindStringSubmatch(line)
	atMnemonic := m == nil || m[1] == ""
	return token.ReplaceAllStringFunc(line, func(word string) string {
		if atMnemonic {
			atMnemonic = word == "lock" || word == "rep" // x86's prefixes
			return word
		}
		if private[word] {
			return word + suffix
		}
		return word
	})
}
