// Package toolchain asks a GCC driver about itself and builds plugins for it.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Driver is one of GCC's driver programs, such as gcc or g++.
type Driver struct {
	Path string
	Env  []string // nil for this process's environment
}

// DriverPattern splits a name such as aarch64-linux-gnu-gcc-12 around its "gcc".
const DriverPattern = `^(.+-)?(gcc|g\+\+|cc|c\+\+)(-?[0-9.]+)?(-posix|-win32)?$`

var driverName = regexp.MustCompile(DriverPattern)

// ErrNoProgram is the cause if a driver answers, but lacks the program that it was asked for.
var ErrNoProgram = errors.New("it is not GCC, or that language is not installed")

// NamesDriver reports whether path is named as GCC's drivers are.
func NamesDriver(path string) bool {
	return driverName.MatchString(filepath.Base(path))
}

// LookDriver returns the absolute path of a compiler that the user has named.
func LookDriver(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	// A link to ccache works only under its own name.
	if real, err := filepath.EvalSymlinks(path); err == nil && NamesDriver(real) {
		path = real
	}
	return filepath.Abs(path)
}

// Sibling returns where the same toolchain would keep another tool: for "g++",
// /usr/bin/gcc-12 has /usr/bin/g++-12.
func (d Driver) Sibling(tool string) string {
	dir, name := filepath.Split(d.Path)
	return dir + driverName.ReplaceAllString(name, "${1}"+tool+"${3}${4}")
}

// Output runs the driver on the given standard input and returns what it prints.
func (d Driver) Output(ctx context.Context, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, d.Path, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = d.Env, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// Ask returns the one-line answer to an option such as -dumpmachine.
func (d Driver) Ask(ctx context.Context, option string) (string, error) {
	out, err := d.Output(ctx, "", option)
	return strings.TrimSuffix(out, "\n"), err
}

// Program returns the path of a program that the driver runs, such as cc1.
func (d Driver) Program(ctx context.Context, name string) (string, error) {
	path, err := d.Ask(ctx, "-print-prog-name="+name)
	if err != nil {
		return "", err
	}
	if path == name {
		return "", fmt.Errorf("%s has no %s: %w", d.Path, name, ErrNoProgram)
	}
	return filepath.Abs(path)
}

// PlainEnv returns the minimal environment that a compiler needs. What a build
// sets for its own compilers, from hooks to DEPENDENCIES_OUTPUT, is left out.
func PlainEnv() []string {
	env := []string{"LC_ALL=C", "CCACHE_DISABLE=1"}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Quote makes s one word of a shell script.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
