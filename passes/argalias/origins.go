package argalias

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// An origin is where a pointer may come from, as one activation of a function sees it.
// Exactly one field is set, or none if the pointer may be anything.
type origin struct {
	fresh  *ir.Value // a local, or the result of an allocation: neither was there on entry
	global *ir.Global
	text   bool // a string literal; any two may share their bytes
	param  int  // from 1
}

// maxValues bounds the search for the origins of one pointer.
const maxValues = 512

type search struct {
	*analysis
	fn    *ir.Func
	seen  map[*ir.Value]bool
	found []origin
}

// origins returns none for a null pointer.
func (a *analysis) origins(fn *ir.Func, pointer *ir.Value) []origin {
	s := search{analysis: a, fn: fn, seen: map[*ir.Value]bool{}}
	s.pointer(pointer)
	return s.found
}

func (s *search) add(o origin) {
	if !slices.Contains(s.found, o) {
		s.found = append(s.found, o)
	}
}

func (s *search) pointer(v *ir.Value) {
	if v == nil || v.IsPlace() || v.Type().Kind() != ir.PointerType || len(s.seen) > maxValues {
		s.add(origin{})
		return
	}
	base := ir.Trace(v).Base
	if n, constant := ir.Int(base); s.seen[base] || constant && n == 0 {
		return
	}
	s.seen[base] = true
	switch def := base.Def(); {
	case base.Kind() == ir.Local:
		s.add(origin{fresh: base})
	case base.Kind() == ir.GlobalRef:
		s.add(origin{global: s.module.Target(base.Global())})
	case base.Kind() == ir.StringConst:
		s.add(origin{text: true})
	case base.Kind() == ir.Reg && base.IsParam():
		s.add(origin{param: slices.Index(s.fn.Params(), base) + 1})
	case def == nil:
		s.add(origin{})
	case def.Op() == ir.Phi || def.Op() == ir.Select:
		for n, arg := range def.Args() {
			if n > 0 || def.Op() == ir.Phi {
				s.pointer(arg)
			}
		}
	case def.Op() == ir.Call:
		s.result(def)
	default:
		s.add(origin{})
	}
}

func (s *search) result(call *ir.Instr) {
	body := s.module.Body(call.Callee())
	if body == nil || body.IsInterposable() {
		reused, allocates := call.Allocates()
		if !allocates {
			s.add(origin{})
			return
		}
		s.add(origin{fresh: call.Result()})
		if reused != nil {
			s.pointer(reused)
		}
		return
	}
	for _, o := range s.returned(body) {
		switch {
		case o.fresh != nil:
			s.add(origin{fresh: call.Result()})
		case o.param != 0:
			s.pointer(call.Arg(o.param - 1))
		default:
			s.add(o)
		}
	}
}

// returned gives the origins of a function's result. Within a recursion they are not known.
func (a *analysis) returned(fn *ir.Func) []origin {
	if found, ok := a.results[fn]; ok {
		return found
	}
	a.results[fn] = []origin{{}}
	s := search{analysis: a, fn: fn, seen: map[*ir.Value]bool{}}
	for i := range fn.InstrsOf(ir.Return) {
		s.pointer(i.Arg(0))
	}
	if len(s.found) == 0 && fn.Is(ir.Naked) {
		s.add(origin{})
	}
	a.results[fn] = s.found
	return s.found
}
