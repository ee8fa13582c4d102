package callgraph

// This file narrows the graph to what some functions reach.

import (
	"fmt"
	"iter"
	"math/big"
	"path"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// matching returns the functions that a root= stands for, or an error if there are none.
func (g *graph) matching(glob string) (found []*function, err error) {
	// Hidden from path.Match, a slash is matched by * too.
	hide := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	pattern := hide(glob)
	matches := func(name string) bool {
		matched, _ := path.Match(pattern, hide(name))
		return matched || name == glob // as in operator[]
	}
	var names []string
	for _, f := range g.functions {
		if matches(f.Name) || matches(f.Symbol) || matches(f.ID) || slices.ContainsFunc(f.Aliases, matches) {
			found = append(found, f)
		}
		names = append(names, f.Name)
	}
	if found != nil {
		return found, nil
	}
	hint := ""
	if _, err := path.Match(pattern, ""); err != nil {
		hint = ", and is not a valid glob"
	} else if !strings.ContainsAny(glob, "*?[") && names != nil {
		hint = "; the nearest name is " + suggest.Nearest(glob, names)
	}
	return nil, fmt.Errorf("root=%s matches no function in the graph%s", glob, hint)
}

// uncalled returns the functions that no other calls.
func (g *graph) uncalled() []*function {
	called := map[*function]bool{}
	for _, f := range g.functions {
		for _, c := range f.calls {
			if c.Callee.function != f {
				called[c.Callee.function] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(g.functions), func(f *function) bool { return called[f] })
}

// A frontier gives each function the images in which the roots reach it. They are bits, so that
// one walk serves all programs: a library may be in thousands.
type frontier map[*function]*big.Int

func (r frontier) of(f *function) *big.Int {
	if r[f] == nil {
		r[f] = new(big.Int)
	}
	return r[f]
}

func bitsOf(images []image) *big.Int {
	bits := new(big.Int)
	for _, in := range images {
		bits.SetBit(bits, in-unlinked, 1)
	}
	return bits
}

// follow yields each of the calls of f that is made in some of the images, and in which.
func follow(f *function, images *big.Int) iter.Seq2[*call, *big.Int] {
	return func(yield func(*call, *big.Int) bool) {
		var foreign *big.Int // an open image reaches functions that it does not have, which may then make any call
		for _, c := range f.calls {
			making := images
			if c.images != nil {
				if foreign == nil {
					foreign = new(big.Int).Not(bitsOf(f.images()))
				}
				making = bitsOf(c.images)
				making.And(making.Or(making, foreign), images)
			}
			if making.Sign() != 0 && !yield(c, making) {
				return
			}
		}
	}
}

// keepReached leaves what the roots reach within one image, in at most depth calls unless that is negative.
func (g *graph) keepReached(roots []*function, depth int) {
	reached, last := frontier{}, frontier{}
	for _, f := range roots {
		reached[f], last[f] = bitsOf(f.images()), bitsOf(f.images())
	}
	for fresh := new(big.Int); depth != 0 && len(last) > 0; depth-- {
		next := frontier{}
		for f, images := range last {
			for c, making := range follow(f, images) {
				callee := c.Callee.function
				if fresh.AndNot(making, reached.of(callee)).Sign() != 0 {
					reached[callee].Or(reached[callee], fresh)
					next[callee] = new(big.Int).Or(next.of(callee), fresh)
				}
			}
		}
		last = next
	}
	g.functions = slices.DeleteFunc(g.functions, func(f *function) bool { return reached[f] == nil })
	both := new(big.Int)
	for _, f := range g.functions {
		var kept []*call
		for c, making := range follow(f, reached[f]) {
			if there := reached[c.Callee.function]; there != nil && (c.Callee.Linkage == external || both.And(making, there).Sign() != 0) {
				kept = append(kept, c)
			} else {
				f.Truncated = true
			}
		}
		f.calls = kept
	}
}
