package gcc

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// settingsWarnings warns of settings in the build that let a compiler bypass the hooks.
func (r *rerouter) settingsWarnings(command []string) []string {
	warnings := launcherWarnings("the command", strings.Join(command, " "))
	warnings = append(warnings, launcherWarnings("$CC or $CXX", r.env.get("CC")+" "+r.env.get("CXX"))...)
	warnings = append(warnings, hostsWarnings("the command", strings.Join(command, " "))...)
	warnings = append(warnings, bypassWarnings("the command", strings.Join(command, " "))...)
	for _, name := range []string{"CC", "CXX", "CPPFLAGS", "CFLAGS", "CXXFLAGS", "LDFLAGS"} {
		warnings = append(warnings, bypassWarnings("$"+name, r.env.get(name))...)
	}
	for _, dir := range r.env.list("PATH") {
		if real, err := realPath(filepath.Join(dir, "gcc")); err == nil {
			warnings = append(warnings, launcherWarnings(dir+" in PATH", real)...)
		}
	}
	warnings = append(warnings, mesonWarnings(r.env, command)...)
	overridden := slices.ContainsFunc(command, compilerSetting.MatchString)
	for _, file := range buildFiles(command) {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if !strings.HasPrefix(line, "#") {
				warnings = append(warnings, bypassWarnings(file, line)...)
			}
			warnings = append(warnings, hostsWarnings(file, line)...)
			m := compilerSetting.FindStringSubmatch(line)
			if m == nil || overridden {
				continue
			}
			warnings = append(warnings, launcherWarnings(file, m[2])...)
			for _, word := range append(strings.Fields(m[2]), m[2]) {
				if r.bypassesHooks(word) {
					warnings = append(warnings, fmt.Sprintf("%s names %s, a relocated GCC that gimbal cannot hook by that path: "+
						"what it compiled reached no pass; configure the tree again under 'gimbal run', or give make CC= and CXX=", file, word))
				}
			}
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

var (
	setsSearchPath = regexp.MustCompile(`\b(COMPILER_PATH|GCC_EXEC_PREFIX)\s*:*=(\s*\S*)`)
	clearsEnv      = regexp.MustCompile(`\benv\s+(?:-i?|--ignore-environment)\s[^;&|]*(?:\$[({]?(?:CC|CXX|MAKE)\b|[\s/-](?:g?cc|[cg]\+\+|make|ninja)(?:\s|-\d|$))`)
	prefixOption   = regexp.MustCompile(`(?:^|[\s="'])-B\s*([^\s"']+)`)
)

// bypassWarnings looks in a line of a build for settings that make the driver bypass the wrappers.
func bypassWarnings(where, line string) []string {
	var warnings []string
	warn := func(what string) {
		warnings = append(warnings, where+" "+what+", which gets past gimbal's hooks: what it compiles may reach no pass")
	}
	// The substring tests come first because regular expressions are slow on a Makefile of megabytes.
	if strings.Contains(line, "COMPILER_PATH") || strings.Contains(line, "GCC_EXEC_PREFIX") {
		for _, m := range setsSearchPath.FindAllStringSubmatch(line, -1) {
			if keeps := strings.HasPrefix(strings.TrimLeft(m[2], ` "$({`), m[1]); !keeps {
				warn("sets " + m[1])
			}
		}
	}
	if strings.Contains(line, "env") && clearsEnv.MatchString(line) {
		warn("clears the environment")
	}
	if strings.Contains(line, "-B") {
		for _, m := range prefixOption.FindAllStringSubmatch(line, -1) {
			if exists(filepath.Join(m[1], "cc1")) {
				warn("gives GCC -B" + m[1])
			}
		}
	}
	return warnings
}

var setsDistccHosts = regexp.MustCompile(`^[^#]*\bDISTCC_HOSTS\s*[:+]*=`)

// hostsWarnings covers the one setting that can bypass both distcc.sh and wrapper.sh.
func hostsWarnings(where, text string) []string {
	if !setsDistccHosts.MatchString(text) {
		return nil
	}
	return []string{where + " sets DISTCC_HOSTS: if it also calls distcc by its path, units in pump mode and .i files may reach no pass; " +
		"set the variable before 'gimbal run'"}
}

// buildFiles lists where the build that command runs may keep its settings.
func buildFiles(command []string) []string {
	var files []string
	for _, arg := range append([]string{"."}, command...) {
		for _, name := range []string{"CMakeCache.txt", "GNUmakefile", "Makefile", "makefile"} {
			if file := filepath.Join(strings.TrimPrefix(arg, "-C"), name); exists(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// launcherWarnings looks for tools that compile elsewhere, or that cache
// without regard to COMPILER_PATH.
func launcherWarnings(where, words string) []string {
	var warnings []string
	for _, word := range strings.Fields(strings.ReplaceAll(words, "=", " ")) {
		switch name := filepath.Base(word); name {
		case "sccache":
			warnings = append(warnings, where+" uses sccache, which gimbal refuses: use ccache instead")
		case "icecc":
			warnings = append(warnings, fmt.Sprintf("%s uses %s: objects from its servers or its cache reached no pass", where, name))
		}
	}
	return warnings
}

// clangJob matches a line of Clang's log that made an object or assembly:
// the program, its output, then times and memory.
var clangJob = regexp.MustCompile(`(?m)^"[^"]*clang[^"]*","(.*\.(?:o|obj|lo|s|bc))",`)

func clangWarnings(log string) []string {
	text, _ := os.ReadFile(log)
	jobs := clangJob.FindAllSubmatch(text, -1)
	if len(jobs) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Clang cannot be hooked: the %d file(s) that it made, such as %s, reached no pass", len(jobs), jobs[0][1])}
}
