package ir

import "fmt"

// A MemoryOrder is how an atomic operation is ordered with other accesses, as in C11.
type MemoryOrder uint8

// The memory orders. A load cannot be Release or AcqRel, nor a store Acquire or AcqRel.
const (
	Relaxed MemoryOrder = 0
	Acquire MemoryOrder = 2
	Release MemoryOrder = 3
	AcqRel  MemoryOrder = 4
	SeqCst  MemoryOrder = 5
)

// AtomicLoad reads a place atomically. Like all atomic operations, it needs an integer or a
// pointer of up to 8 bytes that is aligned to its size, and counts as a call for [Builder.CanCall].
func (b *Builder) AtomicLoad(place *Value, order MemoryOrder) *Value {
	return b.Convert(b.atomic("load", place, b.order(order)), place.typ)
}

// AtomicStore writes v to a place atomically.
func (b *Builder) AtomicStore(place, v *Value, order MemoryOrder) {
	b.atomic("store", place, v, b.order(order))
}

// AtomicUpdate atomically sets a place to `place op v`, and returns what it held before. The op is
// Add, Sub, And, Or or Xor, or else Copy, which sets it to v. For a pointer, v counts bytes.
func (b *Builder) AtomicUpdate(op Op, place, v *Value, order MemoryOrder) *Value {
	name := "fetch_" + op.String()
	if op == Copy {
		name = "exchange"
	}
	return b.Convert(b.atomic(name, place, v, b.order(order)), place.typ)
}

// CompareAndSwap atomically sets a place to v if it holds old. It returns what the place held, and
// a bool that says whether that was old. If it was not, the order is that of a load.
func (b *Builder) CompareAndSwap(place, old, v *Value, order MemoryOrder) (held, swapped *Value) {
	onFailure := order
	switch order {
	case Release:
		onFailure = Relaxed
	case AcqRel:
		onFailure = Acquire
	}
	expected := b.NewLocal("expected", b.UintType(8*int(place.typ.size)))
	b.Store(expected, b.Convert(old, expected.typ))
	swapped = b.atomic("compare_exchange", place, b.AddrOf(expected), v, b.Zero(b.BoolType()), b.order(order), b.order(onFailure))
	return b.Convert(b.Load(expected), place.typ), swapped
}

// Fence orders the accesses around it, as atomic_thread_fence does.
func (b *Builder) Fence(order MemoryOrder) { b.Builtin("__atomic_thread_fence", b.order(order)) }

func (b *Builder) order(order MemoryOrder) *Value { return b.Int(b.CIntType(), int64(order)) }

func (b *Builder) atomic(name string, place *Value, args ...*Value) *Value {
	if t := place.typ; !place.HasAddress() || !t.IsScalar() || t.kind == FloatType || t.size > 8 {
		must(fmt.Errorf("%v is not the place of an integer or pointer that can be accessed atomically", place))
	}
	if name != "load" {
		must(checkAccess(place, true))
	}
	return b.Builtin(fmt.Sprintf("__atomic_%s_%d", name, place.typ.size), append([]*Value{b.AddrOf(place)}, args...)...)
}
