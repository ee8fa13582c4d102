package interchangeloops

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

const (
	// The work on one nest goes by pairs of accesses, and is most for a pair in one array.
	maxAccesses  = 256
	maxDistances = 512

	// With a longer stride, an address could wrap around within a loop that ends in a lifetime.
	maxStride = 1 << 22

	// maxRows is how many rows apart two accesses to a flat array are looked for.
	maxRows = 8
)

// checkDependences makes sure that the swap reorders no two accesses to one
// place of which one writes. It reorders exactly those pairs of iterations that
// lie one way in the outer loop and the other way in the inner.
func (n *nest) checkDependences(e *pass.Editor, accesses []access) error {
	const errAlias = refusal("two pointers may alias")
	exact := n.algebra(true)
	var questions []pass.Question
	asked, distances := map[[2]*ir.Value]bool{}, 0
	for k, a := range accesses {
		for _, b := range accesses[k:] {
			switch {
			case !a.Writes && !b.Writes:
			case a.root == b.root:
				if distances++; distances > maxDistances {
					return refusal("the body is too large")
				}
				if !exact.distance(a.Place, b.Place).allowsSwap(n) {
					return refusal("a dependence may forbid it")
				}
			case isVariable(a.root) && isVariable(b.root):
				// About whole variables, the answer holds across iterations.
				if pair := [2]*ir.Value{a.root, b.root}; !asked[pair] {
					questions, asked[pair] = append(questions, pass.MayAlias(a.root, b.root)), true
				}
			case !excludes(a.root, b.root) && !excludes(b.root, a.root):
				return errAlias
			}
		}
	}
	answers, err := e.Ask(questions...)
	if slices.Contains(answers, true) {
		return errAlias
	}
	return err
}

// A distance is what is known of two iterations in which two accesses meet: by
// how much each counter differs between them.
type distance struct {
	never        bool // they meet in none
	outer, inner gap
}

type gap struct {
	known bool
	by    int64
}

func (d distance) allowsSwap(n *nest) bool {
	zero := gap{true, 0}
	later := func(g gap, l level) bool { return g.by > 0 == (l.Step > 0) }
	return d.never || d.outer == zero || d.inner == zero ||
		d.outer.known && d.inner.known && later(d.outer, n.outer) == later(d.inner, n.inner)
}

// distance compares two places from the outside in. While both pick among parts
// that do not overlap, they must pick the same one; an index stays in its array.
func (a *algebra) distance(p, q *ir.Value) distance {
	var d distance
	ps, qs := a.path(p), a.path(q)
	if !a.alignedObjects(ps[0], qs[0]) {
		return d
	}
	a.equate(&d, a.address(ps[0]), a.address(qs[0]))
	for k := 1; k < min(len(ps), len(qs)); k++ {
		whole := ps[k-1].Type()
		switch {
		case whole != qs[k-1].Type() && !whole.Accepts(qs[k-1].Type()):
			return d
		case whole.Kind() == ir.ArrayType:
			a.equate(&d, a.value(ps[k].Arg(1)), a.value(qs[k].Arg(1)))
		case whole.Kind() != ir.StructType || ps[k].Field().BitOffset < 0 || qs[k].Field().BitOffset < 0:
			return d
		case ps[k].Field().BitOffset != qs[k].Field().BitOffset:
			d.never = true
			return d
		}
	}
	return d
}

// path returns the parts that lead to a place, the outermost first. It starts
// with the first that stays put or has a known size, unlike a row of a VLA.
func (a *algebra) path(place *ir.Value) []*ir.Value {
	path := []*ir.Value{place}
	for ; place != place.Base(); place = place.Arg(0) {
		path = append(path, place.Arg(0))
	}
	slices.Reverse(path)
	for len(path) > 1 {
		address, ok := a.address(path[0]).affine()
		if _, sized := path[0].Type().Size(); sized || ok && len(address.outer)+len(address.inner) == 0 {
			break
		}
		path = path[1:]
	}
	return path
}

// alignedObjects reports whether two objects, in any two iterations, are either the same or apart.
func (a *algebra) alignedObjects(p, q *ir.Value) bool {
	x, okP := a.address(p).affine()
	y, okQ := a.address(q).affine()
	if !okP || !okQ {
		return false
	}
	size, sizedP := p.Type().Size()
	other, sizedQ := q.Type().Size()
	for _, offset := range []poly{x.outer, x.inner, y.outer, y.inner, x.rest.plus(-1, y.rest)} {
		if !offset.equal(poly{}) && (!sizedP || !sizedQ || size != other || size == 0 || !offset.multipleOf(size)) {
			return false
		}
	}
	return true
}

// equate adds to d what follows if p in one iteration equals q in another.
func (a *algebra) equate(d *distance, p, q poly) {
	x, okP := p.affine()
	y, okQ := q.affine()
	if !okP || !okQ || !x.outer.equal(y.outer) || !x.inner.equal(y.inner) {
		return
	}
	// x.outer*d.outer + x.inner*d.inner = offset
	offset := y.rest.plus(-1, x.rest)
	switch outer, inner := a.nest.outer, a.nest.inner; {
	case len(x.outer) == 0 && len(x.inner) == 0:
		n, known := offset.number()
		d.never = d.never || known && n != 0
	case len(x.inner) == 0:
		d.divide(&d.outer, offset, x.outer, outer)
	case len(x.outer) == 0:
		d.divide(&d.inner, offset, x.inner, inner)
	default:
		if rows, columns, ok := a.unflatten(offset, x.inner, x.outer, inner, outer); ok {
			d.inner, d.outer = rows, columns
		} else if rows, columns, ok := a.unflatten(offset, x.outer, x.inner, outer, inner); ok {
			d.outer, d.inner = rows, columns
		}
	}
}

// divide solves stride*g = offset.
func (d *distance) divide(g *gap, offset, stride poly, l level) {
	n, known := offset.number()
	by, short := shortStride(stride, l)
	switch {
	case !known || !short || !isSmall(n):
	case n%by != 0:
		d.never = true
	default:
		*g = gap{true, n / by}
	}
}

// unflatten solves row*rows + column*columns = offset, as for a[i*n+j]. There is
// one solution if all the columns that the loop visits fit in a row.
func (a *algebra) unflatten(offset, row, column poly, rowLoop, columnLoop level) (rows, columns gap, ok bool) {
	width, short := shortStride(column, columnLoop)
	if !short || abs(rowLoop.Step) > maxRows {
		return rows, columns, false
	}
	for r := int64(-maxRows); r <= maxRows; r++ {
		rest, known := offset.plus(-r, row).number()
		if !known || !isSmall(rest) || rest%width != 0 {
			continue
		}
		reach := constant(abs(rest)).plus(abs(width), a.span(columnLoop))
		for _, sign := range []int64{1, -1} {
			if room, known := (poly{}).plus(sign, row).plus(-1, reach).number(); known && room > 0 && isSmall(room) {
				return gap{true, r}, gap{true, rest / width}, true
			}
		}
	}
	return rows, columns, false
}

func shortStride(stride poly, l level) (int64, bool) {
	n, known := stride.number()
	return n, known && isSmall(n) && isSmall(l.Step) && isSmall(n*l.Step)
}

func isSmall(n int64) bool { return -maxStride <= n && n <= maxStride }
