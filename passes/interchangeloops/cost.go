package interchangeloops

import "github.com/gimbal-gcc/gimbal/ir"

const (
	cacheLine = 64       // the stride in bytes from which a longer one is no worse
	cacheSize = 32 << 10 // of a first-level data cache

	// An inner loop that touches fewer lines than this finds them in the cache the next time.
	minLines = 64

	// With fewer iterations, starting the new inner loop costs more than its short steps save.
	minTrips = 8
)

// checkGain makes sure that the outer counter takes shorter steps through memory
// than the inner, and unless eager, that this is likely to save cache misses.
func (n *nest) checkGain(accesses []access, eager bool) error {
	guess := n.algebra(false)
	var gain, uncached int64
	for _, a := range accesses {
		if address, ok := guess.address(a.Place).affine(); ok {
			saved := strideCost(address.inner, n.inner.Step) - strideCost(address.outer, n.outer.Step)
			if gain += saved; saved < 0 || !fitsInCache(a.root) {
				uncached += saved
			}
		}
	}
	switch {
	case gain <= 0:
		return refusal("the strides would not improve")
	case eager:
		return nil
	case n.outer.Header().Func().OptimizedForSize():
		return refusal("it would not pay: the function is optimised for size")
	case uncached < cacheLine/2 || n.inner.runsFewerThan(minLines):
		return refusal("it would not pay: the data stay in the cache")
	case n.outer.runsFewerThan(minTrips):
		return refusal("it would not pay: the outer loop is short")
	}
	return nil
}

func fitsInCache(root *ir.Value) bool {
	size, known := root.Type().Size()
	return isVariable(root) && known && size <= cacheSize
}

func (l level) runsFewerThan(n uint64) bool {
	trips, constant := l.Trips()
	return constant && trips < n
}

func strideCost(bytes poly, step int64) int64 {
	stride, known := poly{}.plus(step, bytes).number()
	if !known || stride < -cacheLine || stride > cacheLine {
		return cacheLine
	}
	return abs(stride)
}

func abs(n int64) int64 { return max(n, -n) }
