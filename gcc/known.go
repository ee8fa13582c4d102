package gcc

// The wrappers' fast path: for each compiler that a wrapper has met, a piece of
// shell script in WRAPPER.known that runs it.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

const (
	knownSuffix = ".known"
	shimComment = "# loads " // starts such a piece, for forgetDamaged
)

// remember lets the wrapper run command by itself from now on, whenever this
// driver calls it in place of program. The command loads shim, unless that is empty.
func remember(wrapper string, driver toolchain.Driver, program, shim, command string) error {
	binary, err := os.Stat(program)
	if err != nil {
		return err
	}
	// The command is valid for this driver with this search path. Its file has
	// the program's modification time, so an upgrade invalidates it.
	search := os.Getenv("GCC_EXEC_PREFIX") + "|" + os.Getenv("COMPILER_PATH")
	hasShim := ""
	if shim != "" {
		hasShim = " [ -s " + toolchain.Quote(shim) + " ] &&"
	}
	text := cache.Sealed(fmt.Sprintf(shimComment+`%q
if [ /proc/$PPID/exe -ef %s ] && [ "$GCC_EXEC_PREFIX|$COMPILER_PATH" = %s ] &&%s
	[ -e %[5]s ] && ! [ "$known" -nt %[5]s ] && ! [ "$known" -ot %[5]s ]; then
	%s
fi`, shim, toolchain.Quote(driver.Path), toolchain.Quote(search), hasShim, toolchain.Quote(program), command))

	name := filepath.Join(filepath.Base(wrapper)+knownSuffix, cache.Key(driver.Path, search))
	err = cache.Publish(filepath.Join(filepath.Dir(wrapper), name), text, binary.ModTime())
	if cache.IsReadOnly(err) { // the wrapper looks in the run's directory too
		err = cache.Publish(filepath.Join(os.Getenv(envRun), name), text, binary.ModTime())
	}
	return err
}

// forgetDamaged removes what the wrappers in hooks have remembered, where that
// or its shim is damaged. The shell cannot tell, so a run does this as it starts.
// The slow path then makes both again.
func forgetDamaged(hooks string) error {
	entries, err := os.ReadDir(hooks)
	if err != nil {
		return err
	}
	checked := shimChecks{}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), knownSuffix) {
			continue
		}
		dir := filepath.Join(hooks, entry.Name())
		pieces, unreadable := os.ReadDir(dir)
		if unreadable != nil {
			err = errors.Join(err, os.RemoveAll(dir))
		}
		for _, piece := range pieces {
			// One with a dot is being written, and the shell leaves it out.
			if path := filepath.Join(dir, piece.Name()); piece.Name()[0] != '.' && !checked.isSound(path) {
				err = errors.Join(err, os.RemoveAll(path))
			}
		}
	}
	return err
}

// shimChecks holds the result of checking each shim, which many pieces share.
type shimChecks map[string]error

func (c shimChecks) isSound(piece string) bool {
	sealed, _ := os.ReadFile(piece)
	text, intact := cache.Unsealed(string(sealed))
	comment, _, _ := strings.Cut(text, "\n")
	shim, err := strconv.Unquote(strings.TrimPrefix(comment, shimComment))
	if !intact || err != nil {
		return false
	}
	if _, done := c[shim]; !done {
		c[shim] = cache.Check(shim)
	}
	return c[shim] == nil || errors.Is(c[shim], fs.ErrNotExist) // the piece itself notices that
}
