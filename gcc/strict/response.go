package strict

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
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
		} else if err := e.add(toolchain.SplitResponse(text)); err != nil {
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
	text, err = f.read(toolchain.MaxResponseBytes - e.bytes + 1)
	e.files, e.bytes = e.files+1, e.bytes+len(text)
	if e.files > toolchain.MaxResponseFiles || e.bytes > toolchain.MaxResponseBytes {
		err = errors.New("too long, or nested too deeply")
	}
	return text, true, err
}
