package host

// The files that INPUT options name.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// MaxInput is the size limit of one input. A server gets it again for each unit.
const MaxInput = 16 << 20

// Inputs returns the contents of the files that a pass's options name, by option.
func Inputs(info *wire.PassInfo, options map[string]string, read func(option, path string) ([]byte, error)) (map[string][]byte, error) {
	inputs := map[string][]byte{}
	for _, option := range info.Options {
		path := options[option.Name]
		if option.Type != wire.OptionInfo_INPUT || path == "" {
			continue
		}
		var err error
		if inputs[option.Name], err = read(option.Name, path); err != nil {
			return nil, fmt.Errorf("pass %s, option %s: %w", info.Name, option.Name, err)
		}
	}
	return inputs, nil
}

// ReadInput reads one of those files.
func ReadInput(path string) ([]byte, error) {
	contents, err := readBounded(path)
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return contents, nil
}

func readBounded(path string) ([]byte, error) {
	tooLarge := fmt.Errorf("it is over the limit of %d MiB", MaxInput>>20)
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a pipe or a device might never end
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxInput:
		return nil, tooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	contents, err := io.ReadAll(io.LimitReader(file, MaxInput+1))
	if len(contents) > MaxInput { // it has grown meanwhile
		return nil, tooLarge
	}
	return contents, err
}
