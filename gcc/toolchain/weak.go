package toolchain

import (
	"bytes"
	"debug/elf"
	"errors"
	"unsafe"
)

// weakenedSize marks the symbols that weaken has changed, for shim/fit.cc. The
// loader ignores the size of an undefined symbol.
const weakenedSize = 1

// weaken makes weak the symbols that a plugin takes from GCC. GCC binds them all
// as it loads a plugin, so otherwise the wrong GCC never runs the plugin's own
// check. GNU ld has no option for this.
func weaken(plugin []byte) error {
	file, err := elf.NewFile(bytes.NewReader(plugin))
	if err != nil || file.Class != elf.ELFCLASS64 {
		return err
	}
	table := file.SectionByType(elf.SHT_DYNSYM)
	if table == nil {
		return errors.New("it has no dynamic symbols")
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return err
	}
	var layout elf.Sym64
	for i, symbol := range symbols {
		// What the linker has found in a library has a type.
		if symbol.Section == elf.SHN_UNDEF && symbol.Info == elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE) {
			entry := plugin[table.Offset+uint64(i+1)*elf.Sym64Size:] // the list leaves out symbol 0
			entry[unsafe.Offsetof(layout.Info)] = elf.ST_INFO(elf.STB_WEAK, elf.STT_NOTYPE)
			file.ByteOrder.PutUint64(entry[unsafe.Offsetof(layout.Size):], weakenedSize)
		}
	}
	return nil
}
