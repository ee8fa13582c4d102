package strict

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// These must match the package gcc.
const (
	envHooks       = "GIMBAL_HOOKS"
	prepareCommand = "__prepare"
	pluginName     = "gimbal.so"
)

// An inspector judges the programs that a build starts.
type inspector struct {
	self  string // gimbal's executable
	hooks string // the directory of wrappers

	buffers [2]block
}

// A compiler is one that is about to run.
type compiler struct {
	*call
	given string // its path in the call
	real  string
	clang bool
	name  string   // its argv[0]
	args  []string // the rest
}

// inspect returns the unhooked compiles of a call, or an error if it cannot tell.
func (in *inspector) inspect(n *notification) ([]Unhooked, error) {
	found, err := in.judge(n)
	if errors.Is(err, unix.EFAULT) || errors.Is(err, unix.E2BIG) { // the exec will fail likewise
		return nil, nil
	}
	if len(found) > 0 && in.buildsShim(process(n.pid)) {
		return nil, nil
	}
	return found, err
}

func (in *inspector) judge(n *notification) ([]Unhooked, error) {
	call, err := newCall(n, &in.buffers)
	if err != nil {
		return nil, err
	}
	c, err := in.identify(call)
	if c == nil {
		return nil, err
	}
	var found []Unhooked
	if c.args, err = expand(c.caller, c.args); err != nil {
		found = []Unhooked{{Cause: "it may have compiled, but " + err.Error()}}
	} else if c.clang {
		found = c.clangCompiles()
	} else if found, err = c.gccCompiles(in.hooks); err != nil {
		return nil, err
	}
	for i := range found {
		u := &found[i]
		u.Compiler, u.Clang, u.Dir = c.real, c.clang, c.caller.link("cwd")
		u.Output = outputPath(u.Dir, u.Output)
	}
	return found, nil
}

// identify returns nil unless a call starts a compiler without the plugin.
// Every exec of the build waits for it, so it reads no more than it must.
func (in *inspector) identify(call *call) (*compiler, error) {
	given, err := call.text(call.path)
	if err != nil || filepath.Dir(given) == in.hooks && filepath.IsAbs(given) {
		return nil, err
	}
	program, err := call.caller.find(call.dir, given)
	if program == noFile {
		return nil, err
	}
	defer program.close()
	real, err := program.realPath()
	if err != nil {
		return nil, err
	}
	clang := namesClang(given, real)
	if !clang && !namesGCC(given) && !namesGCC(real) {
		return nil, nil
	}
	argv, err := call.list(call.argv)
	if len(argv) == 0 || err != nil || !clang && slices.ContainsFunc(argv, loadsPlugin) || !program.isBinary() {
		return nil, err
	}
	return &compiler{call: call, given: given, real: real, clang: clang, name: argv[0], args: argv[1:]}, nil
}

// unknown describes a call that could not be inspected. Not even the program's
// path can be read then, so any such call may have started a compiler.
func (in *inspector) unknown(n *notification, cause error) []Unhooked {
	caller := process(n.pid)
	if in.buildsShim(caller) {
		return nil
	}
	name, _ := os.ReadFile(caller.entry("comm"))
	return []Unhooked{{
		Dir:   caller.link("cwd"),
		Cause: fmt.Sprintf("gimbal cannot see which program %q started (%v)", strings.TrimSpace(string(name)), cause),
	}}
}

// buildsShim reports whether a process works for gimbal's own __prepare.
func (in *inspector) buildsShim(p process) bool {
	for each := range p.lineage() {
		// By name too, since the file may have been replaced meanwhile.
		if argv, _ := each.CmdLine(); len(argv) > 1 && argv[1] == prepareCommand && (argv[0] == in.self || process(each.PID).runs(in.self)) {
			return true
		}
	}
	return false
}

// isProbe reports whether a compile only tests the compiler: it gets nothing, or keeps nothing.
func (c *compiler) isProbe(source, output string) bool {
	return source == os.DevNull || output == os.DevNull || source == "-" && c.caller.link("fd/0") == os.DevNull
}

func outputPath(dir, output string) string {
	if output == "" || output == "-" || output == "/dev/stdout" {
		return ""
	}
	if filepath.IsAbs(output) {
		return filepath.Clean(output)
	}
	return filepath.Join(dir, output)
}
