package compdb

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

const probeTimeout = time.Minute

// CompilerKey is the same for commands that have the same [Command.Compiler].
func (c *Command) CompilerKey() string { return fmt.Sprintf("%q %q", c.Driver, c.env) }

// Compiler makes sure that the command's compiler is GCC. Its identity changes with its programs,
// with its search path, and with the flags that a script around it adds. It may write in the directory scratch.
func (c *Command) Compiler(ctx context.Context, scratch string) (driver toolchain.Driver, identity string, err error) {
	driver = toolchain.Driver{Path: c.Driver, Env: append(environment(c.env), "LC_ALL=C")}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probe := exec.CommandContext(ctx, c.Driver, "-v", "-E", "-xc", os.DevNull, "-xc++", os.DevNull)
	probe.Dir, probe.Env, probe.WaitDelay = scratch, driver.Env, time.Second
	var said strings.Builder
	probe.Stderr = &said
	err = probe.Run() // which also fails if only C++ is missing
	switch identity = said.String(); {
	case probe.ProcessState == nil || ctx.Err() != nil:
		return driver, "", fmt.Errorf("the compiler %s cannot be run: %w", c.Driver, err)
	case strings.Contains(identity, "clang version"):
		return driver, "", ErrClang
	case !strings.Contains(identity, "\ngcc version "):
		return driver, "", fmt.Errorf("%w, but %s", ErrNotGCC, c.Driver)
	}
	programs := []string{c.Driver}
	for line := range strings.Lines(identity) {
		if program, _, runs := strings.Cut(line, " -E -quiet "); runs {
			programs = append(programs, strings.TrimSpace(program))
		}
	}
	for _, program := range programs {
		if info, err := os.Stat(program); err == nil {
			identity += fmt.Sprintln(info.Size(), info.ModTime().Unix())
		}
	}
	// A relative directory in a search path does not exist where the compiler was asked.
	for _, name := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SOURCE_DATE_EPOCH"} {
		identity += fmt.Sprintln(lookup(driver.Env, name))
	}
	return driver, identity, nil
}
