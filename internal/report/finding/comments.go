package finding

// The comments in C and C++ source, and those that suppress findings.

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
)

var ignoreSyntax = regexp.MustCompile(`(?:^|[^\w-])gimbal:ignore[ \t]+((?:[\w/*-]+,[ \t]*)*[\w/*-]+)[ \t:]*(.*)`)

// So many lines are searched for a comment above a finding, and for the code beside it.
const farthest = 100

// An ignore is a comment that suppresses findings.
type ignore struct {
	names  []string
	reason string
}

// comments has a file's code, and apart from that its comments. Each has spaces in place of the other.
type comments struct{ code, text *source.Text }

func splitComments(text *source.Text) *comments {
	code, rest := bytes.Clone(text.Data), bytes.Clone(text.Data)
	for start := 0; start < len(code); {
		length, isComment := token(text.Data[start:])
		for i := start; i < start+length; i++ {
			switch isEnd := code[i] == '\n' || code[i] == '\r'; {
			case isEnd:
			case !isComment:
				rest[i] = ' '
			default:
				code[i] = ' '
			}
		}
		if last := rest[start : start+length]; isComment && bytes.HasSuffix(last, []byte("*/")) {
			copy(last[length-2:], "  ")
		}
		start += length
	}
	return &comments{text.WithData(code), text.WithData(rest)}
}

// token returns the length of what data starts with: a comment, a literal, a word, or one byte.
func token(data []byte) (length int, isComment bool) {
	switch c := data[0]; {
	case bytes.HasPrefix(data, []byte("/*")):
		return 2 + through(data[2:], "*/"), true
	case bytes.HasPrefix(data, []byte("//")):
		for length < len(data) && data[length] != '\n' && data[length] != '\r' {
			length += max(spliced(data[length:]), 1)
		}
		return length, true
	case c == '"' || c == '\'':
		for length = 1; length < len(data) && data[length] != c && data[length] != '\n' && data[length] != '\r'; length++ {
			if data[length] == '\\' {
				length += max(spliced(data[length:])-1, 1)
			}
		}
		return min(length+1, len(data)), false
	}
	isNumber := '0' <= data[0] && data[0] <= '9'
	for length < len(data) && (source.IsWordByte(data[length]) || isNumber && data[length] == '\'') { // 1'000
		length++
	}
	if rest := data[length:]; length > 0 && length <= 3 && bytes.HasPrefix(rest, []byte(`"`)) && strings.Contains(" R LR uR UR u8R ", " "+string(data[:length])+" ") {
		if delimiter, _, isRaw := bytes.Cut(rest[1:min(len(rest), 18)], []byte("(")); isRaw {
			length += through(rest, ")"+string(delimiter)+`"`)
		}
	}
	return max(length, 1), false
}

// through returns the length of data up to and with the first end, or all of it.
func through(data []byte, end string) int {
	if i := bytes.Index(data, []byte(end)); i >= 0 {
		return i + len(end)
	}
	return len(data)
}

// spliced returns the length of the backslash and line end that data starts with, or 0.
func spliced(data []byte) int {
	for _, splice := range []string{"\\\r\n", "\\\n", "\\\r"} {
		if bytes.HasPrefix(data, []byte(splice)) {
			return len(splice)
		}
	}
	return 0
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// ignores returns those on a line, and on the lines just above it that have only comments.
// One that ends a line of code is for that line alone.
func (c *comments) ignores(line int) (found []ignore) {
	for n := line; n == line || n >= line-farthest && isBlank(c.code.Line(n)) && !isBlank(c.text.Line(n)); n-- {
		if text := c.text.Line(n); bytes.Contains(text, []byte("gimbal:ignore")) {
			if match := ignoreSyntax.FindSubmatch(text); match != nil {
				names := strings.Fields(strings.ReplaceAll(string(match[1]), ",", " "))
				found = append(found, ignore{names, strings.ToValidUTF8(string(bytes.TrimSpace(match[2])), "\uFFFD")})
			}
		}
	}
	return found
}
