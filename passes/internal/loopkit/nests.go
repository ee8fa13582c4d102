package loopkit

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// maxLevels is how many levels of a nest the passes work on, from the inside. Each
// level looks at all the code in it, so without a bound a deep nest takes quadratic time.
const maxLevels = 16

// Levels returns the headers of a function's loops: first those of the innermost
// ones, then of those that hold only innermost ones, and so on. The loops of one
// level share no block. Unlike the loops, headers stay good while fn is edited.
func Levels(e *pass.Editor, fn *ir.Func) [][]*ir.Block {
	loops, height := fn.Loops(), map[*ir.Loop]int{}
	for _, l := range slices.Backward(loops) {
		height[l.Parent()] = max(height[l.Parent()], height[l]+1)
	}
	levels := make([][]*ir.Block, min(height[nil], maxLevels))
	for _, l := range loops {
		if h := height[l]; h < maxLevels {
			levels[h] = append(levels[h], l.Header())
		} else {
			e.Count("declined: too many levels of loops inside", 1)
		}
	}
	return levels
}

// Preheaders returns a preheader for each of some loops that share no block. Made
// before any other edit, they need no new analysis of the function.
func Preheaders(e *pass.Editor, loops []*ir.Loop) ([]*ir.Block, error) {
	preheaders := make([]*ir.Block, len(loops))
	for n, l := range loops {
		var err error
		if preheaders[n], err = e.Preheader(l); err != nil {
			return nil, err
		}
	}
	return preheaders, nil
}

// Repair restores SSA form after cloning. It comes after all changes to the edges,
// since the first repair after a change works out the dominators anew.
func Repair(clones []*ir.Clone) error {
	for _, clone := range clones {
		if err := clone.RepairSSA(); err != nil {
			return err
		}
	}
	return nil
}
