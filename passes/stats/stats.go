// Package stats has a pass that counts what a build is made of.
package stats

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Pass is stats.
var Pass = &pass.Pass{
	Name: "stats",
	Doc: `count functions, blocks, statements, loops and locals over the whole build

A function counts once in each unit that compiles it. Statements include phis,
but not labels or debug statements. Locals are the automatic variables that the
source declares; GCC no longer knows them after inlining, so none count at late.`,
	Totals: true,
	Run:    run,
}

func run(c *pass.Context, fn *ir.Func) error {
	inline, statements := 0, 0
	if fn.Is(ir.Inline) {
		inline = 1
	}
	for range fn.Instrs() {
		statements++
	}
	c.Count("functions", 1)
	c.Count("inline functions", inline)
	c.Count("blocks", len(fn.Blocks()))
	c.Count("statements", statements)
	c.Count("loops", len(fn.Loops()))
	for _, v := range fn.Variables() {
		if !v.IsParam {
			c.Count("locals", 1)
			c.Count("locals: "+typeClass(v.Type), 1)
		}
	}
	return nil
}

// typeClass keeps numbers apart by width, and lumps the rest, so that there are few classes.
func typeClass(t *ir.Type) string {
	switch t.Kind() {
	case ir.BoolType, ir.IntType, ir.FloatType:
		return t.String()
	case ir.PointerType:
		return "pointer"
	case ir.ArrayType:
		return "array"
	case ir.StructType:
		return "struct"
	case ir.UnionType:
		return "union"
	case ir.ComplexType:
		return "complex"
	case ir.VectorType:
		return "vector"
	}
	return "other"
}
