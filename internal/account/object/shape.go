package object

// What kind of code a file holds, and where that came from.

import (
	"bytes"
	"debug/elf"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

const bitcodeMagic = "BC\xc0\xde"

// MayHoldCode reports cheaply whether a file is worth its checksum.
func (r *Reader) MayHoldCode() bool {
	head := string(r.head(r.File, 4))
	return head == elf.ELFMAG || head == bitcodeMagic || namesObject(r.File) || filepath.Ext(r.File.Name.Path) == ".s"
}

func namesObject(file *record.File) bool {
	extension := filepath.Ext(file.Name.Path + file.Name.Member)
	return file.Size > 0 && (extension == ".o" || extension == ".obj")
}

// LiesBesideSource reports whether a file has the name of a C or C++ source in its directory, and of no assembly.
func LiesBesideSource(file *record.File) bool {
	path := file.Name.Path
	if file.Name.Member != "" {
		path = filepath.Join(filepath.Dir(path), file.Name.Member)
	}
	exists := func(extension string) bool {
		_, err := Stat(strings.TrimSuffix(path, filepath.Ext(path)) + extension)
		return err == nil
	}
	return slices.ContainsFunc([]string{".c", ".cc", ".cpp", ".cxx"}, exists) && !slices.ContainsFunc([]string{".s", ".S", ".asm"}, exists)
}

// isSource reports whether a compiler's name for its input is that of C or C++.
func isSource(name string) bool {
	return name == "<stdin>" || slices.Contains([]string{".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP", ".i", ".ii"}, filepath.Ext(name))
}

// isOtherLanguage is for GCC's other front ends, and for what its LTO stage makes.
func isOtherLanguage(name string) bool {
	return name == "<artificial>" || slices.Contains([]string{
		".s", ".asm", ".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95", ".f03", ".f08", ".m", ".mm", ".adb", ".ads", ".d", ".go", ".mod", ".rs", ".cob",
	}, strings.ToLower(filepath.Ext(name)))
}

var fileDirective = regexp.MustCompile(`(?m)^\t\.file\t"(.*)"$`)

// Describe fills in the shape of the file, or of one of its members.
func (r *Reader) Describe(file *record.File) {
	shape := &record.Shape{}
	file.Shape = shape
	head := r.head(file, 512)
	// C++ has a section for each inline function, and reading those one by one is slow.
	contents := io.ReaderAt(r.section(file))
	if file.Size > smallFile && file.Size <= 4<<20 {
		contents = bytes.NewReader(r.head(file, file.Size))
	}
	if parsed, err := elf.NewFile(contents); err == nil && r.describeELF(parsed, shape) == nil {
		return
	}
	switch source := fileDirective.FindSubmatch(head); {
	case bytes.HasPrefix(head, []byte(bitcodeMagic)):
		shape.Kind, shape.Clang = record.Kind_OBJECT, true
	case source != nil && isSource(string(source[1])):
		shape.Kind, shape.Source = record.Kind_ASSEMBLY, string(source[1])
	case namesObject(file) && bytes.IndexByte(head, 0) >= 0: // damaged, or of a format that says nothing more here
		shape.Kind = record.Kind_OBJECT
	}
}

func (r *Reader) describeELF(file *elf.File, shape *record.Shape) error {
	digest := xxhash.New()
	var comment []byte
	var holdsLTO bool
	for _, section := range file.Sections {
		lto, code := strings.HasPrefix(section.Name, ".gnu.lto_"), section.Flags&elf.SHF_EXECINSTR != 0
		holdsLTO = holdsLTO || lto
		switch {
		case section.Name == ".comment":
			comment, _ = io.ReadAll(io.LimitReader(section.Open(), 1<<12))
		case section.Type != elf.SHT_PROGBITS:
		case lto || section.Flags&elf.SHF_ALLOC != 0:
			if code {
				shape.CodeSize += section.Size
			}
			if err := r.hash(digest, section.Open()); err != nil {
				return err
			}
		}
	}
	shape.BytesSum = digest.Sum64()
	shape.Clang = bytes.Contains(comment, []byte("clang version"))
	compiled := shape.Clang || holdsLTO || bytes.Contains(comment, []byte("GCC: "))
	switch {
	case file.Type == elf.ET_REL:
		describeSymbols(file, shape, digest, compiled)
	case shape.CodeSize == 0 || !compiled: // debug data, or a program of another language
	case isShared(file):
		shape.Kind = record.Kind_SHARED
	default:
		shape.Kind = record.Kind_PROGRAM
	}
	imports, _ := file.ImportedSymbols()
	for _, symbol := range imports {
		_, _ = digest.WriteString(symbol.Name)
	}
	shape.CodeSum = digest.Sum64()
	return nil
}

// isShared tells a shared library from a position-independent program.
func isShared(file *elf.File) bool {
	flags, _ := file.DynValue(elf.DT_FLAGS_1)
	return file.Type == elf.ET_DYN && (len(flags) == 0 || elf.DynFlag1(flags[0])&elf.DF_1_PIE == 0)
}

func describeSymbols(file *elf.File, shape *record.Shape, digest *xxhash.Digest, compiled bool) {
	symbols, _ := file.Symbols()
	var names, globals, imports []string
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			names = append(names, symbol.Name)
		} else if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			globals = append(globals, symbol.Name)
			if symbol.Section == elf.SHN_UNDEF {
				imports = append(imports, symbol.Name)
			}
		}
	}
	slices.Sort(globals)
	slices.Sort(imports)
	shape.ImportsSum = xxhash.Sum64String(strings.Join(imports, "\x00"))
	_, _ = digest.WriteString(strings.Join(globals, "\x00"))

	sources := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isSource(name) })
	switch {
	case len(sources) > 0 && (len(names) > 1 || elf.ST_TYPE(symbols[0].Info) != elf.STT_FILE): // an assembler puts the name first
		shape.Kind, shape.Source = record.Kind_COMBINED, sources[0]
	case len(sources) > 0:
		shape.Kind, shape.Source = record.Kind_OBJECT, sources[0]
	case compiled && !slices.ContainsFunc(names, isOtherLanguage):
		shape.Kind = record.Kind_OBJECT
		if len(names) == 1 {
			shape.Source = names[0]
		}
	default:
		shape.Anonymous = len(names) == 0 && shape.CodeSize > 0
	}
}
