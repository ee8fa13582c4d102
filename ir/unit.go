package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Unit is a translation unit: one run of the compiler. It holds the types
// and globals that its functions share, and is safe for concurrent use.
type Unit struct {
	mu     sync.RWMutex
	tables tables
	mapped map[string]string // the names of files, where an option changes them
}

// tables only grow, so a copy of this struct is a consistent view.
type tables struct {
	info    *wire.Unit
	types   []*Type
	globals []*Global
	files   []string
}

// upTo returns the tables as they were when a snapshot was taken.
func (t tables) upTo(types, globals uint32) (tables, error) {
	if t.info == nil || int(types) > len(t.types) || int(globals) > len(t.globals) {
		return t, errors.New("some of its unit's tables are missing")
	}
	t.types, t.globals = t.types[:types], t.globals[:globals]
	return t.clipped(), nil
}

// clipped returns tables to which a patch can add without writing into t's lists.
func (t tables) clipped() tables {
	t.types, t.globals = slices.Clip(t.types), slices.Clip(t.globals)
	return t
}

// A Pos is a place in the source. Its Line is 0 if the place is unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return cmp.Or(p.File, "?")
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// NewUnit returns an empty unit.
//
// Deprecated: This is for gimbal's own drivers. A pass gets its unit from
// [Func.Unit] or [Module.Unit].
func NewUnit() *Unit { return &Unit{} }

func (u *Unit) view() tables {
	u.mu.RLock()
	defer u.mu.RUnlock()
	return u.tables
}

// Source returns the main source file, as it was named to the compiler.
func (u *Unit) Source() string { return string(u.view().info.GetSource()) }

// Dir returns the compiler's working directory, where relative file names start.
func (u *Unit) Dir() string { return string(u.view().info.GetDirectory()) }

// MappedName returns a file's name as __FILE__ gives it, after -ffile-prefix-map and
// -fmacro-prefix-map. Use it for a name that goes into the program, so that builds stay
// reproducible. The file is that of a [Pos], or [Unit.Source].
func (u *Unit) MappedName(file string) string {
	u.mu.RLock()
	defer u.mu.RUnlock()
	if mapped, ok := u.mapped[file]; ok {
		return mapped
	}
	return file
}

// Language returns GCC's name for the language, such as "GNU C17".
func (u *Unit) Language() string { return u.view().info.GetLanguage() }

// Compiler returns GCC's version, such as "12.2.0".
func (u *Unit) Compiler() string { return u.view().info.GetCompiler() }

// Machine returns the target's architecture: "x86_64", "i386", "aarch64", or "" for any other.
func (u *Unit) Machine() string { return u.view().info.GetMachine() }

// BigEndian reports whether the target stores the most significant byte first.
func (u *Unit) BigEndian() bool { return u.view().info.GetBigEndian() }

// AddTables appends an encoded gimbal.v1.Tables. After an error the unit is unchanged.
//
// Deprecated: This is for gimbal's own drivers. The unit that a pass gets has its
// tables already.
func (u *Unit) AddTables(encoded []byte) error {
	if len(encoded) == 0 {
		return nil
	}
	var w wire.Tables
	if err := w.UnmarshalVT(encoded); err != nil {
		return fmt.Errorf("bad tables: %w", err)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	r := resolver{tables: u.tables}
	if w.Unit != nil {
		r.info = w.Unit
	}
	for _, file := range w.Files {
		r.files = append(r.files, string(file))
	}
	// Types refer forwards, so all exist before any is filled in.
	types := make([]Type, len(w.Types))
	for i := range types {
		types[i].id = uint32(len(r.types) + 1)
		r.types = append(r.types, &types[i])
	}
	for i, t := range w.Types {
		r.fillType(&types[i], t)
	}
	globals := make([]Global, len(w.Globals))
	for i, g := range w.Globals {
		globals[i] = Global{
			id: uint32(len(r.globals) + 1), name: g.Name, symbol: string(g.Symbol), typ: r.typ(g.Type),
			flags: Trait(g.Flags), pos: r.pos(g.Pos), attributes: g.Attributes, annotations: texts(g.Annotations),
			declared: attributesOf(g.Declared), section: string(g.Section),
		}
		r.globals = append(r.globals, &globals[i])
	}
	if r.err != nil {
		return fmt.Errorf("bad tables: %w", r.err)
	}
	u.tables = r.tables
	for _, file := range w.MappedFiles {
		if u.mapped == nil {
			u.mapped = map[string]string{}
		}
		u.mapped[string(file.Name)] = string(file.Mapped)
	}
	return nil
}

// A resolver turns numbers into objects. It keeps the first error and goes on
// with placeholders, so that decoding needs only one check at its end.
type resolver struct {
	tables
	err error
}

func (r *resolver) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func lookup[T any](r *resolver, what string, list []*T, id uint32) *T {
	if id == 0 || int(id) > len(list) {
		r.failf("there is no %s number %d", what, id)
		return new(T)
	}
	return list[id-1]
}

func (r *resolver) typ(id uint32) *Type { return lookup(r, "type", r.types, id) }

func (r *resolver) pos(p *wire.Pos) Pos { return r.at(p.GetFile(), p.GetLine(), p.GetColumn()) }

func (r *resolver) at(file, line, column uint32) Pos {
	if file == 0 {
		return Pos{}
	}
	if int(file) > len(r.files) {
		r.failf("there is no file number %d", file)
		return Pos{}
	}
	return Pos{r.files[file-1], int(line), int(column)}
}

func (r *resolver) fillType(t *Type, w *wire.Type) {
	*t = Type{
		id: t.id, kind: TypeKind(w.Kind), flags: wire.Type_Flag(w.Flags), name: w.Name, size: int64(w.Size),
		align: int(w.Align), bits: int(w.Bits), length: int64(w.Length), family: w.Family,
		allocSize: w.AllocSize, convention: w.Convention, declared: attributesOf(w.Declared),
	}
	for _, c := range w.Contracts {
		t.contracts = append(t.contracts, Contract{c.Nonnull, c.Reads, c.Writes, int(c.CountParam) - 1, int64(c.MinCount)})
	}
	if w.Kind < 0 || w.Kind > wire.Type_VECTOR {
		t.kind = OtherType
	}
	if w.Bits > maxBits {
		r.failf("a type has %d bits", w.Bits)
	}
	switch t.kind {
	case PointerType, ArrayType, FuncType, ComplexType, VectorType:
		t.elem = r.typ(w.Elem)
	}
	t.fields = make([]Field, len(w.Fields))
	for i, f := range w.Fields {
		t.fields[i] = Field{f.Name, r.typ(f.Type), f.BitOffset, int(f.BitWidth), texts(f.Annotations), attributesOf(f.Declared)}
	}
	t.params = make([]*Type, len(w.Params))
	for i, p := range w.Params {
		t.params[i] = r.typ(p)
	}
}

func texts(list [][]byte) []string {
	var out []string
	for _, text := range list {
		out = append(out, string(text))
	}
	return out
}
