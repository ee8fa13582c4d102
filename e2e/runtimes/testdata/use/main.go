// Command use is a pass that uses one symbol of its runtime at the start of main.
package main

import (
	"cmp"
	"embed"
	"os"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

//go:embed runtime
var runtimes embed.FS

var (
	name = pass.String("name", "", "the symbol")
	as   = pass.String("as", "call", "how to use it")
)

func rewrite(e *pass.Editor, fn *ir.Func) error {
	if fn.Name() != "main" {
		return nil
	}
	var first *ir.Instr
	for first = range fn.Instrs() {
		break
	}
	b, long, text := e.Before(first), e.IntType(8*8), e.CString("text")
	call := func(result *ir.Type, args ...*ir.Value) {
		var params []*ir.Type
		for _, arg := range args {
			params = append(params, arg.Type())
		}
		b.Call(e.Runtime(name.Get(e), e.FuncType(result, params...)), args...)
	}
	store := func(t *ir.Type) { b.Store(e.Runtime(name.Get(e), t), e.Int(t, 1)) }
	storeLast := func(n int64) {
		b.Store(e.Element(e.Runtime(name.Get(e), e.ArrayOf(long, n)), e.Int(long, n-1)), e.Int(long, 1))
	}
	map[string]func(){
		"call":      func() { call(e.VoidType()) },
		"result":    func() { call(long) },
		"text":      func() { call(e.VoidType(), text) },
		"text-long": func() { call(e.VoidType(), text, e.Int(e.UintType(64), 7)) },
		"long-text": func() { call(e.VoidType(), e.Int(long, 7), text) },
		"text-int":  func() { call(e.VoidType(), text, e.Int(e.CIntType(), 7)) },
		"variadic":  func() { b.Call(e.Runtime(name.Get(e), e.VariadicType(e.VoidType(), text.Type())), text) },
		"int":       func() { store(e.CIntType()) },
		"long":      func() { store(long) },
		"4-longs":   func() { storeLast(4) },
		"5-longs":   func() { storeLast(5) },
	}[as.Get(e)]()
	return nil
}

// The variable RUNTIME may name another of the runtimes.
func main() {
	source, err := runtimes.ReadFile("runtime/" + cmp.Or(os.Getenv("RUNTIME"), "hooks") + ".c")
	if err != nil {
		panic(err)
	}
	pass.Serve(&pass.Pass{Name: "use", Doc: "use a symbol of the runtime", Options: []pass.Option{name, as}, Runtime: string(source), Rewrite: rewrite})
}
