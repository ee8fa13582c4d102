package pass_test

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A lint looks at one function at a time, and reports what it finds.
func Example() {
	noGets := &pass.Pass{
		Name: "nogets",
		Doc:  "report calls to gets",
		Run: func(c *pass.Context, fn *ir.Func) error {
			for call := range fn.CallsTo("gets") {
				c.Warnf(call, "%s calls gets; use fgets", fn.Name())
			}
			return nil
		},
	}
	runOnExample(noGets, nil) // a program calls pass.Serve(noGets)
	// Output:
	// example.c:20:10: read_name calls gets; use fgets
}

// A rewriting pass adds code with a builder, and then makes use of it.
func ExampleEditor() {
	safeDivide := &pass.Pass{
		Name:  "safe-divide",
		Doc:   "divide by 1 in place of 0",
		Wants: []ir.Op{ir.Div},
		Rewrite: func(e *pass.Editor, fn *ir.Func) error {
			for div := range fn.InstrsOf(ir.Div) {
				if by, t := div.Arg(1), div.Type(); t.Kind() == ir.IntType && t.IsUnsigned() {
					e.SetArg(div, 1, e.Before(div).Op(ir.Max, by, e.Int(t, 1)))
				}
			}
			return nil
		},
	}
	runOnExample(safeDivide, nil)
	// Output:
	// func average(sum_1: u32, n_2: u32) u32 {  // example.c:23:10
	// b1:
	//   _4: u32 = max n_2, 1                                // 23:57
	//   _3: u32 = div sum_1, _4                             // 23:57
	//   goto b2
	// b2:  // from b1
	//   return _3                                           // 23:57
	// }
}

// An option is declared once, listed in the pass, and read from the context.
func ExampleOpt() {
	limit := pass.Int("limit", 4, "the most parameters that a function may have")
	fewParams := &pass.Pass{
		Name:    "few-params",
		Doc:     "report functions with many parameters",
		Options: []pass.Option{limit},
		Run: func(c *pass.Context, fn *ir.Func) error {
			if n := len(fn.Params()); n > limit.Get(c) {
				c.Warnf(nil, "%s has %d parameters", fn.Name(), n)
			}
			return nil
		},
	}
	runOnExample(fewParams, map[string]string{"limit": "1"}) // --pass ./few-params,limit=1
	// Output:
	// example.c:23:10: average has 2 parameters
}

// A unit pass sees all the functions of a source file at once.
func ExampleContext_In() {
	outsideCalls := &pass.Pass{
		Name: "outside-calls",
		Doc:  "list the calls that leave the unit",
		RunUnit: func(c *pass.Context, m *ir.Module) error {
			for _, fn := range m.Funcs() {
				for call := range fn.InstrsOf(ir.Call) {
					if callee := call.Callee(); callee != nil && m.Body(callee) == nil {
						c.In(fn).Notef(nil, "%s needs %s", fn.Name(), callee.Name())
					}
				}
			}
			return nil
		},
	}
	runOnExample(outsideCalls, nil)
	// Output:
	// example.c:18:7: read_name needs malloc
	// example.c:18:7: read_name needs gets
}
