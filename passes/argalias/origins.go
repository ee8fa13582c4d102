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

// These bound the search for the origins of one pointer.
const (
	maxValues  = 512
	maxOrigins = 64
)

type search struct {
	*analysis
	seen  map[*ir.Value]bool
	found []origin
}

// origins returns none for a null pointer.
func (a *analysis) origins(pointer *ir.Value) []origin {
	s := search{analysis: a, seen: map[*ir.Value]bool{}}
	if s.pointer(pointer); isPointer(pointer) {
		a.known[a.base(pointer)] = s.found
	}
	return s.found
}

func isPointer(v *ir.Value) bool {
	return v != nil && !v.IsPlace() && v.Type().Kind() == ir.PointerType
}

// base is the Base of [ir.Trace], but walks a chain of pointers only once.
func (a *analysis) base(pointer *ir.Value) *ir.Value {
	v := ir.Decompose(pointer).Base
	def := v.Def()
	if def == nil || def.Op() != ir.Copy && def.Op() != ir.Convert && def.Op() != ir.PtrAdd || !isPointer(def.Arg(0)) {
		return v
	}
	if from := def.Arg(0).Type(); !from.Accepts(v.Type()) && !v.Type().Accepts(from) {
		return v // of another address space
	}
	if a.bases[v] == nil {
		a.bases[v] = a.base(def.Arg(0))
	}
	return a.bases[v]
}

func (s *search) add(o origin) {
	if len(s.found) >= maxOrigins && !slices.Contains(s.found, o) {
		o = origin{}
	}
	if !slices.Contains(s.found, o) {
		s.found = append(s.found, o)
	}
}

func (s *search) pointer(v *ir.Value) {
	if !isPointer(v) || len(s.seen) > maxValues {
		s.add(origin{})
		return
	}
	base := s.base(v)
	if n, constant := ir.Int(base); s.seen[base] || constant && n == 0 {
		return
	}
	s.seen[base] = true
	earlier, known := s.known[base]
	switch def := base.Def(); {
	case known:
		for _, o := range earlier {
			s.add(o)
		}
	case base.Kind() == ir.Local:
		s.add(origin{fresh: base})
	case base.Kind() == ir.GlobalRef:
		s.add(origin{global: s.module.Target(base.Global())})
	case base.Kind() == ir.StringConst:
		s.add(origin{text: true})
	case base.Kind() == ir.Reg && base.IsParam():
		s.add(origin{param: s.params[base]})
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
	s := search{analysis: a, seen: map[*ir.Value]bool{}}
	for i := range fn.InstrsOf(ir.Return) {
		s.pointer(i.Arg(0))
	}
	if len(s.found) == 0 && fn.Is(ir.Naked) {
		s.add(origin{})
	}
	a.results[fn] = s.found
	return s.found
}
