// Package compdb reads a compile_commands.json, and turns its entries into commands
// that write nothing outside a directory of their own. docs/check.md has the rules.
package compdb

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

const (
	fileName    = "compile_commands.json"
	maxFileSize = 1 << 30
)

// An Entry is one compile, as the database has it. Its paths are absolute.
type Entry struct {
	Number int // from 1
	Dir    string
	File   string // empty if the entry does not say
	Output string // likewise
	Words  []string
	Err    error // if it is malformed
}

// Find returns the database that serves a file or a directory: the nearest one at or above it, or in a folder "build" there.
func Find(start string) (string, error) {
	dir, err := filepath.Abs(start)
	for err == nil {
		for _, path := range []string{filepath.Join(dir, fileName), filepath.Join(dir, "build", fileName)} {
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
		}
		if dir == "/" {
			err = fmt.Errorf("there is no %s in or above %s; name its directory with -p", fileName, start)
		}
		dir = filepath.Dir(dir)
	}
	return "", err
}

// Read takes the path of a database, or of its directory.
func Read(path string) ([]Entry, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, fileName)
	}
	file, err := os.Open(path)
	if os.IsNotExist(err) {
		return nil, fmt.Errorf("there is no %s; Meson writes one, as do 'cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON' and 'bear -- make'", path)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is over the limit of 1 GiB", path)
	}
	// Projects often keep a link to it at their top.
	base, err := filepath.Abs(filepath.Dir(facts.Resolve(path)))
	if err != nil {
		return nil, err
	}
	entries, err := decode(withoutBOM(io.LimitReader(file, maxFileSize)), base)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return entries, nil
}

func withoutBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func decode(r io.Reader, base string) (entries []Entry, err error) {
	decoder := json.NewDecoder(r)
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return nil, errors.New("it must be a JSON array of entries")
	}
	for decoder.More() {
		var fields entryFields
		err := decoder.Decode(&fields)
		mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
		if err != nil && !isMistyped {
			return nil, fmt.Errorf("entry %d is not valid JSON: %w", len(entries)+1, err)
		}
		entry := fields.entry(len(entries)+1, base)
		if isMistyped && mistyped.Field == "" {
			entry.Err = errors.New("it is not a JSON object")
		} else if isMistyped {
			entry.Err = fmt.Errorf("its %q has a JSON %s in the wrong place", mistyped.Field, mistyped.Value)
		}
		entries = append(entries, entry)
	}
	if _, err := decoder.Token(); err != nil {
		return nil, fmt.Errorf("it is cut short after entry %d", len(entries))
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil, errors.New("there is more after the array of entries")
	}
	if len(entries) == 0 {
		return nil, errors.New("it has no entries; Bear sees only what a build compiles, so clean the build first")
	}
	return entries, nil
}

type entryFields struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Output    string   `json:"output"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
}

func (f entryFields) entry(number int, base string) Entry {
	e := Entry{Number: number, Dir: filepath.Clean(from(base, f.Directory)), Words: f.Arguments}
	if strings.Contains(f.Directory, "..") {
		e.Dir = facts.Resolve(from(base, f.Directory))
	}
	if len(e.Words) == 0 {
		e.Words = toolchain.Split(strings.ReplaceAll(f.Command, "\\\n", ""))
	}
	if f.File != "" {
		e.File = from(e.Dir, f.File)
	}
	if f.Output != "" {
		e.Output = from(e.Dir, f.Output)
	}
	switch {
	case f.File == "":
		e.Err = errors.New(`it has no "file"`)
	case f.Directory == "":
		e.Err = errors.New(`it has no "directory"`)
	case len(e.Words) == 0:
		e.Err = errors.New(`it has neither "command" nor "arguments"`)
	}
	return e
}

// from keeps "..", which may follow a link.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// Select returns the entries of some sources, and of those under some directories.
// An entry that names no file may be meant for any of them, so it stays.
func Select(entries []Entry, paths []string) ([]Entry, error) {
	matched := map[string]bool{} // by each spelling of the paths
	spellings := func(path string) []string {
		path, _ = filepath.Abs(path)
		return []string{path, facts.Resolve(path)}
	}
	for _, path := range paths {
		for _, spelling := range spellings(path) {
			matched[spelling] = false
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		if e.File == "" {
			return false
		}
		wanted := false
		for _, path := range []string{filepath.Clean(e.File), facts.Resolve(e.File)} {
			for last := ""; path != last; last, path = path, filepath.Dir(path) {
				if _, named := matched[path]; named {
					matched[path], wanted = true, true
				}
			}
		}
		return !wanted
	})
	var errs []error
	for _, path := range paths {
		if !slices.ContainsFunc(spellings(path), func(spelling string) bool { return matched[spelling] }) {
			errs = append(errs, unlisted(path))
		}
	}
	return chosen, errors.Join(errs...)
}

func unlisted(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		return fmt.Errorf("%s is in no entry of the database, and there is no such file", path)
	case info.IsDir():
		return fmt.Errorf("no entry of the database has a source under %s", path)
	case languageOf(path, "") == header:
		return fmt.Errorf("%s is in no entry of the database; to check a header, name a source that includes it", path)
	}
	return fmt.Errorf("%s is in no entry of the database; if it is new, configure the build again", path)
}
