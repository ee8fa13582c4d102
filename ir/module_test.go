package ir_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// saved returns the snapshot that a pass gets for a file, by having the pass fail.
func saved(t testing.TB, c testenv.Compiler, passName, file string) (*ir.Unit, *replay.Snapshot) {
	t.Helper()
	d := testenv.NewDir(t, nil)
	failed := d.Gimbal("run", "--pass", passName, "--fault", "bad-patch,rate=1", "--retries", "0", "--",
		c.For(file), "-fchecking", "-c", testenv.Root()+"/ir/"+file).Fails().Says(replay.Advice)
	snapshot, err := replay.Load(regexp.MustCompile(`replay '?(.*\.json)`).FindStringSubmatch(failed.Stderr)[1])
	if err != nil {
		t.Fatal(err)
	}
	unit := ir.NewUnit()
	for _, tables := range snapshot.Tables {
		if err := unit.AddTables(tables); err != nil {
			t.Fatal(err)
		}
	}
	return unit, snapshot
}

// modules returns a source of fresh copies of testdata/module.c.
func modules(t *testing.T, c testenv.Compiler) func() *ir.Module {
	unit, snapshot := saved(t, c, "identity-unit", "testdata/module.c")
	return func() *ir.Module {
		m, err := unit.DecodeModule(snapshot.Function)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
}

func named(m *ir.Module, name string) *ir.Func {
	return m.Funcs()[slices.IndexFunc(m.Funcs(), func(fn *ir.Func) bool { return fn.Named(name) })]
}

func TestModuleDescribesTheUnit(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		m := modules(t, c)()
		those := func(has func(*ir.Func) bool) (names []string) {
			for _, fn := range m.Funcs() {
				if has(fn) {
					names = append(names, fn.Name())
				}
			}
			return names
		}
		callee := func(name string) *ir.Type { return callTo(named(m, "declarations"), name).Callee().Type() }
		table := m.Variables()[0]
		for want, got := range map[string]any{
			"[hidden sealed variadic sized stop]": those((*ir.Func).AllCallsKnown),
			"[sealed variadic sized]":             those(func(fn *ir.Func) bool { return !fn.CanClone() }),
			"[sealed replaceable]":                those((*ir.Func).IsInterposable),
			"[listed]":                            those(func(fn *ir.Func) bool { return fn.Is(ir.AddressTaken) }),
			"2":                                   len(m.Calls(named(m, "hidden").Global)),
			"[table state]":                       m.Variables(),
			"table [listed]":                      fmt.Sprint(table, m.Refs(table)),
			"[other_name] aliased":                fmt.Sprint(m.Aliases(), m.Body(m.Target(m.Aliases()[0])).Global),
			"64":                                  m.Variables()[1].Type().Fields()[1].BitOffset,
			"[unused]":                            named(m, "hidden").Variables()[1].Attributes,
			"{true false true 1 0}":               callee("fill").Contract(0),
			"4":                                   callee("fill").Contract(2).MinCount,
			"ms_abi/":                             callee("foreign").Convention() + "/" + callee("native").Convention(),
		} {
			if fmt.Sprint(got) != want {
				t.Errorf("got %v, want %s", got, want)
			}
		}
	})
}

func TestModulePatchesThatAreRefused(t *testing.T) {
	fresh := modules(t, testenv.GCC(t))
	// A sound patch: hidden loses its second parameter and its result's type, for one call.
	sound := func() *wire.ModulePatch {
		m := fresh()
		e, hidden := ir.EditModule(m), named(m, "hidden")
		clone, err := e.CloneFunc(hidden, "test", e.Edit(hidden).UintType(32), ir.Param{Keep: hidden.Params()[0]})
		if err != nil {
			t.Fatal(err)
		}
		ret, call, patch := first(clone, ir.Return), m.Calls(hidden.Global)[0], new(wire.ModulePatch)
		result, b := call.Result(), e.Edit(named(m, "main")).Before(call)
		err = errors.Join(
			e.Edit(clone).Return(ret.Block(), e.Edit(clone).Before(ret).Convert(ret.Arg(0), clone.Type().Elem())),
			e.Redirect(call, clone, b.NewReg(clone.Type().Elem()), call.Arg(0)))
		b, _ = b.After(call)
		b.Define(result, call.Result())
		if err := errors.Join(err, patch.UnmarshalVT(e.Patch())); err != nil {
			t.Fatal(err)
		}
		return patch
	}
	number := func(name string) uint32 { return uint32(named(fresh(), name).Number()) }
	for want, spoil := range map[string]func(*wire.ModulePatch){
		"":                       func(*wire.ModulePatch) {},
		"cannot be cloned":       func(p *wire.ModulePatch) { p.Additions[0].Origin = number("variadic") },
		"letters, digits":        func(p *wire.ModulePatch) { p.Additions[0].Name = "a b" },
		"has no parameter 3":     func(p *wire.ModulePatch) { p.Additions[0].Params[0].Keep = 3 },
		"takes 2 arguments":      func(p *wire.ModulePatch) { p.Additions[0].Params = append(p.Additions[0].Params, &wire.Param{Keep: 2}) },
		"cannot be passed as":    func(p *wire.ModulePatch) { p.Additions[0].Params[0].Keep = 2 },
		"hidden returns i32":     func(p *wire.ModulePatch) { p.Additions[0].Result = 0 },
		"must be replaced":       func(p *wire.ModulePatch) { p.Changes = p.Changes[:1] },
		"not exactly one patch":  func(p *wire.ModulePatch) { p.Changes = append(p.Changes, p.Changes[0]) },
		"both callees never ret": func(p *wire.ModulePatch) { p.Additions[0].Origin = number("stop") },
		"which nothing defines": func(p *wire.ModulePatch) {
			p.Additions, p.Changes = []*wire.Addition{{Name: "x", Origin: number("listed")}}, nil
		},
	} {
		patch := sound()
		spoil(patch)
		encoded, _ := patch.MarshalVT()
		if err := fresh().Apply(encoded); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// cloneHidden has main call a clone that prints, so that the run shows it.
var cloneHidden = &pass.Pass{Name: "clone", RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
	hidden := named(m, "hidden")
	e.In(hidden).Notef(nil, "%d functions", len(m.Funcs()))
	if !hidden.CanClone() {
		return nil
	}
	clone, err := e.CloneFunc(hidden, "one", nil)
	if err != nil {
		return err
	}
	b := e.Edit(clone).AtStart(clone.Entry())
	b.Define(clone.ValueFor(hidden.Params()[0]), b.Int(b.CIntType(), 1))
	e.Warnf(clone.InstrFor(first(hidden, ir.Add)), "cloned")
	call := m.Calls(hidden.Global)[0]
	return e.Redirect(call, clone, call.Result())
}}

const smallUnit = `static int hidden(int x) { // want "2 functions"
  int sum = x + 41; // want "cloned"
  return sum;
}
int main(void) { return hidden(1); }
`

func TestUnitPassRunsInOrderAndIsCounted(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"x.c": smallUnit})
	cfg := testenv.Passtest(t, testenv.GCC(t), "-O1")
	r := cfg.Run(t, cloneHidden, d.Join("x.c"))
	if added := r.Added(); len(added) != 1 || added[0].Symbol() != "hidden.one.0" || r.Func("hidden").After != nil ||
		!slices.Equal(r.Changed(), []string{"hidden", "main"}) || r.Output.Status != 42 {
		t.Errorf("added %v, changed %v, and the program gave %v", added, r.Changed(), r.Output)
	}

	d.Gimbal("run", "--isolate", "--report", "r.json", "--pass", "stats", "--pass", "identity-unit", "--pass", "identity", "--only", "main",
		"--", cfg.CC, "-fchecking", "-c", "x.c").OK()
	var report struct {
		Functions int
		Passes    []struct{ Functions, Excluded, Skipped int }
	}
	if err := json.Unmarshal([]byte(d.Read("r.json")), &report); err != nil || fmt.Sprint(report) != "{2 [{2 0 0} {1 1 0} {1 1 0}]}" {
		t.Errorf("the report is %+v (%v)", report, err)
	}
	d.Gimbal("run", "--pass", "identity-unit,at=late", "--", "true").Fails().Says("runs only at early")
}

func TestOnlyKeepsAFunctionFromBeingCloned(t *testing.T) {
	for only, added := range map[string]int{"main": 0, "hidden": 1} {
		source := smallUnit
		if added == 0 {
			source = strings.Replace(source, `// want "cloned"`, "", 1)
		}
		cfg := testenv.Passtest(t, testenv.GCC(t))
		cfg.Args = []string{"--only", only}
		if r := cfg.Run(t, cloneHidden, testenv.NewDir(t, map[string]string{"x.c": source}).Join("x.c")); len(r.Added()) != added {
			t.Errorf("--only %s added %v", only, r.Added())
		}
	}
}

func TestDebuggerSeesACloneAsItsOrigin(t *testing.T) {
	testenv.Need(t, "gdb")
	d := testenv.NewDir(t, map[string]string{"x.c": smallUnit})
	r := testenv.Passtest(t, testenv.GCC(t), "-Og", "-g", "-fno-inline").Run(t, cloneHidden, d.Join("x.c"))
	out := d.Run("gdb", "-nx", "-batch", "-ex", "info scope hidden", "-ex", "info line hidden.one.0", r.File).OK().Stdout
	for _, want := range []string{"Symbol x is a constant with value 1", "Symbol sum is"} {
		if !strings.Contains(out, want) {
			t.Errorf("gdb does not say %q:\n%s", want, out)
		}
	}
}

func TestUnitPassAsksAboutEachFunction(t *testing.T) {
	ask := &pass.Pass{Name: "ask", Asks: true, RunUnit: func(c *pass.Context, m *ir.Module) error {
		for _, fn := range m.Funcs() {
			answers, err := c.In(fn).Ask(pass.MayAlias(first(fn, ir.Store).Result(), first(fn, ir.Load).Arg(0)))
			if err != nil {
				return err
			}
			c.In(fn).Warnf(nil, "%v", answers)
		}
		return nil
	}}
	d := testenv.NewDir(t, map[string]string{"x.c": `int a, b;
int apart(void) { a = 1; return b; } // want "false"
int maybe(int *p) { a = 1; return *p; } // want "true"
`})
	testenv.Passtest(t, testenv.GCC(t), "-O2").Compile(t, ask, d.Join("x.c"))
}
