package edits

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// mangledNames counts each function's name with that of its type.
func mangledNames() *pass.Pass {
	return &pass.Pass{Name: "mangled", Asks: true, Run: func(c *pass.Context, fn *ir.Func) error {
		names, err := c.MangledNames(fn.Type())
		if err == nil {
			c.Count(fn.Name()+" "+names[0], 1)
		}
		return err
	}}
}

func TestMangledNamesAreAlikeInCAndCXX(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{"types.cpp": testenv.ReadFile(t, "testdata/types.c")})
		for _, file := range []string{"testdata/types.c", d.Join("types.cpp")} {
			for _, flag := range []string{"-O0", "-flto"} {
				counters := testenv.Passtest(t, c, flag).Compile(t, mangledNames(), file).Counters
				testenv.Equal(t, "the number of functions", len(counters), 10)
				for text := range counters {
					function, name, _ := strings.Cut(text, " ")
					testenv.Equal(t, fmt.Sprint("the name in ", file, " with ", flag), "is_"+name, function)
				}
			}
		}
	})
}

func TestMangledNamesAreThoseOfTypeid(t *testing.T) {
	t.Parallel()
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := testenv.Passtest(t, c, "-O2", "-g").Run(t, mangledNames(), "testdata/types.cpp")
		for line := range strings.Lines(strings.ReplaceAll(r.Output.Stdout, "*", "")) {
			if r.Counters[strings.TrimSpace(line)] != 1 {
				t.Errorf("typeid gives %sbut gimbal %v", line, r.Counters)
			}
		}
		testenv.Equal(t, "the number of types", strings.Count(r.Output.Stdout, "\n"), 7)
	})
}

func TestQuestionsLeaveTheObjectAlone(t *testing.T) {
	t.Parallel()
	asking := &pass.Pass{Name: "asking", Asks: true, Run: func(c *pass.Context, fn *ir.Func) error {
		types := []*ir.Type{fn.Type()}
		for _, v := range fn.Variables() {
			types = append(types, v.Type)
		}
		must(c.MangledNames(types...))
		_, err := c.Lives(fn)
		return err
	}}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{"a.cpp": `#include <functional>
#include <map>
#include <string>
int f(int n) { std::map<std::string, int> m; std::function<int()> g = [&] { return m["a"] + n; }; return g(); }`})
		got := testenv.Passtest(t, c, "-O1").Compile(t, asking, d.Join("a.cpp")).File
		d.Run(c.CXX, "-O1", "-fchecking", "-c", d.Join("a.cpp")).OK()
		if testenv.ReadFile(t, got) != d.Read("a.o") {
			t.Error("the object differs from plain GCC's")
		}
	})
}

func TestDeclaredAttributes(t *testing.T) {
	t.Parallel()
	p := &pass.Pass{Name: "attributes", Attributes: []string{"latent_entropy", "randomize_layout", "user", "section"}}
	p.Run = func(c *pass.Context, fn *ir.Func) error {
		task, h := fn.Variables()[0].Type.Elem(), fn.Variables()[1]
		c.Count(fmt.Sprint(fn.Declared(), fn.Section(), task.Declared(), task.Fields()[0].Declared, h.Declared, h.Type.Declared()), 1)
		for load := range fn.InstrsOf(ir.Load) {
			if g := load.Arg(0).Global(); g != nil {
				_, found := g.Declared().Find("latent_entropy")
				c.Count(fmt.Sprint(g, " ", found), 1)
			}
		}
		return nil
	}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, flags := range [][]string{{"-Werror"}, {"-Werror", "-save-temps=obj"}, {"-Werror", "-x", "c++"}} {
			file := "testdata/declared.c"
			if flags[len(flags)-1] == "c++" {
				file, flags = testenv.NewDir(t, map[string]string{"a.cpp": testenv.ReadFile(t, file)}).Join("a.cpp"), flags[:1]
			}
			testenv.Equal(t, fmt.Sprint("what ", file, " shows with ", flags), testenv.Passtest(t, c, flags...).Compile(t, p, file).Counters, map[string]int{
				"pool true": 1,
				"[{latent_entropy [text -2 3 cleanup]} {user []}].init.text[{randomize_layout []}] [{user []}] [{user [1]}] [{user [typedef]}]": 1,
			})
		}
	})
}

func TestSpansAndVariableArrays(t *testing.T) {
	all := edits{
		"accesses": func(e *pass.Editor, fn *ir.Func) {
			for i := range fn.InstrsOf(ir.Load, ir.Store) {
				b := e.Before(i)
				start, bytes := b.Span(i.Accesses()[0].Place)
				b.Call(e.Extern("touched", e.FuncType(e.VoidType(), e.PointerTo(e.VoidType()), e.IntType(64))), start, long(b, bytes))
			}
		},
		"arrays": func(e *pass.Editor, fn *ir.Func) {
			for call := range fn.InstrsOf(ir.Call) {
				if call.IsVariableArray() {
					e.Before(call).Call(e.Extern("sized", e.FuncType(e.VoidType(), e.IntType(64))), call.Arg(0))
				}
			}
		},
	}
	eachSetting(t, []setting{{"early", "-O0"}, {"early", "-O2"}}, func(t *testing.T, c testenv.Compiler, s setting) {
		got, _ := all.run(t, c, s, "testdata/spans.c")
		testenv.Equal(t, "the output", got, "4+2 5+2 12+4 2+1 4+1 array of 12")
	})
}
