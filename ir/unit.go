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

// A position is a Pos in half the space.
type position struct {
	file         *string // nil if it is unknown
	line, column uint32
}

func (p position) pos() Pos {
	if p.file == nil {
		return Pos{}
	}
	return Pos{*p.file, int(p.line), int(p.column)}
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
	u.mu.Lock()
	defer u.mu.Unlock()
	r := resolver{tables: u.tables}
	mapped := r.readTables(string(encoded))
	if r.err != nil {
		return fmt.Errorf("bad tables: %w", r.err)
	}
	u.tables = r.tables
	for _, file := range mapped {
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

func (r *resolver) note(err error) {
	if err != nil && r.err == nil {
		r.err = err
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

func (r *resolver) at(file, line, column uint32) position {
	if file == 0 {
		return position{}
	}
	if int(file) > len(r.files) {
		r.failf("there is no file number %d", file)
		return position{}
	}
	return position{&r.files[file-1], line, column}
}
