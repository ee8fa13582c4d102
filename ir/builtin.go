package ir

import (
	"fmt"
	"regexp"
	"strings"
)

// Builtin calls one of GCC's builtins, which GCC then optimises as it does the source's. It takes
// the arguments that C does, and the name with or without __builtin_:
//
//	trap, unreachable                      they end the block, as in [Builder.Call]
//	return_address, frame_address          of a constant level, from 0 to 8
//	expect
//	memset, memcpy, memmove, memcmp
//	ctzll, clzll, popcountll, bswap32, bswap64
//
// A builtin counts as a call for [Builder.CanCall].
func (b *Builder) Builtin(name string, args ...*Value) *Value {
	if !strings.HasPrefix(name, "__") {
		name = "__builtin_" + name
	}
	t, traits := b.builtinType(name)
	if t == nil {
		must(fmt.Errorf("%s is not a builtin that a pass can call", name))
	}
	return b.Call(b.declare(name, t, traits), args...)
}

// Expect returns the bool cond, and tells GCC which value it nearly always has.
func (b *Builder) Expect(cond *Value, likely bool) *Value {
	expected := b.Zero(b.CIntType())
	if likely {
		expected = b.Int(b.CIntType(), 1)
	}
	return b.Convert(b.Builtin("expect", cond, expected), b.BoolType())
}

var atomicName = regexp.MustCompile(`^__atomic_(load|store|exchange|compare_exchange|fetch_(?:add|sub|and|or|xor))_([1248])$`)

// builtinSignature returns a letter for the result and one for each parameter, or "":
//
//	v void   ! does not return   p pointer   z size_t   i int   l long   1 2 4 8 unsigned, of those bytes
//
// These are constants:
//
//	n a level of the stack   b a bool   o a memory order   r one for reading   w one for writing
func builtinSignature(name string) string {
	if match := atomicName.FindStringSubmatch(name); match != nil {
		switch size := match[2]; match[1] {
		case "load":
			return size + "pr"
		case "store":
			return "vp" + size + "w"
		case "compare_exchange":
			return "bpp" + size + "bor"
		default:
			return size + "p" + size + "o"
		}
	}
	switch name {
	case "__builtin_trap", "__builtin_unreachable":
		return "!"
	case "__builtin_return_address", "__builtin_frame_address":
		return "pn"
	case "__builtin_expect":
		return "lll"
	case "__builtin_memset":
		return "ppiz"
	case "__builtin_memcpy", "__builtin_memmove":
		return "pppz"
	case "__builtin_memcmp":
		return "ippz"
	case countZeros, "__builtin_clzll", "__builtin_popcountll":
		return "i8"
	case "__builtin_bswap32":
		return "44"
	case "__builtin_bswap64":
		return "88"
	case "__atomic_thread_fence":
		return "vo"
	}
	return ""
}

// builtinType returns how a patch must declare a builtin, or nil.
func (e *Editor) builtinType(name string) (*Type, Trait) {
	signature, traits := builtinSignature(name), Public|Builtin
	if signature == "" {
		return nil, 0
	}
	types := make([]*Type, len(signature))
	for n, letter := range signature {
		switch letter {
		case '!':
			types[n], traits = e.VoidType(), traits|NoReturn
		case 'v':
			types[n] = e.VoidType()
		case 'p':
			types[n] = e.PointerTo(e.VoidType())
		case 'z':
			types[n] = e.SizeType()
		case 'l':
			types[n] = e.IntType(int(e.fn.tables.info.LongBits))
		case 'b':
			types[n] = e.BoolType()
		case 'n':
			types[n] = e.UintType(e.CIntType().bits)
		case '1', '2', '4', '8':
			types[n] = e.UintType(8 * int(letter-'0'))
		default:
			types[n] = e.CIntType()
		}
	}
	return e.FuncType(types[0], types[1:]...), traits
}

func (f *Func) checkBuiltinCall(i *Instr) error {
	g := i.callee.global
	t, traits := (&Editor{fn: f, types: map[typeKey]*Type{}}).builtinType(g.name)
	if t == nil || !sameSignature(t, g.typ) || g.flags&^impliedTraits|Builtin != traits || len(i.args) != len(t.params) || i.built != nil {
		return fmt.Errorf("%s is not a builtin that a pass can call, or is not declared and called as GCC has it", g.name)
	}
	for n, letter := range builtinSignature(g.name)[1:] {
		value, constant := Int(i.args[n])
		order := MemoryOrder(value)
		switch isOrder := constant && value >= 0 && value <= int64(SeqCst); {
		case letter == 'n' && (!constant || value > 8), letter == 'b' && !constant:
			return fmt.Errorf("%v is not a constant that %s takes", i.args[n], g.name)
		case letter == 'o' && !isOrder,
			letter == 'r' && (!isOrder || order == Release || order == AcqRel),
			letter == 'w' && (!isOrder || order != Relaxed && order != Release && order != SeqCst):
			return fmt.Errorf("%v is not a memory order that %s takes", i.args[n], g.name)
		}
	}
	return nil
}
