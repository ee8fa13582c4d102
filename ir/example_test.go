package ir_test

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A function is blocks of instructions, and all of them print.
func Example() {
	// unsigned average(unsigned sum, unsigned n) { return sum / n; }
	fn := exampleFunc("average")

	for i := range fn.Instrs() {
		fmt.Printf("%v has the operands %v\n", i.Op(), i.Args())
	}
	// Output:
	// div has the operands [sum_1 n_2]
	// return has the operands [_3]
}

func ExampleFunc_Loops() {
	// for (int i = 0; i < 8; i++) t->cells[i] = 0;
	fn := exampleFunc("clear")

	for _, loop := range fn.Loops() {
		if count, ok := loop.Count(); ok {
			trips, constant := count.Trips()
			fmt.Println(count.Phi.Result().Name(), "steps by", count.Step)
			fmt.Println("trips:", trips, constant)
		}
	}
	// Output:
	// i steps by 1
	// trips: 8 true
}

func ExampleTrace() {
	// struct table { int size, cells[8]; };
	// int third(struct table* t) { int* cells = t->cells; return cells[2]; }
	fn := exampleFunc("third")

	for load := range fn.InstrsOf(ir.Load) {
		at := ir.Trace(load.Arg(0))
		fmt.Printf("%v is %d bytes past %s\n", load.Arg(0), at.Offset, at.Base.Name())
	}
	// Output:
	// (*cells_2+8) is 12 bytes past t
}

func ExampleInstr_Accesses() {
	// for (int i = 0; i < 8; i++) t->cells[i] = 0;
	fn := exampleFunc("clear")

	for i := range fn.Instrs() {
		for _, access := range i.Accesses() {
			at := ir.Decompose(access.Place)
			fmt.Printf("writes: %v, at %v + %d", access.Writes, at.Base, at.Offset)
			for _, term := range at.Terms {
				fmt.Printf(" + %v*%d", term.Index, term.Stride)
			}
			fmt.Println()
		}
	}
	// Output:
	// writes: true, at t_1 + 4 + i_3*4
}

func ExampleInstr_Allocates() {
	// char* line = malloc(16); return gets(line + 4);
	fn := exampleFunc("read_name")

	for call := range fn.CallsTo("gets") {
		if def := ir.Trace(call.Arg(0)).Base.Def(); def != nil {
			if reused, ok := def.Allocates(); ok && reused == nil {
				fmt.Println("the buffer is new memory from", def.Callee())
			}
		}
	}
	// Output:
	// the buffer is new memory from malloc
}

func ExampleObjectSize() {
	// char* line = malloc(16); return gets(line + 4);
	fn := exampleFunc("read_name")

	for call := range fn.CallsTo("gets") {
		if extent, ok := ir.ObjectSize(call.Arg(0)); ok {
			fmt.Printf("%d of %d bytes remain\n", extent.Remaining(), extent.Size)
		}
	}
	// Output:
	// 12 of 16 bytes remain
}
