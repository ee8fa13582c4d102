package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

const (
	defaultFile = "gimbal.toml"
	fileVersion = 1
	maxFileSize = 1 << 20
)

func (f *Flags) readFile() error {
	path := cmp.Or(f.file, defaultFile)
	file, err := os.Open(path)
	if f.file == "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	keys, err := decode(file)
	if err == nil {
		f.base = filepath.Dir(path)
		err = f.apply(keys)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func decode(file io.Reader) (keys map[string]any, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, errors.New("the file is over the limit of 1 MiB")
	}
	err = toml.Unmarshal(text, &keys)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return nil, fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return keys, err
}

func (f *Flags) apply(keys map[string]any) error {
	if value, given := keys["version"]; given {
		switch version, _ := value.(int64); {
		case version < 1:
			return fmt.Errorf("version must be a whole number from 1, without quotes, not %#v", value)
		case version > fileVersion:
			return fmt.Errorf("it is of version %d, which needs a newer gimbal: this one reads version %d", version, fileVersion)
		}
	}
	delete(keys, "version")
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		flag := f.set.Lookup(key)
		if flag == nil {
			names := []string{"version"}
			f.set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
			return fmt.Errorf("unknown key %q%s", key, suggest.Hint(key, names))
		}
		texts, err := flagTexts(flag.Value.Type(), keys[key])
		if err != nil {
			return fmt.Errorf("%s %w", key, err)
		}
		if flag.Changed {
			continue
		}
		for _, text := range texts {
			if err := flag.Value.Set(text); err != nil {
				return fmt.Errorf("%s = %q: %w", key, text, err)
			}
		}
		flag.Changed = true
	}
	return nil
}

// flagTexts converts a key's value to the arguments of a flag of that kind.
func flagTexts(kind string, value any) ([]string, error) {
	var fits bool
	var want string
	switch kind {
	case "bool":
		_, fits = value.(bool)
		want = "true or false"
	case "int", "uint64":
		_, fits = value.(int64)
		want = "a whole number"
	case "duration":
		_, fits = value.(string)
		want = `a time in quotes, such as "30s"`
	case sizeKind:
		_, isNumber := value.(int64)
		_, fits = value.(string)
		fits, want = fits || isNumber, `a size in quotes, such as "4GiB"`
	default:
		_, fits = value.(string)
		want = "text in quotes"
	}
	if fits {
		return []string{fmt.Sprint(value)}, nil
	}
	if kind != listKind {
		return nil, errors.New("must be " + want)
	}
	items, fits := value.([]any)
	texts := make([]string, len(items))
	for i := 0; fits && i < len(items); i++ {
		texts[i], fits = items[i].(string)
	}
	if !fits {
		return nil, errors.New(`must be a list of texts, such as ["name", "name,key=value"]`)
	}
	return texts, nil
}
