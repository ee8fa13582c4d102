package seeded

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Variant is one of the three forms of the program. A line has the same number in all, so that findings can be compared.
type Variant string

// The variants.
const (
	Unmodified Variant = "unmodified"
	Corrected  Variant = "corrected"
	Faulty     Variant = "faulty"
)

// Variants lists them all.
func Variants() []Variant { return []Variant{Unmodified, Corrected, Faulty} }

// A Program is the libraries and a few files that use them, with faults planted.
type Program struct {
	Faults []Fault
	files  map[string]*file
}

const (
	stbDir = "/usr/include/stb"
	header = "common.h"
)

func includes(names ...string) string {
	return "#include <" + strings.Join(names, ".h>\n#include <") + ".h>\n"
}

// Plant plants faults in a copy of Debian's stb.
func Plant(faults []Fault) (*Program, error) {
	const common = "#include \"" + header + "\"\n"
	// A library's copy is a .c file, since Clang's analyzer starts only from the functions of the main file.
	sources, user := map[string]string{}, common+"#define STB_VORBIS_HEADER_ONLY\n"
	for _, name := range []string{"stb_c_lexer", "stb_hexwave", "stb_image", "stb_image_write", "stb_include", "stb_truetype", "stb_vorbis"} {
		text, err := os.ReadFile(filepath.Join(stbDir, name+".h"))
		if err != nil {
			return nil, fmt.Errorf("the seeded faults need 'sudo apt-get install libstb-dev': %w", err)
		}
		sources[name+".c"] = common + "#define " + strings.ToUpper(name) + "_IMPLEMENTATION\n" + string(text)
		user += includes("stb/" + name)
	}
	sources[header] = includes("pthread", "stdarg", "stdio", "stdlib", "string", "sys/socket", "unistd")
	sources["tools.c"], sources["support.c"] = user, user
	sources["main.c"] = user + "int main(int argc, char **argv)\n{\n   if (argc < 3) return 2;\n   return 0;\n}\n"
	return plant(sources, faults)
}

func plant(sources map[string]string, faults []Fault) (*Program, error) {
	p := &Program{Faults: faults, files: map[string]*file{}}
	for name, text := range sources {
		p.files[name] = &file{text: text}
	}
	var failed error
	for n, f := range faults {
		in := func(name string, change func(*file) error) {
			err := errors.New("there is no such file")
			if file := p.files[name]; file != nil {
				err = change(file)
			}
			if err != nil {
				failed = errors.Join(failed, fmt.Errorf("cannot plant the fault %s in %s: %w", f.Name, name, err))
			}
		}
		for _, e := range f.Edits {
			in(e[0], func(file *file) error { return file.edit(n, e[1], e[2], e[3]) })
		}
		for _, also := range f.Also {
			in(also[0], func(file *file) error { _, err := file.claim(n, also[1]); return err })
		}
		for _, name := range slices.Sorted(maps.Keys(f.Add)) {
			in(name, func(file *file) error { return file.add(n, len(file.text), "\n"+f.Add[name]+"\n") })
		}
		if f.Declare != "" {
			in(header, func(file *file) error { return file.add(n, len(file.text), f.Declare+"\n") })
		}
		if f.Main != "" {
			in("main.c", func(file *file) error {
				return file.add(n, strings.LastIndex(file.text, "   return 0;"), fmt.Sprintf("   if (!strcmp(argv[1], %q)) { %s }\n", f.Name, f.Main))
			})
		}
	}
	return p, failed
}

// Sources returns the names of the files to compile.
func (p *Program) Sources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.files)), func(name string) bool { return name == header })
}

// Write writes a variant's files.
func (p *Program) Write(dir string, v Variant) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, f := range p.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(f.render(v)), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// FaultsAt returns the indices of the faults whose code has this line: those of a class, of which there is at most one, or of any if that is "".
func (p *Program) FaultsAt(class Class, name string, line int) []int {
	f := p.files[name]
	if f == nil {
		return nil
	}
	return slices.DeleteFunc(f.faultsAt(line), func(n int) bool { return class != "" && p.Faults[n].Kind.Class() != class })
}
