// Package pinconfig works out which PIN server to run and how, from the plugin
// arguments and files that openEuler's pin-gcc-client reads.
package pinconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// FileName is the configuration file's, in the server's directory.
	FileName = "pin-gcc-client.json"
	// SumsName is the checksum file's, unless the configuration names another.
	SumsName = "libpin_user.sha256"
	// SystemFile is the configuration that is read when no server_path is given.
	SystemFile = "/usr/local/bin/" + FileName

	// ServerKey is the plugin argument that names the server.
	ServerKey = "server_path"
	levelKey  = "log_level"

	defaultTimeout = 200 * time.Millisecond
)

// A Level says how much is printed.
type Level int

// The values of log_level.
const (
	Errors Level = iota
	Warnings
	Info
	Debug
)

// A Request is what one compiler, or one --pass, asks for.
type Request struct {
	Args map[string]string // the plugin's arguments; one without a value is empty
	Dir  string            // what relative paths start from; empty for the current directory
	File string            // in place of SystemFile
}

// A Config is a checked Request. Its paths are absolute.
type Config struct {
	Server    string
	Sums      string // the checksum file
	LogLevel  Level
	Timeout   time.Duration     // a slower reply only causes a warning
	Forwarded map[string]string // for the server's passes
	Warnings  []string          // none if LogLevel is Errors
}

// Load reads the configuration, and checks that the server is there. It leaves
// the checksums to Verify.
func Load(request Request) (*Config, error) {
	dir, err := filepath.Abs(request.Dir)
	if err != nil {
		return nil, err
	}
	c := &Config{LogLevel: Warnings, Timeout: defaultTimeout, Forwarded: map[string]string{}}
	c.takeArgs(request.Args)

	path := cmp.Or(request.File, SystemFile)
	if c.Server != "" {
		c.Server = resolve(dir, c.Server)
		path = beside(c.Server, FileName)
	}
	keys, err := readFile(path)
	switch {
	case err != nil && c.Server == "":
		return nil, fmt.Errorf("no %s is given, and the configuration cannot be read: %w", ServerKey, err)
	case errors.Is(err, os.ErrNotExist):
	case err != nil:
		c.warnf("%v; the defaults apply", err)
	}
	c.takeKeys(keys, path, dir)
	if c.Server == "" {
		return nil, fmt.Errorf(`no %s is given, and %s has no "path"`, ServerKey, path)
	}
	if c.LogLevel == Errors {
		c.Warnings = nil
	}
	return c, checkServer(c.Server)
}

func (c *Config) takeArgs(args map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(args)) {
		switch value := args[key]; key {
		case ServerKey:
			c.Server = value
		case levelKey:
			if level, err := strconv.Atoi(value); err == nil && level >= int(Errors) && level <= int(Debug) {
				c.LogLevel = Level(level)
			} else {
				c.warnf("%s is 0 to 3, not %q; 1 applies", key, value)
			}
		default:
			c.Forwarded[key] = value
			for _, option := range hardeningOptions() {
				if strings.Contains(value, option) {
					c.warnf("the argument %s=%s has the hardening option %s", key, value, option)
				}
			}
		}
	}
}

// hardeningOptions is PIN's list, with its spelling of -fPic.
func hardeningOptions() []string {
	return []string{
		"-z noexecstack", "-fno-stack-protector", "-fstack-protector-all", "-fstack-protector-strong",
		"-D_FORTIFY_SOURCE", "-fPic", "-fPIE", "-fvisibility", "-ftrapv", "-fstack-check",
	}
}

func (c *Config) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func checkServer(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("the PIN server cannot be found: %w", err)
	}
	if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return fmt.Errorf("the PIN server %s is not an executable file", path)
	}
	return nil
}

// resolve and beside do not clean the path, since link/.. need not be the current directory.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + strings.TrimPrefix(path, "./")
}

func beside(file, name string) string {
	dir, _ := filepath.Split(file)
	return resolve(dir, name)
}
