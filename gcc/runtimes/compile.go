// Package runtimes compiles the C source that a pass brings along into assembly that can
// follow a unit's own, and checks a patch against it. docs/runtimes.md has the rules.
package runtimes

import (
	"context"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// A Runtime is a pass's C source, compiled for one target.
type Runtime struct {
	// Assembly can stand anywhere among a unit's own, any number of times.
	Assembly []byte
	// Symbols are the names that it shares with the program: those that it
	// defines as weak, and those that it leaves to the linker.
	Symbols []string
	// StandardFunctions have the standard calling convention, though the unit has another.
	StandardFunctions []string

	object      []byte // that the definitions were read from
	definitions map[string]*definition
}

// Compile compiles a runtime so that any unit of the program can call it, unless it needs
// the unit's extensions of the instruction set, or its calling convention.
func Compile(ctx context.Context, target Target, source string) (*Runtime, error) {
	flags := target.baseline
	r, err := compile(ctx, target, append(flags.list(), target.standard.list()...), source)
	if err != nil && target.flags != flags {
		flags = target.flags
		r, err = compile(ctx, target, append(flags.list(), target.standard.list()...), source)
	}
	if err != nil || target.standard == "" {
		return r, err
	}
	// What a hosted runtime calls is the C library, but a freestanding one's is built as the unit is.
	if target.freestanding && slices.ContainsFunc(r.Symbols, r.isForeign) {
		return compile(ctx, target, flags.list(), source)
	}
	r.StandardFunctions = weakFunctions(r.definitions)
	return r, nil
}

// isForeign reports whether the program or a library must define a symbol.
func (r *Runtime) isForeign(name string) bool {
	return r.definitions[name] == nil && name != "_GLOBAL_OFFSET_TABLE_"
}

// compile compiles a runtime twice. The first object tells what the source defines. With that
// the second compile is made to give the statics names that no unit has.
func compile(ctx context.Context, target Target, flags []string, source string) (*Runtime, error) {
	dir, err := os.MkdirTemp("", "gimbal-runtime")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	c := compiler{ctx, target, flags, filepath.Join(dir, "runtime.o")}

	plain, err := c.object("c", source, "-g", "-gdwarf-4")
	if err != nil {
		return nil, err
	}
	definitions := plain.definitions()
	suffix := ".gimbal" + cache.Key(source)
	assembly, err := c.run("c", source+renameStatics(definitions, suffix)+refuseConventions(definitions), "-g0", "-S", "-o", "-")
	if err != nil {
		return nil, err
	}
	renamed, err := c.object("assembler", assembly)
	if err != nil {
		return nil, err
	}

	text := fragment{suffix: suffix, private: map[string]bool{}, intel: target.intel}
	text.x86 = renamed.machine == elf.EM_X86_64 || renamed.machine == elf.EM_386
	r := &Runtime{object: plain.data, definitions: definitions}
	for _, s := range renamed.symbols {
		switch old := definitions[s.Name]; {
		case strings.Contains(s.Name, suffix):
		case s.private(), !s.defined() && old != nil && old.private(): // inline assembly still has a static's old name
			text.private[s.Name] = true
		case !s.defined():
			r.Symbols = append(r.Symbols, s.Name)
		case elf.ST_BIND(s.Info) == elf.STB_WEAK:
			r.Symbols, text.weak = append(r.Symbols, s.Name), append(text.weak, s.Name)
		default:
			return nil, fmt.Errorf("it defines %s, which is neither weak nor static, so units would not link together", s.Name)
		}
	}
	r.Assembly = text.of(assembly)
	return r, nil
}

// renameStatics returns declarations that add a suffix to the symbols of the file's statics.
// Only the compiler can tell such a symbol from a register or a mnemonic of the same name.
func renameStatics(definitions map[string]*definition, suffix string) string {
	out := []byte("\n\n")
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		d := definitions[name]
		if !d.private() || !d.inSource || d.aliased { // an alias names its target's symbol in a string
			continue
		}
		storage := "extern"
		if d.threadLocal() {
			storage = "extern __thread"
		}
		out = fmt.Appendf(out, "#undef %[2]s\n%[1]s __typeof__(%[2]s) %[2]s __asm__(\"%[2]s%[3]s\");\n", storage, name, suffix)
	}
	return string(out)
}

// refuseConventions returns assertions that no weak function has a calling convention
// of its own. A pass cannot declare one, and the debug data does not show it.
func refuseConventions(definitions map[string]*definition) string {
	out := []byte("#if defined __x86_64__ || defined __i386__\n")
	for _, name := range weakFunctions(definitions) {
		if !definitions[name].inSource {
			continue
		}
		out = fmt.Appendf(out, "#undef %s\n", name)
		for _, attribute := range strings.Fields("ms_abi stdcall fastcall thiscall sseregparm regparm(1) regparm(2) regparm(3)") {
			out = fmt.Appendf(out, "_Static_assert(!__builtin_has_attribute(%[1]s, %[2]s), \"a pass cannot call %[1]s, since it is %[2]s\");\n", name, attribute)
		}
	}
	return string(out) + "#endif\n"
}

func weakFunctions(definitions map[string]*definition) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(definitions)), func(name string) bool {
		return definitions[name].private() || !definitions[name].isCode()
	})
}

type compiler struct {
	ctx    context.Context
	target Target
	flags  []string
	output string
}

func (c compiler) run(language, text string, args ...string) (string, error) {
	args = slices.Concat(c.flags,
		[]string{"-O2", "-fno-ident", "-fno-common", "-Wfatal-errors"}, args, []string{"-x", language, "-"})
	out, err := toolchain.Driver{Path: c.target.driver, Env: toolchain.PlainEnv()}.Output(c.ctx, text, args...)
	if err != nil && c.target.freestanding {
		err = fmt.Errorf("%w\nThis unit is freestanding. If the pass has the option hook=, use it to call a function of your own instead", err)
	}
	return out, err
}

func (c compiler) object(language, text string, args ...string) (*object, error) {
	if _, err := c.run(language, text, append(args, "-c", "-o", c.output)...); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(c.output)
	if err != nil {
		return nil, err
	}
	return readObject(data)
}
