package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// numbers is an immutable set of them, as ascending intervals with both ends included.
// A nil one has all, and an empty one none. Past maxIntervals it takes in some more.
type numbers [][2]int64

const (
	maxIntervals = 4
	least, most  = math.MinInt64, math.MaxInt64
)

func only(n int64) numbers { return numbers{{n, n}} }

func nonZero() numbers { return numbers{{least, -1}, {1, most}} }

func (s numbers) empty() bool { return s != nil && len(s) == 0 }

func (s numbers) single() (int64, bool) {
	if len(s) != 1 || s[0][0] != s[0][1] {
		return 0, false
	}
	return s[0][0], true
}

func (s numbers) is(n int64) bool { return len(s) == 1 && s[0] == [2]int64{n, n} }

func (s numbers) overlaps(t numbers) bool { return !s.intersect(t).empty() }

func (s numbers) intersect(t numbers) numbers {
	if s == nil {
		return t
	} else if t == nil {
		return s
	}
	both := numbers{}
	for _, a := range s {
		for _, b := range t {
			if low, high := max(a[0], b[0]), min(a[1], b[1]); low <= high {
				both = append(both, [2]int64{low, high})
			}
		}
	}
	return both.shortened()
}

func (s numbers) union(t numbers) numbers {
	if s == nil || t == nil {
		return nil
	} else if slices.Equal(s, t) {
		return s
	}
	all := slices.Concat(s, t)
	slices.SortFunc(all, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	either := all[:1]
	for _, next := range all[1:] {
		if last := &either[len(either)-1]; last[1] == most || next[0] <= last[1]+1 {
			last[1] = max(last[1], next[1])
		} else {
			either = append(either, next)
		}
	}
	if either[0] == [2]int64{least, most} {
		return nil
	}
	return either.shortened()
}

// shortened fills gaps in a new set, but never one at zero, which is what most code tests.
func (s numbers) shortened() numbers {
	for n := len(s) - 1; len(s) > maxIntervals; n-- {
		if s[n-1][1] >= 0 || s[n][0] <= 0 {
			s[n-1][1] = s[n][1]
			s = slices.Delete(s, n, n+1)
		}
	}
	return s
}

// complement is exact only for a set that has not been shortened.
func (s numbers) complement() numbers {
	rest, from := numbers{}, int64(least)
	if s == nil {
		return rest
	}
	for _, interval := range s {
		if interval[0] > from {
			rest = append(rest, [2]int64{from, interval[0] - 1})
		}
		if interval[1] == most {
			return rest
		}
		from = interval[1] + 1
	}
	return append(rest, [2]int64{from, most})
}

// shifted adds n to each number. An open end stays open.
func (s numbers) shifted(n int64) numbers {
	if n == 0 || s == nil {
		return s
	}
	moved := slices.Clone(s)
	for i := range moved {
		for j, end := range moved[i] {
			if end == least && j == 0 || end == most && j == 1 {
				continue
			}
			if moved[i][j] += n; moved[i][j] > end != (n > 0) {
				return nil
			}
		}
	}
	return moved
}

// satisfying returns the x for which "x op n" holds.
func satisfying(op ir.Op, n int64, unsigned bool) numbers {
	switch {
	case op == ir.Eq:
		return only(n)
	case op == ir.Ne || op == ir.Gt || op == ir.Ge:
		return satisfying(op.Negated(), n, unsigned).complement()
	case op == ir.Lt && (unsigned && n == 0 || !unsigned && n == least):
		return numbers{}
	case op == ir.Lt:
		return satisfying(ir.Le, n-1, unsigned)
	case !unsigned:
		return numbers{{least, n}}
	case n >= 0:
		return numbers{{0, n}}
	}
	return numbers{{least, n}}.union(numbers{{0, most}})
}
