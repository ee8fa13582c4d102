package lintcalls

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

// A routine is a function of the C library. Each letter of params is a parameter:
//
//	w, r  a buffer of which the size is written, or read
//	s     a string or array that is read up to some end, which may come before the size
//	d     a buffer that the string s is copied into
//	n     a factor of the size; without any, the size is one byte
//	.     anything else
type routine struct {
	params   string
	disjoint bool // the buffers must not overlap
}

// library returns the functions that do nothing but access their buffers, to the full size.
// Reading the models takes longer than checking a small unit, so all units share the result.
var library = sync.OnceValue(func() map[string]routine {
	const names = `memcpy mempcpy memmove bcopy memset bzero explicit_bzero memcmp memchr strcpy stpcpy strcat strncpy
		strlen strnlen strcmp strncmp snprintf vsnprintf fgets fread fwrite read write pread pwrite send`
	models, routines := analysis.NewLibrary(), map[string]routine{}
	for name := range strings.FieldsSeq(names) {
		routines[name] = newRoutine(models[name])
	}
	return routines
})

func newRoutine(m analysis.Model) routine {
	var params []byte
	give := func(role byte, args []analysis.Arg) {
		for _, a := range args {
			for len(params) < a.N {
				params = append(params, '.')
			}
			params[a.N-1] = role
		}
	}
	give('r', m.Reads)
	if len(m.Size) == 0 {
		give('d', m.Writes)
		give('s', m.Scans)
	} else {
		give('w', m.Writes)
		give('n', m.Size)
		// What comes after the size, such as a format or a stream, is not bounded by it.
		give('s', slices.DeleteFunc(slices.Clone(m.Scans), func(a analysis.Arg) bool { return a.N > m.Size[0].N }))
	}
	return routine{string(params), m.Disjoint}
}

// findRoutine finds a function in the library, unless it is the program's own of that name.
func findRoutine(g *ir.Global, call *ir.Instr) (routine, bool) {
	if g == nil || !g.Is(ir.Builtin|ir.System) || !g.Is(ir.Public) || g.Is(ir.Defined) || strings.HasPrefix(g.Symbol(), "_Z") {
		return routine{}, false
	}
	r, known := library()[strings.TrimPrefix(g.Name(), "__builtin_")]
	return r, known && len(call.Args()) >= len(r.params)
}

// An access is to the bytes from an address on.
type access struct {
	at     fact
	size   int64
	writes bool
	param  int       // the argument that the address came from
	instr  *ir.Instr // that makes it
}

func (a access) overlaps(b access) bool {
	distance := b.at.n - a.at.n
	return a.at.sameSymbols(b.at) && (distance >= 0 && distance < a.size || distance < 0 && -distance < b.size)
}

// times multiplies two sizes. A product too large for any object stays too large.
func times(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(low)
}

// accesses returns what a call reads and writes at least. If the size is not known,
// sure is false, and they are those of the least size above zero.
func (r routine) accesses(call *ir.Instr, args []fact) (found []access, sure bool) {
	size, sure := int64(1), true
	for n, role := range r.params {
		switch {
		case role != 'n':
		case args[n].maybeConst || args[n].isNumber() && !call.Arg(n).Type().IsUnsigned() && args[n].n < 0:
			return nil, false
		case args[n].isNumber():
			size = times(size, args[n].n)
		default:
			sure = false
		}
	}
	for n, role := range r.params {
		a := access{at: args[n], size: size, writes: role == 'w' || role == 'd', param: n, instr: call}
		switch role {
		case 'n', '.':
			continue
		case 's':
			a.size = min(size, 1)
		case 'd':
			a.size = literalLength(args[n+1]) + 1
		}
		if a.size > 0 {
			found = append(found, a)
		}
	}
	return found, sure
}

// literalLength returns the length of a string if it is a literal, and else 0.
func literalLength(f fact) int64 {
	if !f.base.isObject() || f.base.local == nil || f.index != nil {
		return 0
	}
	text, ok := ir.String(f.base.local)
	if !ok || f.n < 0 || f.n > int64(len(text)) {
		return 0
	}
	text, _, _ = strings.Cut(text[f.n:], "\x00")
	return int64(len(text))
}
