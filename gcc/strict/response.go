package strict

import (
	"errors"
	"fmt"
	"strings"
)

// These end a response file that names itself.
const (
	maxResponseFiles = 2000 // as in GCC
	maxResponseBytes = 16 << 20
)

// expand replaces each argument @FILE with the words in that file, as a process would.
func expand(p process, args []string) ([]string, error) {
	e := expansion{process: p}
	err := e.add(args)
	return e.args, err
}

type expansion struct {
	process      process
	args         []string
	files, bytes int
}

func (e *expansion) add(args []string) error {
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "@")
		var text []byte
		var err error
		if isFile {
			if text, isFile, err = e.read(path); err != nil {
				return fmt.Errorf("its response file %s cannot be read (%w)", path, err)
			}
		}
		if !isFile {
			e.args = append(e.args, arg)
		} else if err := e.add(splitWords(text)); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) read(path string) (text []byte, exists bool, err error) {
	f, err := e.process.find(workingDir, path)
	if f == noFile {
		return nil, false, err
	}
	defer f.close()
	text, err = f.read(maxResponseBytes - e.bytes + 1)
	e.files, e.bytes = e.files+1, e.bytes+len(text)
	if e.files > maxResponseFiles || e.bytes > maxResponseBytes {
		err = errors.New("too long, or nested too deeply")
	}
	return text, true, err
}

// splitWords follows GCC and Clang. Unlike in a shell, a backslash escapes within single quotes too.
func splitWords(text []byte) (words []string) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\n\v\f\r", c) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
