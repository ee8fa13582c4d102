package strict

import (
	"path/filepath"
	"slices"
	"strings"
)

// The driver gives its programs all its options in this variable, in their
// standard spelling and with response files expanded.
const envDriverOptions = "COLLECT_GCC_OPTIONS"

func namesGCC(path string) bool {
	name := filepath.Base(path)
	return name == "cc1" || name == "cc1plus" || name == "lto1"
}

func loadsPlugin(arg string) bool {
	path, ok := strings.CutPrefix(arg, "-fplugin=")
	return ok && filepath.Base(path) == pluginName
}

// gccCompiles returns what a cc1, cc1plus or lto1 compiles without the plugin.
func (c *compiler) gccCompiles(hooks string) ([]Unhooked, error) {
	own := parseOptions(c.args, "-MD", "-MMD")
	if slices.ContainsFunc(own.flags, loadsPlugin) || own.has("-E", "-fsyntax-only", "--output-pch", "-fmodule-header*",
		"--help", "--target-help", "--version", "-fwpa*", "-flinker-output=rel") {
		return nil, nil
	}
	env, err := c.list(c.envp)
	if err != nil {
		return nil, err
	}
	u := Unhooked{Source: "-", Output: own.output}
	if len(own.inputs) > 0 {
		u.Source = own.inputs[0].path
	}
	driver, driven := driverOptions(env)
	if filepath.Base(c.given) == "lto1" || filepath.Base(c.real) == "lto1" {
		// Its own files are temporary.
		u.Source, u.Output = "", linkOutput(c.caller)
	} else if driven {
		u.Output = driver.outputFor(u.Source)
	}
	if c.isProbe(u.Source, u.Output) {
		return nil, nil
	}
	u.Cause = c.cause(env, hooks)
	return []Unhooked{u}, nil
}

// driverOptions returns the options of the driver that made an environment, if one did.
func driverOptions(env []string) (o options, ok bool) {
	text := lookup(env, envDriverOptions)
	// Each is in single quotes, so the text between two of those is by turns outside and inside.
	var args []string
	for i, part := range strings.Split(strings.ReplaceAll(text, `'\''`, "\x00"), "'") {
		if i%2 == 1 {
			args = append(args, strings.ReplaceAll(part, "\x00", "'"))
		}
	}
	return parseOptions(args), text != ""
}

// linkOutput returns the output of the link that a process works for, or nothing.
func linkOutput(p process) string {
	for each := range p.lineage() {
		if path, _ := each.Executable(); filepath.Base(path) == "lto-wrapper" {
			env, _ := each.Environ()
			if link, ok := driverOptions(env); ok {
				return link.outputFor("")
			}
		}
	}
	return ""
}

func lookup(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
