package tools_test

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var annotations = &pass.Pass{Name: "annotations", Run: func(c *pass.Context, fn *ir.Func) error {
	report := func(at *ir.Instr, kind, name string, texts []string) {
		if len(texts) > 0 {
			c.Notef(at, "%s %s %q", kind, name, texts)
		}
	}
	report(nil, "function", fn.Name(), fn.Annotations())
	for _, v := range fn.Variables() {
		report(nil, map[bool]string{true: "parameter", false: "local"}[v.IsParam], v.Name, v.Annotations)
	}
	for i := range fn.Instrs() {
		if callee := i.Callee(); callee != nil {
			report(i, "callee", callee.Name(), callee.Annotations())
		}
		if i.Op() != ir.Store {
			continue
		}
		switch place := i.Result(); place.Kind() {
		case ir.GlobalRef:
			report(i, "global", place.Global().Name(), place.Global().Annotations())
		case ir.Member:
			report(i, "field", place.Field().Name, place.Field().Annotations)
		}
	}
	return nil
}}

func TestAnnotationsReachPasses(t *testing.T) {
	t.Parallel()
	source := testenv.ReadFile(t, "testdata/annotations.c")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{"x.c": source, "x.cpp": source})
		for _, file := range []string{"x.c", "x.cpp"} {
			for _, level := range []string{"-O0", "-O2"} {
				testenv.Passtest(t, c, level, "-Werror").Compile(t, annotations, d.Join(file))
			}
		}
	})
}
