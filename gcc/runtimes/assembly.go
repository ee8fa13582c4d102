package runtimes

import (
	"fmt"
	"slices"
	"strings"
	"text/scanner"
	"unicode"
)

// A fragment turns a file of assembly into a part of another.
type fragment struct {
	suffix     string
	private    map[string]bool // the local symbols that the compiler has not given the suffix, as the assembler lists them
	weak       []string
	x86, intel bool
}

// definers are the directives that make or describe the symbol that follows them.
var definers = []string{".weak", ".hidden", ".protected", ".internal", ".type", ".size", ".set", ".localentry", ".variant_pcs"}

func (f fragment) of(assembly string) []byte {
	lines := codeLines(assembly)
	for _, line := range lines {
		if words := split(line); len(words) > 1 && words[0].text == ".weakref" { // no symbol table has these
			f.private[words[1].text] = true
		}
	}

	out := fmt.Appendf(nil, "\t.ifndef .L%s\n\t.set .L%[1]s, 1\n\t.pushsection .text\n", f.suffix)
	if f.x86 {
		out = append(out, "\t.att_syntax prefix\n"...)
	}
	// A weak definition gives way to the unit's own, as it would in a link.
	taken := func(name string) string { return ".Ltaken." + name + f.suffix }
	for _, name := range f.weak {
		out = fmt.Appendf(out, "\t.ifdef %s\n\t.set %s, 1\n\t.endif\n", name, taken(name))
	}
	for _, line := range lines {
		words := split(line)
		if name := defined(line, words); slices.Contains(f.weak, name) {
			out = fmt.Appendf(out, "\t.ifndef %s\n%s\n\t.endif\n", taken(name), f.rename(line, words))
		} else {
			out = append(out, f.rename(line, words)+"\n"...)
		}
	}
	if f.intel {
		out = append(out, "\t.intel_syntax noprefix\n"...)
	}
	return append(out, "\t.popsection\n\t.endif\n"...)
}

// codeLines drops what describes a whole file, since the unit has its own.
func codeLines(assembly string) []string {
	var lines []string
	inNote := false
	for line := range strings.Lines(assembly) {
		words := split(line)
		if len(words) == 0 || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		switch words[0].text {
		case ".file", ".ident", ".attribute":
			continue
		case ".section", ".text", ".data", ".bss":
			inNote = strings.Contains(line, ".note.GNU-stack") || strings.Contains(line, ".note.gnu.property")
		}
		if !inNote {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// defined returns the symbol that a line makes or describes, if any.
func defined(line string, words []word) string {
	switch {
	case words[0].isLabel(line):
		return words[0].text
	case len(words) > 1 && slices.Contains(definers, words[0].text):
		return words[1].text
	}
	return ""
}

// rename adds the suffix to a line's local labels and private symbols.
func (f fragment) rename(line string, words []word) string {
	for n, w := range slices.Backward(words) {
		mnemonic := n == 0 && !w.isLabel(line)
		if !mnemonic && (f.private[w.text] || strings.HasPrefix(w.text, ".L")) {
			line = line[:w.end] + f.suffix + line[w.end:]
		}
	}
	return line
}

// A word is a name in a line of assembly. A register, or a modifier such as @PLT, keeps its sign.
type word struct {
	text string
	end  int
}

func (w word) isLabel(line string) bool {
	rest := strings.TrimSpace(line[w.end:])
	return strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=")
}

// split returns the words of a line that are outside strings.
func split(line string) []word {
	var s scanner.Scanner
	s.Init(strings.NewReader(line))
	s.Mode = scanner.ScanIdents | scanner.ScanStrings
	s.Error = func(*scanner.Scanner, string) {} // the assembler knows more escapes than Go
	s.IsIdentRune = func(c rune, n int) bool {
		return c == '.' || c == '_' || c > unicode.MaxASCII || unicode.IsLetter(c) || unicode.IsDigit(c) ||
			n == 0 && (c == '%' || c == '@') || n > 0 && c == '$'
	}
	var words []word
	for token := s.Scan(); token != scanner.EOF; token = s.Scan() {
		if token == scanner.Ident {
			words = append(words, word{s.TokenText(), s.Pos().Offset})
		}
	}
	return words
}
