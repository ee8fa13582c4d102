package pass_test

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestInputAndFilterInPasstest(t *testing.T) {
	text := pass.Input("text", "", "")
	words := pass.Parse(text, func(contents string) ([]string, error) { return strings.Fields(contents), nil })
	show := &pass.Pass{Name: "show", Options: []pass.Option{words}, RunUnit: func(c *pass.Context, m *ir.Module) error {
		list, err := words.Get(c)
		for _, fn := range m.Funcs() {
			c.In(fn).Notef(nil, "%d words in %s", len(list), text.Get(c.In(fn)))
		}
		return err
	}}
	d := testenv.NewDir(t, map[string]string{"text": "a b", "g.h": "void g(void) {}\n", "f.c": "#include \"g.h\"\nvoid f(void) {} // want \"2 words in a b\"\n"})
	cfg := testenv.Passtest(t, testenv.GCC(t))
	cfg.Options = "text=" + d.Join("text") + ",not-in=/**/*.h"
	cfg.Compile(t, show, d.Join("f.c"))
}
