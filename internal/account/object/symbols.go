package object

import (
	"bytes"
	"debug/elf"
	"io"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// Symbols says what an object or a program was made from.
type Symbols struct {
	Sources   []string // the base names of its C and C++ files
	Functions map[Function]bool
	Imports   map[string]bool
}

// A Function is one that a file defines.
type Function struct {
	Name string
	Size uint64
}

// SymbolsOf reads a file's symbols. It has none if it has changed since it was seen.
func SymbolsOf(file *record.File) Symbols {
	found := Symbols{Functions: map[Function]bool{}, Imports: map[string]bool{}}
	r, err := reopen(file)
	if err != nil {
		return found
	}
	defer r.Close()
	parsed, err := elf.NewFile(r.section(file))
	if err != nil {
		return found
	}
	symbols, _ := parsed.Symbols()
	for _, symbol := range symbols {
		name, _, _ := strings.Cut(symbol.Name, "@") // a version follows
		switch kind := elf.ST_TYPE(symbol.Info); {
		case kind == elf.STT_FILE && isSource(symbol.Name) && name != "crtstuff.c":
			found.Sources = append(found.Sources, symbol.Name)
		case symbol.Section == elf.SHN_UNDEF:
			found.Imports[name] = true
		case kind == elf.STT_FUNC && symbol.Size > 0:
			found.Functions[Function{name, symbol.Size}] = true
		}
	}
	return found
}

// Labels returns the names that a file of assembly defines, other than GCC's local ones.
func Labels(file *record.File) map[string]bool {
	labels := map[string]bool{}
	r, err := reopen(file)
	if err != nil {
		return labels
	}
	defer r.Close()
	text, _ := io.ReadAll(r.section(file))
	for line := range bytes.Lines(text) {
		if name, _, found := bytes.Cut(line, []byte(":")); found && line[0] != '.' && line[0] != '\t' {
			labels[string(name)] = true
		}
	}
	return labels
}
