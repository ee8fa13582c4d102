package pass_test

import (
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestAskGetsGCCsAnswers(t *testing.T) {
	ask := &pass.Pass{Name: "ask", Asks: true, Run: func(c *pass.Context, fn *ir.Func) error {
		store, load := slices.Collect(fn.InstrsOf(ir.Store))[0], slices.Collect(fn.InstrsOf(ir.Load))[0]
		answers, err := c.Ask(
			pass.MayAlias(store.Result(), load.Arg(0)), pass.MayWrite(store, load.Arg(0)),
			pass.MayRead(load, store.Result()), pass.MayWrite(load, store.Result()))
		c.Warnf(nil, "%v", answers)
		return err
	}}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, at := range []string{"early", "late"} {
			cfg := testenv.Passtest(t, c, "-O2")
			cfg.Options = "at=" + at
			cfg.Compile(t, ask, "testdata/alias.c")
		}
	})
}

func TestOptionsAreTypedAndDefaulted(t *testing.T) {
	text, number, flag := pass.String("text", "none", ""), pass.Int("number", 7, ""), pass.Bool("flag", false, "")
	list, choice := pass.List("list", []string{"x"}, ""), pass.Choice("choice", []string{"one", "two"}, "")
	show := &pass.Pass{Name: "show", Options: []pass.Option{text, number, flag, list, choice}, Run: func(c *pass.Context, _ *ir.Func) error {
		c.Notef(nil, "%s %d %v %q %s", text.Get(c), number.Get(c), flag.Get(c), list.Get(c), choice.Get(c))
		return nil
	}}
	for options, want := range map[string]string{
		"": `none 7 false ["x"] one`,
		"text=100%s,number=-3,flag=true,list=a+b,choice=two": `100%s -3 true ["a" "b"] two`,
	} {
		cfg := testenv.Passtest(t, testenv.GCC(t))
		cfg.Options = options
		d := testenv.NewDir(t, map[string]string{"f.c": "void f(void) {} // want \".\"\n"})
		if got := cfg.Compile(t, show, d.Join("f.c")).Findings[0].Message; got != want {
			t.Errorf("%q gave %s, want %s", options, got, want)
		}
	}
}
