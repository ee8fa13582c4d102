package analysis_test

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

// secrets reports a password that reaches the log, in whichever file.
var secrets = &pass.Pass{
	Name:    "secrets",
	Doc:     "report passwords that are logged",
	RunUnit: analysis.EmitBodies,
	Gather: func(b *pass.Build) error {
		return analysis.Check(b, analysis.NewLibrary(), analysis.Checker{
			Marks: analysis.Data,
			Call: func(s *analysis.Step) {
				switch s.Name {
				case "getpass":
					s.Mark(s.Values(analysis.Arg{})[0], "the password is read")
				case "syslog":
					for _, v := range s.Values(analysis.Arg{N: 2, Rest: true}) {
						s.Forbid(v, analysis.Fault{CWE: 532, Message: "a password from {} is logged", Note: "it is logged"})
					}
				}
			},
		})
	},
}

func ExampleCheck() { pass.Serve(secrets) }

// This finds the returns that some path reaches without a call to init.
func ExampleSolve() {
	pass.Serve(&pass.Pass{
		Name: "uninitialised",
		Run: func(c *pass.Context, fn *ir.Func) error {
			isInit := func(i *ir.Instr) bool { return i.Callee() != nil && i.Callee().Named("init") }
			missed := analysis.Solve(fn, analysis.Problem[bool]{
				Boundary: true,
				Join:     func(a, b bool) bool { return a || b },
				Equal:    func(a, b bool) bool { return a == b },
				Transfer: func(b *ir.Block, missed bool) bool { return missed && !slices.ContainsFunc(b.Instrs(), isInit) },
			})
			for exit := range fn.InstrsOf(ir.Return) {
				if missed.End[exit.Block()] {
					c.Warnf(exit, "init may not have been called")
				}
			}
			return nil
		},
	})
}

// This finds the functions that may sleep. In a pass, they would be those of [analysis.Funcs].
func ExampleSummarize() {
	calls := map[string][]string{"main": {"odd", "puts"}, "odd": {"even"}, "even": {"odd", "sleep"}}
	sleeps := analysis.Summarize([]string{"main"},
		func(f string) []string { return calls[f] },
		func(f string, known map[string]bool) bool {
			return f == "sleep" || slices.ContainsFunc(calls[f], func(callee string) bool { return known[callee] })
		},
		func(a, b bool) bool { return a == b })
	fmt.Println(sleeps)
	// Output: map[even:true main:true odd:true puts:false sleep:true]
}

func ExampleLibrary() {
	library := analysis.NewLibrary()
	library["pool_put"] = analysis.Model{Frees: []analysis.Arg{{N: 2}}}
	fmt.Println(library.Parse("pool_get: allocates\npool_drop: free=1"))
	m, _ := library.Find("__builtin_memcpy")
	fmt.Println(m.Writes[0].N, m.Reads[0].N, m.Size[0].N)
	// Output:
	// line 2: unknown effect "free"; there are allocates, cleans, copies, format, frees, locks, reads, returns, scans, sink, size, source, to, unlocks, writes, disjoint and if
	// 1 2 3
}
