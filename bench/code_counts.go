package bench

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// sizeBuilt sums the sizes of the files that match some globs, or else of the objects
// under dir that were written since some time.
func sizeBuilt(dir string, globs []string, since time.Time) (text, code int64, err error) {
	var paths []string
	for _, glob := range globs {
		found, err := filepath.Glob(glob)
		if err != nil || len(found) == 0 {
			return 0, 0, errors.Join(fmt.Errorf("--size %s matches no file", glob), err)
		}
		paths = append(paths, found...)
	}
	if len(globs) == 0 {
		if paths, err = objectsSince(dir, since); err != nil {
			return 0, 0, err
		}
	}
	for _, path := range paths {
		file, err := elf.Open(path)
		if err != nil {
			return 0, 0, fmt.Errorf("%s is no object, program or shared library: %w", path, err)
		}
		for _, s := range file.Sections {
			if s.Flags&(elf.SHF_ALLOC|elf.SHF_WRITE) == elf.SHF_ALLOC {
				text += int64(s.Size)
			}
			if s.Flags&elf.SHF_EXECINSTR != 0 {
				code += int64(s.Size)
			}
		}
		_ = file.Close()
	}
	if code == 0 {
		return 0, 0, errors.New("the build wrote no .o file with code: name its programs with --size, and if it was up to date, give --clean")
	}
	return text, code, nil
}

func objectsSince(dir string, since time.Time) (paths []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".o" {
			return err
		}
		info, err := entry.Info()
		if err == nil && !info.ModTime().Before(since) {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

// cachegrind counts the instructions of a shell command and of all that it starts, and
// returns a digest of its standard output too. It makes and removes the directory scratch.
func cachegrind(ctx context.Context, scratch, dir, command string) (instructions int64, output string, err error) {
	if err := os.Mkdir(scratch, 0o700); err != nil {
		return 0, "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	const script = `exec valgrind -q --tool=cachegrind --cache-sim=no --trace-children=yes --vgdb=no \
		--log-file="$1/log.%p" --cachegrind-out-file="$1/counts.%p" sh -c "$0" >"$1/output"`
	if _, err := runCommand(ctx, dir, []string{"sh", "-c", script, command, scratch}, nil, ""); err != nil {
		_, cause, _ := strings.Cut(err.Error(), scratch+": ")
		return 0, "", errors.Join(context.Cause(ctx), fmt.Errorf("%s: %s", command, cause))
	}
	files, err := filepath.Glob(filepath.Join(scratch, "counts.*"))
	if err != nil || len(files) == 0 {
		return 0, "", errors.Join(fmt.Errorf("cachegrind counted nothing of %s", command), err)
	}
	for _, path := range files {
		text, err := os.ReadFile(path)
		if err != nil {
			return 0, "", err
		}
		_, summary, _ := bytes.Cut(text, []byte("\nsummary:"))
		count, err := strconv.ParseInt(string(bytes.TrimSpace(summary)), 10, 64)
		if err != nil {
			return 0, "", fmt.Errorf("cachegrind's summary of %s: %w", command, err)
		}
		instructions += count
	}
	printed, err := os.ReadFile(filepath.Join(scratch, "output"))
	return instructions, fmt.Sprintf("%x", sha256.Sum256(printed)), err
}
