// Command cfi is a pass that stops an indirect call to a function of another type, as the kernel's kCFI does.
//
// Each function that a pointer may lead to puts its address and a hash of its type into a section.
// Before each indirect call, the target is looked up there. One that no pass has seen is allowed.
package main

import (
	"hash/fnv"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

const runtime = `
#include <stdio.h>
struct entry { void *function; unsigned type; };
extern const struct entry __start_cfi_types[] __attribute__((weak, visibility("hidden")));
extern const struct entry __stop_cfi_types[] __attribute__((weak, visibility("hidden")));

__attribute__((weak, visibility("hidden"))) _Bool cfi_refuses(void *target, unsigned type, const char *where) {
	_Bool known = 0;
	for (const struct entry *e = __start_cfi_types; e < __stop_cfi_types; e++)
		if (e->function == target && (known = 1) && e->type == type) return 0;
	if (known) fprintf(stderr, "cfi: %s calls a function of another type\n", where);
	return known;
}`

// CFI is the pass.
var CFI = &pass.Pass{
	Name: "cfi", Doc: "stop indirect calls to functions of another type",
	Asks: true, Attributes: []string{"nocfi"}, Runtime: runtime, Rewrite: rewrite,
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	// A virtual function may return another type than the one that it overrides.
	calls := slices.DeleteFunc(slices.Collect(fn.InstrsOf(ir.Call)), func(call *ir.Instr) bool {
		return call.Target() == nil || call.IsVirtual() || call.Signature().IsUnprototyped()
	})
	types := []*ir.Type{fn.Type()}
	for _, call := range calls {
		types = append(types, call.Signature())
	}
	names, err := e.MangledNames(types...)
	if err != nil {
		return err
	}
	pointer, u32 := e.PointerTo(e.VoidType()), e.UintType(32)
	hash := func(name string) *ir.Value {
		sum := fnv.New32a()
		sum.Write([]byte(name))
		return e.Uint(u32, uint64(sum.Sum32()))
	}

	// GCC calls some of its own functions, such as a coroutine's, through another type.
	if fn.Is(ir.Public|ir.AddressTaken) && !fn.Is(ir.Artificial) && fn.CanAddressSelf() && !fn.Type().IsUnprototyped() {
		entry := e.NewGlobal("cfi_entry", e.StructOf(pointer, u32), ir.Storage{Traits: ir.Tied | ir.Used, Section: "cfi_types"})
		e.Initialize(entry, e.Self(), hash(names[0]))
	}
	if len(calls) == 0 || instrument.Skip(e, fn, "nocfi") {
		return nil
	}
	refuses := e.Runtime("cfi_refuses", e.FuncType(e.BoolType(), pointer, u32, pointer))
	for n, call := range calls {
		if b := e.Before(call); !call.MustTail() && instrument.CanCall(e, b) {
			refused := b.Call(refuses, call.Target(), hash(names[n+1]), instrument.Where(e, fn, call.Pos()))
			b.If(b.Expect(refused, false)).Builtin("trap")
			e.Count("checked calls", 1)
		} else if call.MustTail() {
			instrument.Decline(e, "musttail call")
		}
	}
	return nil
}

func main() { pass.Serve(CFI) }
