package ir_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A reshaping is a clone with a random signature that does what its origin did.
type reshaping struct {
	origin, clone *ir.Func
	sources       []int // for each parameter, the origin's; -1 for a useless one
	boxed         bool  // the result comes in a struct
}

func plainScalar(t *ir.Type) bool {
	size, _ := t.Size()
	return t.IsScalar() && !t.IsVolatile() && t.Align() <= int(size)
}

func reshape(e *pass.UnitEditor, fn *ir.Func, r *rand.Rand) (reshaping, error) {
	old := fn.Params()
	s := reshaping{origin: fn, sources: r.Perm(len(old) + 1)}
	params := make([]ir.Param, len(s.sources))
	for n := range s.sources {
		s.sources[n]--
		switch source := s.sources[n]; {
		case source < 0:
			params[n] = ir.Param{Name: "extra", Type: e.Edit(fn).IntType(8)}
		case plainScalar(old[source].Type()) && r.IntN(2) == 0:
			params[n] = ir.Param{Name: "again", Type: old[source].Type()}
		default:
			params[n] = ir.Param{Keep: old[source]}
		}
	}
	var result *ir.Type
	if s.boxed = plainScalar(fn.Type().Elem()) && !fn.Is(ir.NoReturn) && r.IntN(2) == 0; s.boxed {
		result = e.StructOf(e.Edit(fn).IntType(8), fn.Type().Elem(), e.Edit(fn).FloatType(64))
	}
	var err error
	if s.clone, err = e.CloneFunc(fn, "reshaped", result, params...); err != nil {
		return s, err
	}

	body := e.Edit(s.clone)
	start := body.AtStart(s.clone.Entry())
	for n, param := range params {
		if param.Name == "again" {
			start.Define(s.clone.ValueFor(old[s.sources[n]]), s.clone.Params()[n])
		}
	}
	for ret := range s.clone.InstrsOf(ir.Return) {
		if !s.boxed {
			break
		}
		b, box := body.Before(ret), body.NewLocal("box", result)
		if v := ret.Arg(0); v != nil && v.IsPlace() {
			b.Define(b.Member(box, 1), b.Load(v))
		} else if v != nil {
			b.Define(b.Member(box, 1), v)
		}
		err = errors.Join(err, body.Return(ret.Block(), box))
	}
	return s, err
}

func (s reshaping) redirect(e *pass.UnitEditor, call *ir.Instr, five *ir.Func) error {
	result := call.Result()
	if !call.CanRedirect() || len(call.Args()) != len(s.origin.Params()) || call.NeverReturns() != s.clone.Is(ir.NoReturn) ||
		s.boxed && result != nil && (result.Kind() != ir.Reg || result.IsAbnormal()) {
		return nil
	}
	b := e.Edit(call.Block().Func()).Before(call)
	var args []*ir.Value
	for _, source := range s.sources {
		if source < 0 {
			args = append(args, b.Call(b.Ref(five.Global), b.Int(b.IntType(8), -4)))
		} else {
			args = append(args, call.Arg(source))
		}
	}
	e.Count("redirected", 1)
	if !s.boxed || result == nil {
		return e.Redirect(call, s.clone, result, args...)
	}
	box := b.NewLocal("box", s.clone.Type().Elem())
	if err := e.Redirect(call, s.clone, box, args...); err != nil {
		return err
	}
	after, err := b.After(call)
	if err == nil {
		after.Define(result, after.Load(after.Member(box, 1)))
	}
	return err
}

// addNine adds a function, which returns 5 for -4.
func addNine(e *pass.UnitEditor, types *ir.Editor) (*ir.Func, error) {
	fn := e.NewFunc("add_nine", types.CIntType(), ir.Param{Name: "x", Type: types.IntType(8)})
	b := e.Edit(fn).AtStart(fn.Entry())
	sum := b.Add(b.Convert(fn.Params()[0], b.CIntType()), b.Int(b.CIntType(), 9))
	return fn, e.Edit(fn).Return(fn.Entry(), sum)
}

func reshapeAll(seed uint64) *pass.Pass {
	return &pass.Pass{Name: "reshape", RewriteUnit: func(e *pass.UnitEditor, m *ir.Module) error {
		r, funcs := rand.New(rand.NewPCG(seed, 0)), m.Funcs()
		five, err := addNine(e, e.Edit(funcs[0]))
		var done []reshaping
		for _, fn := range funcs {
			if err == nil && fn.CanClone() && !fn.IsInterposable() {
				var s reshaping
				s, err = reshape(e, fn, r)
				done = append(done, s)
			}
		}
		for _, s := range done {
			for _, call := range m.Calls(s.origin.Global) {
				err = errors.Join(err, s.redirect(e, call, five))
			}
		}
		return err
	}}
}

func TestReshapedProgramsDoTheSame(t *testing.T) {
	programs := append(testenv.Programs(t), testenv.Program{Path: "testdata/objects.cpp"})
	levels := []string{"-O0 -g", "-O2 -g", "-O2 -flto", "-Os", "-O3 -g -flto"}
	for k, c := range testenv.Compilers(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			redirected := 0
			for n, p := range programs {
				// CI takes turns; the long run tries all.
				for l, level := range levels {
					if (n+k)%len(levels) != l && !testenv.IsLong() {
						continue
					}
					cfg := testenv.Passtest(t, c, slices.Concat(strings.Fields(level), p.Flags, []string{"-w"})...)
					redirected += cfg.Run(t, reshapeAll(uint64(n+l)), p.Path).Counters["redirected"]
				}
			}
			if redirected < 50 {
				t.Errorf("only %d calls were redirected", redirected)
			}
		})
	}
}
