package interchangeloops

import "maps"

// An atom is a number that is not taken apart: a counter, or something invariant.
// 0 stands for the number 1.
type atom int

const (
	outerCounter atom = iota + 1
	innerCounter
)

// A term is a product of at most three atoms, in descending order.
type term [3]atom

// A poly is a sum of multiples of terms, modulo 2^64, without zero multiples.
// nil stands for a value that has no such form; any arithmetic on it gives nil.
type poly map[term]int64

// maxTerms keeps products of sums from growing without bound.
const maxTerms = 32

func constant(n int64) poly { return poly{}.plus(n, poly{{}: 1}) }

// plus returns p + times*q.
func (p poly) plus(times int64, q poly) poly {
	if p == nil || q == nil {
		return nil
	}
	sum := maps.Clone(p)
	for t, n := range q {
		if sum[t] += times * n; sum[t] == 0 {
			delete(sum, t)
		}
	}
	if len(sum) > maxTerms {
		return nil
	}
	return sum
}

func (p poly) times(q poly) poly {
	if p == nil || q == nil {
		return nil
	}
	product := poly{}
	for a, m := range p {
		for b, n := range q {
			t, ok := a.times(b)
			if !ok {
				return nil
			}
			product = product.plus(m, poly{t: n})
		}
	}
	return product
}

// times merges the atoms of two terms, and reports whether they fit in one.
func (t term) times(u term) (term, bool) {
	var product term
	for k := range product {
		if t[0] < u[0] {
			t, u = u, t
		}
		product[k], t = t[0], term{t[1], t[2]}
	}
	return product, t[0] == 0 && u[0] == 0
}

// number returns the value of a poly that is a constant.
func (p poly) number() (int64, bool) {
	n, found := p[term{}]
	return n, p != nil && (len(p) == 0 || len(p) == 1 && found)
}

func (p poly) equal(q poly) bool { return p != nil && q != nil && maps.Equal(p, q) }

// multipleOf reports whether n divides p, whatever its atoms are.
func (p poly) multipleOf(n int64) bool {
	for _, times := range p {
		if times%n != 0 {
			return false
		}
	}
	return p != nil
}

// An affine is outer*x + inner*y + rest, where x and y are the two counters.
type affine struct{ outer, inner, rest poly }

// affine sorts p's terms by their counter. It fails if one has several.
func (p poly) affine() (affine, bool) {
	a := affine{poly{}, poly{}, poly{}}
	for t, n := range p {
		part, counters := a.rest, 0
		for k, factor := range t {
			if factor == outerCounter || factor == innerCounter {
				// The counters are the smallest atoms, so what remains is in order.
				part, t[k], counters = map[atom]poly{outerCounter: a.outer, innerCounter: a.inner}[factor], 0, counters+1
			}
		}
		if counters > 1 {
			return a, false
		}
		part[t] = n
	}
	return a, p != nil
}
