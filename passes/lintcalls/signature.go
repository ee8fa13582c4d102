package lintcalls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// checkSignature compares how a function is called with how it is declared or
// defined, and reports whether the arguments arrive as they should.
func (s site) checkSignature() bool {
	used, actual := s.call.Signature(), s.callee.Type()
	if used == nil || used == actual && !used.IsUnprototyped() {
		return true
	}
	if used.Convention() != actual.Convention() {
		s.warnf("it has the %s calling convention, but is called with the %s one",
			cmp.Or(actual.Convention(), "default"), cmp.Or(used.Convention(), "default"))
		return false
	}
	s.checkResult(used.Elem(), actual.Elem())
	params := actual.Params()
	if actual.IsUnprototyped() {
		body := s.module.Body(s.callee)
		if body == nil {
			return true
		}
		for _, param := range body.Params() {
			params = append(params, param.Type())
		}
	}
	switch given := len(s.args); {
	case given < len(params) && actual.IsVariadic():
		s.warnf("wrong number of arguments: %d, but it takes at least %d", given, len(params))
	case given != len(params) && !actual.IsVariadic():
		s.warnf("wrong number of arguments: %d, but it takes %d", given, len(params))
	case actual.IsVariadic() && !used.IsVariadic() && !used.IsUnprototyped():
		s.warnf("it is variadic, but is called with the convention for fixed arguments")
	default:
		return s.checkArguments(params)
	}
	return false
}

func (s site) checkResult(used, actual *ir.Type) {
	// To drop a result does no harm, unless the caller should have given room for it.
	const mostInRegisters = 16
	inMemory := func(t *ir.Type) bool { return isRecord(t) && sizeOf(t) > mostInRegisters }
	if (s.call.Result() != nil || inMemory(used) || inMemory(actual)) && differ(used, actual) {
		s.warnf("wrong result type: %v, but it returns %v", used, actual)
	}
}

func (s site) checkArguments(params []*ir.Type) bool {
	// The types of the arguments themselves are the last resort: GCC has widened the
	// narrow ones, and passes some C++ objects as addresses.
	declared, right := s.call.Signature().Params(), true
	oldStyle, cxx := s.callee.Type().IsUnprototyped(), strings.Contains(s.module.Unit().Language(), "++")
	for n, want := range params {
		got, promotes := s.call.Arg(n).Type(), oldStyle || n >= len(declared)
		if n < len(declared) {
			got = declared[n]
		}
		switch {
		case promotes && fitsInt(got) && fitsInt(want):
		case oldStyle && isFloat(want, 32):
			if !isFloat(got, 64) {
				s.warnf("wrong type of argument %d: %v, but it takes f64", n+1, got)
				right = false
			}
		case cxx && n >= len(declared) && isRecord(want) && got.Kind() == ir.PointerType:
		case differ(got, want):
			s.warnf("wrong type of argument %d: %v, but it takes %v", n+1, got, want)
			right = false
		}
	}
	return right
}

func sizeOf(t *ir.Type) int64 {
	size, _ := t.Size()
	return size
}

func isInteger(t *ir.Type) bool         { return t.Kind() == ir.IntType || t.Kind() == ir.BoolType }
func isRecord(t *ir.Type) bool          { return t.Kind() == ir.StructType || t.Kind() == ir.UnionType }
func isFloat(t *ir.Type, bits int) bool { return t.Kind() == ir.FloatType && t.Bits() == bits }
func fitsInt(t *ir.Type) bool           { return isInteger(t) && t.Bits() <= 32 }

// differ reports whether a value of one type cannot pass for the other. Signedness
// and pointees are ignored, since C allows that or no ABI tells them apart.
func differ(a, b *ir.Type) bool {
	either := func(kind ir.TypeKind) bool { return a.Kind() == kind || b.Kind() == kind }
	_, knownA := a.Size()
	_, knownB := b.Size()
	switch {
	case either(ir.VoidType):
		return a.Kind() != b.Kind()
	case a.Accepts(b) || either(ir.OtherType) || !knownA || !knownB:
		return false
	case sizeOf(a) != sizeOf(b):
		return true
	case isInteger(a) && isInteger(b) || either(ir.UnionType): // the union may be transparent
		return false
	case a.Kind() != b.Kind():
		return true
	case a.Kind() == ir.StructType:
		return len(a.Fields()) == len(b.Fields()) &&
			!slices.EqualFunc(a.Fields(), b.Fields(), func(x, y ir.Field) bool { return !differ(x.Type, y.Type) })
	}
	return a.Kind() == ir.FloatType && a.Bits() != b.Bits()
}
