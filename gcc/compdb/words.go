package compdb

// From an entry's words to a compiler, its environment and its arguments.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

var (
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// These would keep a unit from the engine, or keep something of it.
	launcher      = regexp.MustCompile(`^(ccache|sccache|buildcache|distcc|pump|distcc-pump|icecc|icerun|time|nice)$`)
	shellOperator = regexp.MustCompile(`^(&&|\|\|?|;|[0-9]?>.*|<.*)$`)
)

// unwrap takes off what stands before the compiler. In env, a name without a value is to be unset.
func unwrap(words []string) (env, rest []string, err error) {
	if i := slices.IndexFunc(words, shellOperator.MatchString); i >= 0 {
		return nil, nil, fmt.Errorf("its command needs a shell, for %q", words[i])
	}
	for last := ""; len(words) > 0; {
		word, skip := words[0], 1
		switch name := filepath.Base(word); {
		case assignment.MatchString(word):
			if last != "ccache" { // which takes its own settings like this
				env = append(env, word)
			}
		case name == "env" || launcher.MatchString(name):
			last = name
		case name == "cmake" && len(words) > 2 && words[1] == "-E" && words[2] == "env":
			last, skip = "env", 3
		case last == "env" && word == "-u" && len(words) > 1:
			env, skip = append(env, words[1]), 2
		case last == "env" && strings.HasPrefix(word, "--unset="):
			env = append(env, strings.TrimPrefix(word, "--unset="))
		case last == "nice" && word == "-n" && len(words) > 1:
			skip = 2
		case last != "" && word == "--":
		case (last == "distcc" || last == "icecc") && strings.HasPrefix(word, "-"):
			return env, append([]string{"cc"}, words...), nil
		case strings.HasPrefix(word, "-"):
			return nil, nil, fmt.Errorf("its command has %s where the compiler should be", word)
		default:
			return env, words, nil
		}
		words = words[skip:]
	}
	return nil, nil, errors.New("its command has no compiler")
}

// environment applies an entry's changes to gimbal's own environment, less what would make a compiler write.
func environment(changes []string) []string {
	env := os.Environ()
	for _, change := range slices.Concat(changes, []string{"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "GCC_COMPARE_DEBUG", "CCACHE_DISABLE=1"}) {
		name, _, sets := strings.Cut(change, "=")
		if env = slices.DeleteFunc(env, func(each string) bool { return strings.HasPrefix(each, name+"=") }); sets {
			env = append(env, change)
		}
	}
	return env
}

func lookup(env []string, name string) string {
	for _, each := range env {
		if value, found := strings.CutPrefix(each, name+"="); found {
			return value
		}
	}
	return ""
}

// findCompiler passes over a link to a launcher, such as /usr/lib/ccache/gcc, as the launcher itself would.
func findCompiler(name, dir string, env []string) (string, error) {
	var candidates []string
	if strings.Contains(name, "/") {
		candidates = []string{from(dir, name)}
	}
	if candidates == nil || isLauncher(candidates[0]) {
		for _, place := range filepath.SplitList(lookup(env, "PATH")) {
			candidates = append(candidates, from(dir, filepath.Join(place, filepath.Base(name))))
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !isLauncher(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("the compiler %s is not there", name)
}

func isLauncher(path string) bool { return launcher.MatchString(filepath.Base(facts.Resolve(path))) }

// expand replaces each @FILE by its words. As in GCC, one inside another is also named from dir.
func expand(args []string, dir string) (all []string, err error) {
	room := int64(toolchain.MaxResponseBytes)
	for files := 0; len(args) > 0; {
		path, isFile := strings.CutPrefix(args[0], "@")
		if !isFile {
			all, args = append(all, args[0]), args[1:]
			continue
		}
		text, err := readText(from(dir, path), room)
		if err != nil {
			return nil, fmt.Errorf("its response file %s cannot be read: %w", path, err)
		}
		if files, room = files+1, room-int64(len(text)); files > toolchain.MaxResponseFiles {
			return nil, fmt.Errorf("its response file %s names itself", path)
		}
		args = append(toolchain.SplitResponse(text), args[1:]...)
	}
	return all, nil
}

func readText(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, errors.New("it is over the limit of 16 MiB, or names itself")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(withoutBOM(file))
}
