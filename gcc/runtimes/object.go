package runtimes

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
)

// An object is an assembled runtime.
type object struct {
	data    []byte
	machine elf.Machine
	symbols []symbol
	debug   *dwarf.Data // nil if there is none that Go can read
}

type symbol struct {
	elf.Symbol
	section elf.SectionFlag // of the one that defines it
}

func (s symbol) defined() bool     { return s.Section != elf.SHN_UNDEF }
func (s symbol) isCode() bool      { return s.section&elf.SHF_EXECINSTR != 0 }
func (s symbol) threadLocal() bool { return elf.ST_TYPE(s.Info) == elf.STT_TLS }

// private is also true of GCC's own helpers, such as i386's PC thunks, which the unit may define too.
func (s symbol) private() bool {
	return elf.ST_BIND(s.Info) == elf.STB_LOCAL || s.section&elf.SHF_GROUP != 0 && elf.ST_VISIBILITY(s.Other) == elf.STV_HIDDEN
}

func readObject(data []byte) (*object, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	o := &object{data: data, machine: file.Machine}
	o.debug, _ = file.DWARF()
	for _, s := range symbols {
		if kind := elf.ST_TYPE(s.Info); s.Name == "" || kind == elf.STT_FILE || kind == elf.STT_SECTION {
			continue
		}
		entry := symbol{Symbol: s}
		if int(s.Section) < len(file.Sections) {
			entry.section = file.Sections[s.Section].Flags
		}
		o.symbols = append(o.symbols, entry)
	}
	return o, nil
}

// A definition is a function or variable of a runtime.
type definition struct {
	symbol
	typ      dwarf.Type // nil if inline assembly defines it
	inSource bool       // it is declared at file scope, under its symbol's name
	aliased  bool       // another symbol has its address
}

func (o *object) definitions() map[string]*definition {
	type address struct {
		section elf.SectionIndex
		offset  uint64
	}
	byName, byAddress := map[string]*definition{}, map[address][]*definition{}
	for _, s := range o.symbols {
		if !s.defined() {
			continue
		}
		d := &definition{symbol: s}
		byName[s.Name] = d
		if elf.ST_TYPE(s.Info) != elf.STT_NOTYPE && s.Size > 0 { // others only mark a place
			at := address{s.Section, s.Value}
			byAddress[at] = append(byAddress[at], d)
		}
	}
	o.readTypes(byName)
	for _, same := range byAddress {
		for _, d := range same {
			d.aliased = len(same) > 1
			for _, other := range same {
				if d.typ == nil && elf.ST_TYPE(d.Info) == elf.ST_TYPE(other.Info) {
					d.typ = other.typ
				}
			}
		}
	}
	return byName
}

// readTypes fills in what the debug data says of the file's functions and variables.
func (o *object) readTypes(definitions map[string]*definition) {
	if o.debug == nil {
		return
	}
	var function *dwarf.FuncType // whose parameters come next
	depth := 0
	for reader := o.debug.Reader(); ; {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return
		}
		switch {
		case entry.Tag == 0:
			depth--
		case depth == 1:
			function = o.define(definitions, entry)
		case depth == 2 && function != nil && entry.Tag == dwarf.TagFormalParameter:
			function.ParamType = append(function.ParamType, o.typeOf(entry))
		case depth == 2 && function != nil && entry.Tag == dwarf.TagUnspecifiedParameters:
			function.ParamType = append(function.ParamType, &dwarf.DotDotDotType{})
		}
		if entry.Children {
			depth++
		}
	}
}

// define notes an entry at file scope. For a function it returns the type, which still lacks its parameters.
func (o *object) define(definitions map[string]*definition, entry *dwarf.Entry) *dwarf.FuncType {
	name, _ := entry.Val(dwarf.AttrName).(string)
	label, relabelled := entry.Val(dwarf.AttrLinkageName).(string)
	if relabelled {
		name = label
	}
	d := definitions[name]
	if d == nil || entry.Tag != dwarf.TagVariable && entry.Tag != dwarf.TagSubprogram {
		return nil
	}
	d.typ, d.inSource = o.typeOf(entry), !relabelled
	if entry.Tag == dwarf.TagVariable {
		return nil
	}
	function := &dwarf.FuncType{ReturnType: d.typ}
	d.typ = function
	return function
}

func (o *object) typeOf(entry *dwarf.Entry) dwarf.Type {
	offset, ok := entry.Val(dwarf.AttrType).(dwarf.Offset)
	if !ok {
		return &dwarf.VoidType{}
	}
	t, err := o.debug.Type(offset)
	if err != nil {
		return &dwarf.UnsupportedType{}
	}
	return t
}
