package compdb

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// These are the causes of an entry that is sound, but that no pass can see.
var (
	ErrClang    = errors.New("the compiler is Clang, and passes need GCC")
	ErrNotGCC   = errors.New("the compiler is not GCC")
	ErrLanguage = errors.New("the language is neither C nor C++")
)

// A Command is an entry, without all that would write a file. If its Err is set, it cannot be run.
type Command struct {
	Entry
	Driver string
	// Reads are the files, besides sources and headers, that decide what the compiler does.
	Reads []string

	env      []string // the entry's changes
	args     []string
	language language
	modules  *modules // nil without C++ modules
}

// Commands returns one for each entry of all that is among those chosen, and that makes code from anything but assembly.
// Of entries that differ only in what they write, it takes the first.
func Commands(chosen, all []Entry) (commands []*Command) {
	precompiled := map[string][]string{} // the headers that the build precompiles, by their names
	for _, e := range all {
		if name := filepath.Base(e.File); languageOf(name, "") == header {
			precompiled[name] = append(precompiled[name], e.File)
		}
	}
	known := map[string]bool{}
	for _, e := range chosen {
		c := &Command{Entry: e, language: languageOf(e.File, "")}
		if c.Err == nil {
			c.Err = c.parse(precompiled)
		}
		key := c.Key()
		if c.Err != nil {
			key = fmt.Sprintf("%q %q %v", c.Dir, c.Name(), c.Err)
		}
		if !c.language.needsNoPass() && !known[key] {
			known[key], commands = true, append(commands, c)
		}
	}
	return commands
}

// Name is the source, or else says which entry this is.
func (e Entry) Name() string { return cmp.Or(e.File, fmt.Sprint("entry ", e.Number)) }

// Key is the same for commands that do the same, given the same compiler and files.
func (c *Command) Key() string {
	return fmt.Sprintf("%q %q %q %q %q", c.Dir, c.Driver, c.env, c.args, c.Reads)
}

func (c *Command) parse(precompiled map[string][]string) error {
	env, words, err := unwrap(c.Words)
	if err != nil {
		return err
	}
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the directory %s is not there", c.Dir)
	}
	args, err := expand(words[1:], c.Dir)
	if err != nil {
		return err
	}
	options, named := c.onlySource(parseOptions(args, toolchain.TakesValue))
	switch {
	case c.language != cOrCXX && c.language != preprocessed:
		return ErrLanguage
	case !named:
		return errors.New(`its command does not name its "file"`)
	}
	if _, err := os.Stat(c.File); err != nil {
		return errors.New("the source is not there; if the build generates it, build that first")
	}
	c.env = env
	if c.Driver, err = findCompiler(words[0], c.Dir, environment(env)); err != nil {
		return err
	}
	if options, err = c.takeModules(options); err != nil {
		return err
	}
	c.args = keep(options)
	c.noteFiles(options, precompiled)
	return nil
}

// onlySource drops the other inputs of a command such as "gcc a.c b.c c.o -o program", and finds the source's language and output.
func (c *Command) onlySource(options []option) (kept []option, named bool) {
	source, given, makesCode := facts.Resolve(c.File), "", true
	for _, o := range options {
		if value, is := o.value("-x", "--language"); is {
			given = value
		} else if value, is := o.value("-o", "--output"); is && c.Output == "" {
			c.Output = from(c.Dir, value)
		}
		makesCode = makesCode && !onlyPreprocesses.MatchString(o[0])
		switch path := from(c.Dir, o[0]); {
		case !o.isInput():
		case !named && (filepath.Clean(path) == filepath.Clean(c.File) || facts.Resolve(path) == source):
			named, c.language = true, languageOf(path, given)
		case languageOf(path, given) != unknown:
			continue
		}
		kept = append(kept, o)
	}
	if !makesCode {
		c.language = noCode
	}
	return kept, named
}

// noteFiles deals with the options that name a file to be read.
func (c *Command) noteFiles(options []option, precompiled map[string][]string) {
	if c.language == preprocessed { // the compiler names only the files that it was made from
		c.Reads = append(c.Reads, c.File)
	}
	for _, o := range options {
		if path, is := o.value("-specs", "--specs", "-fplugin", "-fauto-profile"); is {
			c.Reads = append(c.Reads, from(c.Dir, path))
		}
		// Meson has only the precompiled form of a header on the search path.
		if name, is := o.value("-include"); is && len(precompiled[name]) > 0 {
			c.args = append(c.args, "-idirafter", filepath.Dir(nearest(precompiled[name], c.File)))
		}
	}
	c.noteProfile(options)
}

func nearest(paths []string, to string) string {
	shared := func(path string) (n int) {
		for n < min(len(path), len(to)) && path[n] == to[n] {
			n++
		}
		return n
	}
	return slices.MaxFunc(paths, func(a, b string) int { return shared(a) - shared(b) })
}

// noteProfile lets the compiler find the unit's profile, which is named after the build's output.
func (c *Command) noteProfile(options []option) {
	for _, o := range options {
		flag, place, _ := strings.Cut(o[0], "=")
		if flag != "-fprofile-use" && flag != "-fbranch-probabilities" {
			continue
		}
		output := cmp.Or(c.Output, from(c.Dir, filepath.Base(c.File)))
		stem := strings.TrimSuffix(output, filepath.Ext(output))
		c.args, c.Reads = append(c.args, "-dumpdir", "", "-dumpbase", strings.TrimPrefix(stem, c.Dir+"/")), append(c.Reads, stem+".gcda")
		if place != "" {
			profiles, _ := filepath.Glob(from(c.Dir, place) + "/*" + filepath.Base(stem) + ".gcda")
			c.Reads = append(append(c.Reads, from(c.Dir, place)), profiles...)
		}
		return
	}
}

// Output is where a command that runs with the directory scratch leaves its useless assembly.
func Output(scratch string) string { return filepath.Join(scratch, "unit.s") }

// Line returns the arguments and the environment with which the command writes only in the directory scratch.
func (c *Command) Line(scratch string) (args, env []string, err error) {
	mapper, err := c.modules.mirror(scratch)
	own := []string{"-S", "-o", Output(scratch), "-MD", "-MF", filepath.Join(scratch, "unit.d"), "-MT", "unit"}
	return slices.Concat(c.args, mapper, own), append(environment(c.env), "PWD="+c.Dir, "TMPDIR="+scratch), err
}

// Dependencies lists what a command that has run with the directory scratch has read, with the files of #embed.
func Dependencies(scratch string) []string {
	text, _ := os.ReadFile(filepath.Join(scratch, "unit.d"))
	rule, _, _ := strings.Cut(strings.ReplaceAll(string(text), "\\\n", " "), "\n")
	_, files, _ := strings.Cut(rule, ": ")
	return toolchain.Split(strings.NewReplacer("$$", "$", `'`, `\'`, `"`, `\"`).Replace(files))
}
