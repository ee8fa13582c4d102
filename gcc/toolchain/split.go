package toolchain

import "strings"

// These end a response file that names itself.
const (
	MaxResponseFiles = 2000 // as in GCC
	MaxResponseBytes = 16 << 20
)

// Split reads the arguments in a command, a linker's response file or $COLLECT_GCC_OPTIONS. They
// are parted by white space, and may be quoted, or escaped with a backslash.
func Split(text string) []string { return split(text, false) }

// SplitResponse reads a response file as GCC and Clang do. Unlike in a shell, a backslash escapes within single quotes too.
func SplitResponse(text []byte) []string { return split(string(text), true) }

func split(text string, alwaysEscapes bool) (args []string) {
	var arg []byte
	var quote byte
	inArg := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && (alwaysEscapes || quote != '\'') && i+1 < len(text):
			i++
			arg = append(arg, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			arg = append(arg, c)
		case c == '\'' || c == '"':
			quote = c
		case strings.IndexByte(" \t\r\n\f\v", c) < 0:
			arg = append(arg, c)
		default:
			if inArg {
				args, arg, inArg = append(args, string(arg)), arg[:0], false
			}
			continue
		}
		inArg = true
	}
	if inArg {
		args = append(args, string(arg))
	}
	return args
}
