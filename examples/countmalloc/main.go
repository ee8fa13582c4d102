// Command countmalloc is a pass that sends each call of malloc to a wrapper, which counts the bytes.
// The program can read the count as `extern size_t malloc_bytes`, and it is printed at the end.
package main

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

const runtime = `
#include <stdio.h>
#include <stdlib.h>
__attribute__((weak)) size_t malloc_bytes;

__attribute__((weak)) void *counted_malloc(size_t size) {
	__atomic_fetch_add(&malloc_bytes, size, __ATOMIC_RELAXED);
	return malloc(size);
}

__attribute__((weak)) void print_malloc_bytes(void) {
	static _Bool done; // each unit calls this
	if (!done) fprintf(stderr, "malloc: %zu bytes\n", malloc_bytes);
	done = 1;
}`

// CountMalloc is the pass.
var CountMalloc = &pass.Pass{
	Name: "count-malloc", Doc: "count the bytes that a program asks malloc for",
	Wants: []ir.Op{ir.Call}, Runtime: runtime, Rewrite: rewrite,
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	for call := range fn.CallsTo("malloc") {
		if !fn.CanWriteMemory() || !call.CanSetCallee() {
			instrument.Decline(e, "a call in a pure function, or one that must stay as it is")
			continue
		}
		wrapper := e.Mark(e.Runtime("counted_malloc", call.Signature()), ir.WritesMemory)
		if err := e.SetCallee(call, wrapper); err != nil {
			return err
		}
		e.Destructor(101, e.Runtime("print_malloc_bytes", e.FuncType(e.VoidType())))
		e.Count("redirected calls", 1)
	}
	return nil
}

func main() { pass.Serve(CountMalloc) }
